import { setFlagsFromString } from 'node:v8';

/**
 * Runs the synchronous `task` while V8 lets the heap grow by at most 15% after each full collection. By default it
 * lets it grow fourfold, so a long task that allocates quickly occupies several times its live data.
 */
export function runWithLimitedHeapGrowth(task: () => void): void {
  setFlagsFromString('--heap-growing-percent=15');
  try {
    task();
  } finally {
    setFlagsFromString('--heap-growing-percent=0');
  }
}
