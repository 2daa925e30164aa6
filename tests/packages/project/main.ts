import { area, Kind, Queue, type Shape } from './shapes';

async function main() {
  const queue = new Queue<Shape>('größen').push({ kind: Kind.Circle, radius: 2 }, { kind: Kind.Square });
  for await (const { ...shape } of queue.drain()) console.log(queue.name, Kind[shape.kind], area(shape).toFixed(2));
}
main();
