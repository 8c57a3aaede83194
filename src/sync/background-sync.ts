// A server's periodic sync. It runs in a child process, so that it never blocks a tool call.
import { spawn } from 'node:child_process';
import { getDistPath } from '../platform/index.ts';
import type { Base } from '../workspace/index.ts';
import { readConnection } from './connection.ts';
import { hasPersonalLink } from './personal/link.ts';
import { Replica } from './replica.ts';
import { compareRevocations } from './revocations.ts';
import { HEAD_ROUTE, sendHubRequest } from './transport.ts';

const POLL_INTERVAL_MS = (Number(process.env.CTXOS_SYNC_SECONDS) || 15) * 1000;
const WRITE_DEBOUNCE_MS = Math.min(1000, POLL_INTERVAL_MS);
/** Manual file edits trigger no call, so every eighth poll syncs unconditionally. */
const POLLS_PER_FORCED_SYNC = 8;

class BackgroundSync {
  private timer: NodeJS.Timeout | undefined;
  private isBusy = false;
  private hasWrites = true;
  private pollCount = 0;
  private readonly base: Base;

  constructor(base: Base) {
    this.base = base;
  }

  schedule(didWrite: boolean): void {
    const shouldReschedule = didWrite && !this.hasWrites;
    this.hasWrites ||= didWrite;
    if (this.isBusy || (this.timer && !shouldReschedule)) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), this.hasWrites ? WRITE_DEBOUNCE_MS : POLL_INTERVAL_MS).unref();
  }

  private async isDue(): Promise<boolean> {
    const connection = readConnection(this.base);
    if (!connection?.isShared && !hasPersonalLink()) return false;
    if (this.hasWrites || ++this.pollCount % POLLS_PER_FORCED_SYNC === 0) return true;
    if (!connection?.isShared) return false;
    const replicaStatus = new Replica(this.base).status;
    const { cursor, revision, failure } = replicaStatus;
    const { status, json } = await sendHubRequest(connection, 'GET', HEAD_ROUTE);
    const page = Object(json);
    if (status !== 200) return false;
    const { added, lost } = compareRevocations(replicaStatus, page);
    return (
      page.head !== cursor || page.revision !== revision || failure !== undefined || added.length + lost.length > 0
    );
  }

  private async poll(): Promise<void> {
    [this.isBusy, this.timer] = [true, undefined];
    // Errors are ignored: a failed sync stores its error for `status`, and the next poll retries.
    const isDue = await this.isDue().catch(() => false);
    if (isDue) {
      this.hasWrites = false;
      const child = spawn(process.execPath, [getDistPath('js/ctxos.js'), 'sync', '--this-base'], {
        cwd: this.base.root,
        stdio: 'ignore',
        windowsHide: true,
      });
      await new Promise((resolve) => child.on('error', resolve).on('exit', resolve));
    }
    this.isBusy = false;
    scheduleBackgroundSync(this.base, false);
  }
}

const backgroundSyncs = new Map<string, BackgroundSync>();

/** Call when a server starts and after each operation. Has no effect in local mode on an unlinked machine. */
export function scheduleBackgroundSync(base: Base, didWrite: boolean): void {
  try {
    if (!readConnection(base)?.isShared && !hasPersonalLink()) return;
  } catch {
    // A corrupt connection file must not fail the current call. `status` and `sync` report it.
    return;
  }
  backgroundSyncs.getOrInsertComputed(base.sharedDir, () => new BackgroundSync(base)).schedule(didWrite);
}
