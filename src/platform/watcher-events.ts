// Detects lost and late file events. On Linux all of a thread's watchers share one ordered inotify queue.
import { type FSWatcher, readFileSync, rmSync, statfsSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePrivateDirectory, getHomePath } from './home.ts';
import { generateId } from './ids.ts';

const COOKIE_TIMEOUT_MS = 500;

/** ext2-4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. Network and VM shares miss others' writes. */
const LOCAL_FILE_SYSTEMS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
]);

let queueLength: number | undefined;
let eventsInBurst = 0;
let overflows = 0;

/** Node drops IN_Q_OVERFLOW, so a burst of half the queue's capacity is counted as a possible overflow. */
function countEvent(): void {
  if (eventsInBurst === 0) {
    setImmediate(() => {
      eventsInBurst = 0;
    });
  }
  if (++eventsInBurst === Math.ceil((queueLength ?? 0) / 2)) overflows++;
}

/** Returns a counter that increases whenever events may have been lost. */
export const getOverflowCount = () => overflows;

/**
 * Calls `onChange` with each name that changes in `directory`. Throws if its events are unreliable or the
 * inotify limit is reached.
 */
export function watchDirectory(directory: string, onChange: (name: string | null) => void): FSWatcher {
  if (process.platform !== 'linux' || !LOCAL_FILE_SYSTEMS.has(statfsSync(directory).type >>> 0)) {
    throw new Error(`The events of ${directory} are not known to be complete and in order.`);
  }
  queueLength ??= Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  const watcher = watch(directory, { persistent: false }, (_, name) => {
    countEvent();
    onChange(name);
  });
  return watcher.on('error', () => overflows++);
}

/**
 * Writes a marker file and waits for its event, which proves that all earlier events arrived. Returns false on
 * timeout.
 */
export async function flushWatchEvents(): Promise<boolean> {
  const cookie = generateId('cookie');
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    const directory = ensurePrivateDirectory(getHomePath('cache', 'cookies'));
    return await new Promise<boolean>((resolve) => {
      // After a long synchronous task, timers run before I/O is polled, so wait for one more poll phase.
      timer = setTimeout(() => setImmediate(resolve, false), COOKIE_TIMEOUT_MS);
      watcher = watch(directory, (_, name) => name === cookie && resolve(true)).on('error', () => resolve(false));
      writeFileSync(join(directory, cookie), '');
      rmSync(join(directory, cookie));
    });
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    watcher?.close();
  }
}
