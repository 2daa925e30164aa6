// The web's events and abort signals, without a tree for events to bubble through.
'use strict';
const { nextTick } = require('native/loop');
const { DOMException } = require('internal/errors');

const halted = new WeakSet();

class Event {
  constructor(type, { bubbles = false, cancelable = false } = {}) {
    Object.assign(this, { type: `${type}`, bubbles, cancelable, defaultPrevented: false, target: null });
  }

  get currentTarget() {
    return this.target;
  }
  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }
  stopPropagation() {
    this.cancelBubble = true;
  }
  stopImmediatePropagation() {
    halted.add(this);
  }
}

class CustomEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

class EventTarget {
  // For each type, each listener and whether it listens only once.
  #types = new Map();

  addEventListener(type, listener, options) {
    if (!listener || options?.signal?.aborted) return;
    if (!this.#types.has(type)) this.#types.set(type, new Map());
    if (!this.#types.get(type).has(listener)) this.#types.get(type).set(listener, options?.once);
    options?.signal?.addEventListener('abort', () => this.removeEventListener(type, listener));
  }

  removeEventListener(type, listener) {
    this.#types.get(type)?.delete(listener);
  }

  dispatchEvent(event) {
    const listeners = this.#types.get(event.type);
    event.target = this;
    for (const [listener, once] of [...(listeners ?? [])]) {
      if (halted.has(event) || !listeners.has(listener)) continue;
      if (once) listeners.delete(listener);
      try {
        if (typeof listener === 'function') listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        nextTick(() => {
          throw error;
        });
      }
    }
    return !event.defaultPrevented;
  }
}

function abort(signal, reason = new DOMException('This operation was aborted', 'AbortError')) {
  if (!signal.aborted) Object.assign(signal, { aborted: true, reason }).dispatchEvent(new Event('abort'));
  return signal;
}

class AbortSignal extends EventTarget {
  aborted = false;
  reason;

  constructor() {
    super();
    this.addEventListener('abort', (event) => this.onabort?.(event));
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  static timeout(delay) {
    const signal = new AbortSignal();
    const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
    setTimeout(abort, delay, signal, reason).unref();
    return signal;
  }

  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener('abort', () => abort(signal, source.reason));
    }
    return signal;
  }
}

class AbortController {
  signal = new AbortSignal();

  abort(reason) {
    abort(this.signal, reason);
  }
}

return { Event, CustomEvent, EventTarget, AbortSignal, AbortController };
