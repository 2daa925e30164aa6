export enum Kind { Circle, Square }
export type Shape = { kind: Kind.Circle; radius: number } | { kind: Kind.Square; side?: number };
export type Getters<T> = { [K in keyof T & string as `get${Capitalize<K>}`]: () => T[K] };

export const area = (shape: Shape) => shape.kind === Kind.Circle ? Math.PI * shape.radius ** 2 : (shape.side ?? 1) ** 2;

export class Queue<T> {
  #items: T[] = [];
  constructor(readonly name: string) {}
  push(...items: T[]) { this.#items.push(...items); return this }
  async *drain() { while (this.#items.length > 0) yield this.#items.shift()! }
}
