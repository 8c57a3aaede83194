// What hooks record across bases: when each last ran, and which installed hook serves each chat.
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { computeSha256, ensurePrivateDirectory, getErrorCode, getHomePath } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { getModifiedTimeMs, pruneOldestFiles } from './state-json.ts';

const MAX_CHAT_FILES = 1000;

const getRunPath = (host: string, event: string) => getHomePath('hook-runs', `${host}.${event}`);
const getChatPath = (sessionId: string, name: string) =>
  getHomePath('hook-runs', 'chats', `${computeSha256(sessionId).slice(0, 16)}.${name}`);

function withParentDirectory(path: string): string {
  ensurePrivateDirectory(dirname(path));
  return path;
}

export function recordHookRun(host: string, event: string): void {
  writeFileSync(withParentDirectory(getRunPath(host, event)), '\n');
}

/** Returns the time in epoch milliseconds at which `host` last ran the hook of `event`, or 0. */
export const getLastHookRunTime = (host: string, event: string) => getModifiedTimeMs(getRunPath(host, event));

/** Makes `host` the owner of `event` in the chat `sessionId`, unless it has one. Returns the owner. */
export function claimHookEvent(sessionId: string, event: string, host: string): { owner: string; isNew: boolean } {
  const path = withParentDirectory(getChatPath(sessionId, event));
  try {
    writeFileSync(path, host, { flag: 'wx' });
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error;
    return { owner: readText(path) ?? '', isNew: false };
  }
  pruneOldestFiles(dirname(path), MAX_CHAT_FILES);
  return { owner: host, isNew: true };
}

/** Holds `paths` for `takeDeferredToolPaths`, for an editor that accepts no text directly after a tool. */
export function deferToolPaths(sessionId: string, paths: readonly string[]): void {
  if (paths.length > 0) appendFileSync(withParentDirectory(getChatPath(sessionId, 'paths')), `${paths.join('\0')}\0`);
}

export function takeDeferredToolPaths(sessionId: string): string[] {
  const paths = readText(getChatPath(sessionId, 'paths'))?.split('\0') ?? [];
  rmSync(getChatPath(sessionId, 'paths'), { force: true });
  return [...new Set(paths.filter(Boolean))];
}
