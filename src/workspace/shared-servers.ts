// The records of the running shared servers. Each server has a directory in the home, and exits when its record is deleted.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHomePath, ignoreErrors, isLocked } from '../platform/index.ts';
import { getProcessScope } from './process-scope.ts';
import { listVisiblePaths, readStateJson } from './state-json.ts';

export interface SharedServerRecord {
  readonly pid: number;
  /** The `getProcessScope` in which `pid` is valid. */
  readonly processScope: string;
  readonly root: string;
  readonly mainRoot: string;
  /** In epoch milliseconds. */
  readonly startedAt: number;
  /** When the server's build was installed, in epoch milliseconds. */
  readonly installedAt: number;
  /** Set on Windows, where the server listens on a pipe with a random name. */
  readonly pipeName?: string | undefined;
}

export interface SharedServer extends SharedServerRecord {
  readonly directory: string;
}

const EXIT_TIMEOUT_MS = 2000;
const EXIT_POLL_INTERVAL_MS = 5;

export const getServerRecordPath = (directory: string) => join(directory, 'server.json');
/** A record remains after its server is killed, so it does not show that one is running. */
export const hasServerRecord = (directory: string) => existsSync(getServerRecordPath(directory));
/** A server holds this lock until it exits. */
export const getServerLockPath = (directory: string) => join(directory, 'server.lock');
export const listServerDirectories = () => listVisiblePaths(getHomePath('servers'));

/** Lists the running servers of every base, newest first. */
export function listSharedServers(): SharedServer[] {
  return listServerDirectories()
    .flatMap((directory) => {
      const record = ignoreErrors(() => readStateJson<SharedServerRecord>(getServerRecordPath(directory)));
      return record && ignoreErrors(() => isLocked(getServerLockPath(directory))) ? { ...record, directory } : [];
    })
    .sort((a, b) => b.startedAt - a.startedAt);
}

async function waitForExit(directory: string): Promise<boolean> {
  for (const deadline = Date.now() + EXIT_TIMEOUT_MS; Date.now() < deadline; await sleep(EXIT_POLL_INTERVAL_MS))
    // A new record belongs to a server that has since taken the lock.
    if (hasServerRecord(directory) || !isLocked(getServerLockPath(directory))) return true;
  return false;
}

async function stopServer({ directory, pid, processScope }: SharedServer): Promise<void> {
  rmSync(getServerRecordPath(directory), { force: true });
  if ((await waitForExit(directory)) || processScope !== getProcessScope()) return;
  // The lock is still held, so `pid` has not been reused.
  ignoreErrors(() => process.kill(pid, 'SIGKILL'));
  await waitForExit(directory);
}

/** Ends the other servers that `isSelected` accepts, and waits until they have exited. Their callers repeat unanswered calls. */
export async function stopSharedServers(isSelected: (server: SharedServer) => boolean = () => true): Promise<void> {
  await Promise.all(
    listSharedServers()
      .filter((server) => server.pid !== process.pid && isSelected(server))
      .map(stopServer),
  );
}
