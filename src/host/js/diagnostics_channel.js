// Named channels, on which packages publish what they do.
'use strict';
const channels = new Map();

class Channel {
  #subscribers = [];

  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0;
  }
  subscribe(receive) {
    this.#subscribers = [...this.#subscribers, receive];
  }
  publish(message) {
    this.#subscribers.forEach((receive) => receive(message, this.name));
  }

  unsubscribe(receive) {
    const index = this.#subscribers.indexOf(receive);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }
}

const channel = (name) => channels.get(name) ?? channels.set(name, new Channel(name)).get(name);
const STAGES = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];

class TracingChannel {
  constructor(name) {
    for (const stage of STAGES) this[stage] = channel(`tracing:${name}:${stage}`);
  }

  get hasSubscribers() {
    return STAGES.some((stage) => this[stage].hasSubscribers);
  }
  subscribe(receivers) {
    STAGES.forEach((stage) => receivers[stage] && this[stage].subscribe(receivers[stage]));
  }
  unsubscribe(receivers) {
    return STAGES.map((stage) => !receivers[stage] || this[stage].unsubscribe(receivers[stage])).every(Boolean);
  }

  #fail(context, error) {
    this.error.publish(Object.assign(context, { error }));
    throw error;
  }

  #trace(context, act) {
    this.start.publish(context);
    try {
      return act();
    } catch (error) {
      return this.#fail(context, error);
    } finally {
      this.end.publish(context);
    }
  }

  traceSync(act, context = {}, self, ...values) {
    return this.#trace(context, () => (context.result = act.apply(self, values)));
  }

  async tracePromise(act, context = {}, self, ...values) {
    const promise = this.#trace(context, () => act.apply(self, values));
    try {
      return (context.result = await promise);
    } catch (error) {
      return this.#fail(context, error);
    } finally {
      this.asyncStart.publish(context);
      this.asyncEnd.publish(context);
    }
  }
}

return {
  Channel,
  channel,
  tracingChannel: (name) => new TracingChannel(name),
  hasSubscribers: (name) => channel(name).hasSubscribers,
  subscribe: (name, receive) => channel(name).subscribe(receive),
  unsubscribe: (name, receive) => channel(name).unsubscribe(receive),
};
