import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256, ensurePrivateDirectory, getErrorCode } from '../platform/index.ts';
import {
  type Base,
  type Caller,
  getModifiedTimeMs,
  pruneOldestFiles,
  readStateJson,
  writeStateJson,
} from '../workspace/index.ts';

/** The hook state of one editor chat. Times are in epoch milliseconds. */
export interface HookSession {
  startedAt: number;
  /** The time of the last scan for modified files. */
  scannedAt?: number;
  /** The time of the last offload request. */
  askedAt?: number;
  /** True once the prompt hook has received a prompt. */
  hasPrompt?: boolean;
}

const getSessionsDirectory = (base: Base) => join(base.stateDir, 'sessions');
const getSessionPath = (base: Base, { agent }: Caller) =>
  join(getSessionsDirectory(base), computeSha256(agent).slice(0, 16));

export function readHookSession(base: Base, caller: Caller): HookSession | undefined {
  return readStateJson<HookSession>(`${getSessionPath(base, caller)}.json`);
}

export function saveHookSession(base: Base, caller: Caller, session: HookSession): void {
  writeStateJson(`${getSessionPath(base, caller)}.json`, session);
}

export function startHookSession(base: Base, caller: Caller): HookSession {
  const session = { startedAt: Date.now() };
  saveHookSession(base, caller, session);
  pruneOldestFiles(getSessionsDirectory(base), 100);
  return session;
}

/** Returns the later mtime of STATE.md and JOURNAL.md, or 0 if neither exists. */
export function getLastRecordedTime(base: Base): number {
  return Math.max(...['STATE.md', 'JOURNAL.md'].map((name) => getModifiedTimeMs(join(base.storeDir, name))));
}

/** Records an offload request. Returns false if a concurrent hook of the same session has already claimed it. */
export function claimOffloadRequest(base: Base, caller: Caller, session: HookSession): boolean {
  ensurePrivateDirectory(getSessionsDirectory(base));
  try {
    closeSync(openSync(`${getSessionPath(base, caller)}.asked-after-${session.askedAt ?? 0}`, 'wx'));
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
  saveHookSession(base, caller, { ...session, askedAt: Date.now() });
  return true;
}
