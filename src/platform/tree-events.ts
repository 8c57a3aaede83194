// File events on macOS and Windows, where one recursive watch covers a whole tree.
import { type FSWatcher, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateId } from './ids.ts';
import { toPosix } from './paths.ts';

const COOKIE_TIMEOUT_MS = 500;
/** Both systems may drop events in a burst, and FSEvents may reorder them, so a call after more events scans. */
const MAX_TRUSTED_EVENTS = 40;

export class TreeEvents {
  hasFailed = false;
  private readonly root: string;
  private readonly watcher: FSWatcher;
  private readonly cookiePrefix = `.ctxos-${generateId('cookie')}`;
  private onCookie: ((name: string) => void) | undefined;
  private cookieCount = 0;
  private eventCount = 0;

  /** Calls `onChange` with each path under `root` that changes. */
  constructor(root: string, onChange: (path: string) => void) {
    this.root = root;
    this.watcher = watch(root, { persistent: false, recursive: true }, (_, name) => {
      if (name?.startsWith(this.cookiePrefix)) return this.onCookie?.(name);
      this.eventCount += name === null ? Infinity : 1;
      if (name !== null && this.eventCount <= MAX_TRUSTED_EVENTS) onChange(toPosix(name));
    }).on('error', () => {
      this.hasFailed = true;
    });
  }

  /**
   * Writes a marker file in the tree and waits for its event. Returns whether every change since the previous call has
   * been reported.
   */
  async flush(): Promise<boolean> {
    if (this.hasFailed) return false;
    const cookie = `${this.cookiePrefix}-${this.cookieCount++}.tmp`;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(resolve, COOKIE_TIMEOUT_MS, false);
    this.onCookie = (name) => name === cookie && resolve(true);
    try {
      writeFileSync(join(this.root, cookie), '');
      const isCaughtUp = await promise;
      return isCaughtUp && this.eventCount <= MAX_TRUSTED_EVENTS;
    } finally {
      this.eventCount = 0;
      clearTimeout(timer);
      rmSync(join(this.root, cookie), { force: true });
    }
  }

  close(): void {
    this.watcher.close();
  }
}
