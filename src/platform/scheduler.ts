import { setImmediate as nextTurn } from 'node:timers/promises';

const MAX_SLICE_MS = 25;
let sliceStartedAt = 0;

/** In a long synchronous loop, `if (shouldYield()) await yieldToEventLoop()` lets other calls and signals run. */
export function shouldYield(): boolean {
  return performance.now() - sliceStartedAt > MAX_SLICE_MS;
}

export async function yieldToEventLoop(): Promise<void> {
  await nextTurn();
  sliceStartedAt = performance.now();
}

/** Runs asynchronous jobs one after another, in the order given. */
export class SerialQueue {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => T | Promise<T>): Promise<T> {
    const result = this.last.then(job);
    this.last = result.catch(() => {});
    return result;
  }
}
