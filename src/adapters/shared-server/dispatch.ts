// Runs an adapter's call in the shared server if it only reads, and otherwise in this process.

import { hasTreeSnapshot } from '../../code/index.ts';
import type { OperationResult } from '../../operations/index.ts';
import { ignoreErrors, isLocked } from '../../platform/index.ts';
import { scheduleBackgroundSync } from '../../sync/index.ts';
import { type Base, getServerLockPath, type OperationContext } from '../../workspace/index.ts';
import { getServerDirectory } from './address.ts';
import { callServer, startServer } from './client.ts';
import { scheduleIdleCollection } from './idle-collection.ts';
import { SHARED_OPERATIONS } from './shared-operations.ts';

interface AdapterCall {
  readonly name: string;
  readonly rawArguments: Record<string, unknown>;
  /** The `root` argument from which `context` was created. */
  readonly root: unknown;
}

export const isSharedCall = ({ name, rawArguments }: Omit<AdapterCall, 'root'>) =>
  SHARED_OPERATIONS.has(name === 'ops' ? String(rawArguments.action) : name);

/** Starts a server for the next command, after this one has written its caches. */
function startServerOnExit(base: Base): void {
  process.once('exit', () =>
    ignoreErrors(() => {
      if (hasTreeSnapshot(base) && !isLocked(getServerLockPath(getServerDirectory(base)))) startServer(base, 'refresh');
    }),
  );
}

async function forwardOrExecute(
  call: AdapterCall,
  context: OperationContext,
  executeInProcess: () => Promise<OperationResult>,
): Promise<OperationResult> {
  if (!isSharedCall(call)) return executeInProcess();
  const { base, cwd, caller, hasExplicitRoot, longLived, writable, signal, progress } = context;
  // A single command is faster in process than in a server that has yet to start.
  const options = { signal, progress, preparation: longLived ? ('none' as const) : undefined };
  const result = await callServer(base, 'operation', { ...call, cwd, caller, hasExplicitRoot }, options);
  if (!result) {
    signal.throwIfAborted();
    if (!longLived) startServerOnExit(base);
    return executeInProcess();
  }
  if (longLived && writable) scheduleBackgroundSync(base, false);
  return { ...result, text: [result.text, ...context.services.takeRecoveryNotices(base)].join('\n') };
}

/** Returns the shared server's result for `call`, or else that of `executeInProcess`. */
export function dispatchOperation(
  call: AdapterCall,
  context: OperationContext,
  executeInProcess: () => Promise<OperationResult>,
): Promise<OperationResult> {
  return forwardOrExecute(call, context, executeInProcess).finally(
    () => context.longLived && scheduleIdleCollection('caller'),
  );
}
