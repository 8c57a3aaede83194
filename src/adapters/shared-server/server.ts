// The life cycle of the shared server: the one process that keeps a base's index in memory.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, rmSync, watch } from 'node:fs';
import { createServer } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ignoreErrors, logDebugError, tryLock } from '../../platform/index.ts';
import {
  type Base,
  findBase,
  getModifiedTimeMs,
  getProcessScope,
  getServerLockPath,
  getServerRecordPath,
  listServerDirectories,
  listSharedServers,
  type SharedServerRecord,
  stopSharedServers,
  writeStateJson,
} from '../../workspace/index.ts';
import { getOwnBuild, getRootInode, isOwnBuildInstalled, SOCKET_NAME } from './address.ts';
import { CallScheduler } from './call-scheduler.ts';
import type { Preparation } from './client.ts';
import { openConnection } from './connection.ts';
import { scheduleIdleCollection } from './idle-collection.ts';
import type { CallMessage } from './protocol.ts';

/** While an editor uses the base: an MCP server or the app is connected, or a hook has sent a prompt. */
const EDITOR_IDLE_TIMEOUT_MS = (Number(process.env.CTXOS_SERVER_IDLE_SECONDS) || 1800) * 1000;
const IDLE_TIMEOUT_MS = Math.min(EDITOR_IDLE_TIMEOUT_MS, 5 * 60_000);
const EXIT_POLL_INTERVAL_MS = 1000;
const LOCK_TIMEOUT_MS = 3000;
const LOCK_POLL_INTERVAL_MS = 10;
/** Callers with different mounts or git settings each have a server. */
const MAX_SERVERS_PER_BASE = 3;
const UNUSED_DIRECTORY_LIFETIME_MS = 3_600_000;
/** The time without a call after which a new server runs its warm-up query. */
const WARM_UP_DELAY_MS = 300;
/** The time without a call after which a server runs its sample queries. */
const SAMPLE_QUERY_DELAY_MS = 1000;

/** Returns the release function of the server's lock, or undefined if another server has it. */
async function acquireServerLock(directory: string): Promise<(() => void) | undefined> {
  // The holder may be a server that is exiting, or a process that only tests the lock.
  for (const deadline = Date.now() + LOCK_TIMEOUT_MS; Date.now() < deadline; await sleep(LOCK_POLL_INTERVAL_MS)) {
    const release = tryLock(getServerLockPath(directory));
    if (release || (await openConnection(directory, LOCK_TIMEOUT_MS)) !== 'absent') return release;
  }
  return undefined;
}

/** Ends the servers of `base` that an upgrade has replaced or that exceed the limit, and deletes unused directories. */
async function removeObsoleteServers(base: Base): Promise<void> {
  const servers = listSharedServers();
  const ownServers = servers.filter(({ root }) => root === base.root);
  const obsoleteDirectories = ownServers
    .filter(({ installedAt }, index) => installedAt < getOwnBuild().installedAt || index >= MAX_SERVERS_PER_BASE)
    .map(({ directory }) => directory);
  await stopSharedServers(({ directory }) => obsoleteDirectories.includes(directory));
  for (const directory of listServerDirectories()) {
    const isOld = Date.now() - getModifiedTimeMs(directory) > UNUSED_DIRECTORY_LIFETIME_MS;
    if (isOld && !servers.some((server) => server.directory === directory))
      rmSync(directory, { recursive: true, force: true });
  }
}

/** Listens in `directory`, and writes the server's record. */
async function startListening(base: Base, directory: string, scheduler: CallScheduler): Promise<void> {
  const server = createServer((socket) => scheduler.acceptConnection(socket));
  // All users share the namespace of pipes, so the name is random, and is recorded only once it is taken.
  const pipeName = process.platform === 'win32' ? `\\\\.\\pipe\\ctxos-${randomUUID()}` : undefined;
  if (!pipeName) {
    chmodSync(directory, 0o700);
    // A relative name avoids the limit on the length of a socket's path.
    process.chdir(directory);
    rmSync(SOCKET_NAME, { force: true });
  }
  await once(server.listen(pipeName ?? SOCKET_NAME), 'listening');
  server.on('error', logDebugError);
  writeStateJson(getServerRecordPath(directory), {
    pid: process.pid,
    processScope: getProcessScope(),
    root: base.root,
    mainRoot: base.mainRoot,
    startedAt: Date.now(),
    installedAt: getOwnBuild().installedAt,
    pipeName,
  } satisfies SharedServerRecord);
}

/** Exits without running any exit handler, since a pending cache write could recreate deleted data. */
function exitWithoutWrites(): never {
  process.removeAllListeners('exit');
  process.exit(0);
}

/** Runs the server of the base at `root` until it is idle, replaced or stopped. Returns the exit status. */
export async function runSharedServer([root = '', directory = '', preparation = 'none']: string[]): Promise<number> {
  const [base, recordPath] = [findBase(root), getServerRecordPath(directory)];
  const rootInode = getRootInode(base);
  getOwnBuild();
  const release = await acquireServerLock(directory);
  if (!release) exitWithoutWrites();
  process.on('exit', () => {
    rmSync(recordPath, { force: true });
    release();
  });

  let [lastCallAt, lastPromptAt, hasCall] = [Date.now(), preparation === 'build' ? Date.now() : 0, false];
  const scheduler = new CallScheduler(base, directory, ({ method, input }: CallMessage) => {
    [lastCallAt, hasCall] = [Date.now(), true];
    scheduleIdleCollection('server');
    if (method === 'prepare' || (method === 'hook' && 'query' in Object(input))) lastPromptAt = lastCallAt;
  });
  await startListening(base, directory, scheduler);
  const exitIfDeleted = () => {
    if (!existsSync(recordPath) || !existsSync(getServerLockPath(directory))) exitWithoutWrites();
    if (getRootInode(base) === rootInode) return;
    rmSync(recordPath, { force: true });
    exitWithoutWrites();
  };
  ignoreErrors(() => watch(recordPath, exitIfDeleted).on('error', logDebugError));

  const waitUntilIdle = async () => {
    await nextTurn();
    while (scheduler.isBusy || Date.now() - lastCallAt < SAMPLE_QUERY_DELAY_MS) await sleep(WARM_UP_DELAY_MS);
  };
  const prepare = async () => {
    if (preparation !== 'none') {
      const [{ loadIndex, runWarmUpQuery }] = await Promise.all([import('./warm-up.ts'), import('./methods.ts')]);
      const hasIndex = await loadIndex(base, preparation as Preparation);
      await sleep(WARM_UP_DELAY_MS);
      if (hasIndex && !hasCall) await runWarmUpQuery(base);
    }
    await sleep(WARM_UP_DELAY_MS);
    await removeObsoleteServers(base);
    await (await import('./warm-up.ts')).runSampleQueries(base, waitUntilIdle);
    scheduleIdleCollection('server');
  };
  prepare().catch(logDebugError);

  const isIdle = () =>
    Date.now() - lastCallAt > (scheduler.connectionCount > 0 ? EDITOR_IDLE_TIMEOUT_MS : IDLE_TIMEOUT_MS) &&
    Date.now() - lastPromptAt > EDITOR_IDLE_TIMEOUT_MS;
  do {
    await sleep(EXIT_POLL_INTERVAL_MS);
    exitIfDeleted();
  } while (scheduler.isBusy || (!isIdle() && isOwnBuildInstalled()));
  return 0;
}
