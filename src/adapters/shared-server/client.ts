// Reaches the shared server of a base, and starts it if necessary.
import type { ChildProcess } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { parse } from 'node:path';
import { getDistPath, getErrorCode, getHomePath, ignoreErrors, logDebugError } from '../../platform/index.ts';
import { type Base, findDisablingDirectory, hasServerRecord, isOutsideProjects } from '../../workspace/index.ts';
import { getServerDirectory, isOwnBuildInstalled } from './address.ts';
import { BLOCKED_TIMEOUT_MS, type CallControls, openConnection, type ServerConnection } from './connection.ts';
import type { MethodName, Methods } from './protocol.ts';
import { SERVER_ARGUMENT } from './server-argument.ts';

/**
 * What a new server does before its first call. `refresh` loads an existing index, and `build` also creates a missing
 * one.
 */
export type Preparation = 'none' | 'refresh' | 'build';

const START_TIMEOUT_MS = BLOCKED_TIMEOUT_MS * 5;
const START_POLL_INTERVAL_MS = 4;
/** After a failure to start or reach a server, calls run in process for this long. */
const RETRY_DELAY_MS = 30_000;
/** No forwarded call needs a credential, and a server outlives the shell that exported it. */
const CREDENTIAL_VARIABLE = /^(?!GIT_CONFIG).*(TOKEN|SECRET|PASSWORD|_KEY$|JOIN_CODE)/i;

/** By server directory. */
const connections = new Map<string, Promise<ServerConnection | undefined>>();
const startedServers = new Map<string, ChildProcess>();
const failureTimes = new Map<string, number>();

/** The server updates derived files in the store, so a caller that may not write there must not use it. */
function isStoreWritable({ storeDir }: Base): boolean {
  try {
    accessSync(storeDir, constants.W_OK);
    return true;
  } catch (error) {
    return getErrorCode(error) === 'ENOENT';
  }
}

const canShare = (base: Base) => !process.env.CTXOS_NO_SERVER && !isOutsideProjects(base) && isStoreWritable(base);
const isRunning = (child: ChildProcess) => child.pid !== undefined && child.exitCode === null && !child.signalCode;

/** Starts the server of `base` without waiting for it. It exits at once if another is running. */
export function startServer(base: Base, preparation: Preparation): ChildProcess | undefined {
  return ignoreErrors(() => {
    if (!canShare(base) || findDisablingDirectory(base) || !isOwnBuildInstalled()) return undefined;
    const directory = getServerDirectory(base);
    const startedServer = startedServers.get(directory);
    if (startedServer && isRunning(startedServer)) return startedServer;
    const variables = Object.entries(process.env).filter(([name]) => !CREDENTIAL_VARIABLE.test(name));
    // Loaded on first use, because a call to a running server does not need it.
    const child = process
      .getBuiltinModule('node:child_process')
      .spawn(process.execPath, [getDistPath('js/ctxos.js'), SERVER_ARGUMENT, base.root, directory, preparation], {
        // On Windows, a process locks its working directory.
        cwd: parse(base.root).root,
        env: { ...Object.fromEntries(variables), CTXOS_HOME: getHomePath() },
        detached: true,
        // An inherited stream would make the caller's parent wait for the server.
        stdio: 'ignore',
        windowsHide: true,
      });
    child.on('error', logDebugError).unref();
    startedServers.set(directory, child);
    return child;
  });
}

async function connectOrStart(base: Base, directory: string, preparation: Preparation | undefined, timeoutMs: number) {
  const hasFailedRecently = Date.now() - (failureTimes.get(directory) ?? 0) < RETRY_DELAY_MS;
  if (hasFailedRecently || (!preparation && !hasServerRecord(directory))) return undefined;
  const existing = await openConnection(directory, timeoutMs);
  if (typeof existing !== 'string') return existing;
  if (existing === 'unavailable') return void failureTimes.set(directory, Date.now());
  const child = preparation && startServer(base, preparation);
  if (!child) return undefined;
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline;) {
    await new Promise((resolve) => setTimeout(resolve, START_POLL_INTERVAL_MS));
    // The child also exits if another caller's server listened first, so one more attempt follows its exit.
    const isLastAttempt = !isRunning(child);
    const connection = await openConnection(directory, START_TIMEOUT_MS);
    if (typeof connection !== 'string') return connection;
    if (isLastAttempt || connection === 'unavailable') break;
  }
  // A server that was stopped or killed can start again.
  if (child.pid === undefined || isRunning(child) || child.exitCode) failureTimes.set(directory, Date.now());
  return undefined;
}

export interface ServerCallOptions extends CallControls {
  /** If set, a missing server is started with this preparation. */
  readonly preparation?: Preparation | undefined;
}

/** Returns this process's connection to the server of `base`, or undefined if calls must run in process. */
export async function connectToServer(
  base: Base,
  { preparation, waitsWhenBlocked }: ServerCallOptions,
): Promise<ServerConnection | undefined> {
  const directory = ignoreErrors(() => (canShare(base) ? getServerDirectory(base) : undefined));
  if (!directory) return undefined;
  const previousAttempt = connections.get(directory);
  const previousConnection = await previousAttempt;
  if (previousConnection?.isOpen) return previousConnection;
  if (connections.get(directory) === previousAttempt) {
    const timeoutMs = waitsWhenBlocked ? START_TIMEOUT_MS : BLOCKED_TIMEOUT_MS;
    connections.set(directory, connectOrStart(base, directory, preparation, timeoutMs));
  }
  return connections.get(directory);
}

/** Calls `method` in the server of `base`. Returns undefined if the caller must run it in process. */
export async function callServer<Name extends MethodName>(
  base: Base,
  method: Name,
  input: Methods[Name]['input'],
  options: ServerCallOptions = {},
): Promise<Methods[Name]['result'] | undefined> {
  // A server that exits during the call is replaced once. Every method can be repeated.
  for (let attempt = 0; attempt < 2; attempt++) {
    const connection = await connectToServer(base, options);
    const result = await connection?.call(method, input, options);
    if (result !== undefined || !connection || connection.isOpen) return result;
  }
  return undefined;
}
