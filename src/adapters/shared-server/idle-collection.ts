// Returns unused heap to the system. V8 does not shrink a small heap itself, and a base may have many agents.
const IDLE_DELAY_MS = 1000;
/** A server collects less often, since a collection takes longer there and delays every agent. */
const LIMITS_MB = { caller: { minGrowth: 4, maxHeap: 48 }, server: { minGrowth: 40, maxHeap: 256 } };

type ProcessRole = keyof typeof LIMITS_MB;

type GarbageCollector = (options: { type: 'major'; execution: 'sync'; flavor: 'last-resort' }) => void;

let timer: NodeJS.Timeout | undefined;
let collectedHeapBytes = 0;

function collectGarbage(role: ProcessRole): void {
  const { minGrowth, maxHeap } = LIMITS_MB[role];
  const { heapTotal } = process.memoryUsage();
  if (heapTotal - collectedHeapBytes < minGrowth * 2 ** 20 || heapTotal > maxHeap * 2 ** 20) return;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--expose-gc');
  const collect: GarbageCollector = process.getBuiltinModule('node:vm').runInNewContext('gc');
  // The launcher's bytecode cache is valid only under the default flags.
  setFlagsFromString('--no-expose-gc');
  collect({ type: 'major', execution: 'sync', flavor: 'last-resort' });
  collectedHeapBytes = process.memoryUsage().heapTotal;
}

/** Collects garbage once no call has ended for `IDLE_DELAY_MS`, unless the heap is so large that the pause would be long. */
export function scheduleIdleCollection(role: ProcessRole): void {
  clearTimeout(timer);
  timer = setTimeout(collectGarbage, IDLE_DELAY_MS, role).unref();
}
