import { resolve } from 'node:path';
import { recordAccessDenial } from '../memory/index.ts';
import {
  CtxosError,
  discardOverwrittenCaches,
  resolveContainedPath,
  retryOnCacheCorruption,
  snapshotOpenCaches,
} from '../platform/index.ts';
import { observeStore, scheduleBackgroundSync } from '../sync/index.ts';
import {
  assertEnabled,
  findDisablingDirectory,
  isPerson,
  type OperationContext,
  refreshRegistration,
  withDeclaredLocks,
} from '../workspace/index.ts';
import { parseArguments } from './arguments.ts';
import { maskKnownSecrets } from './mask-input.ts';
import type { Operation, OperationResult, OperationSchema } from './operation.ts';
import { selectWorkTree } from './work-tree.ts';

/** Returns whether the `audience` of `operation` includes the caller. */
export function isAvailable({ audience }: OperationSchema, { caller }: Pick<OperationContext, 'caller'>): boolean {
  if (audience === 'terminal') return caller.via === 'cli';
  return audience !== 'people' || isPerson(caller);
}

/** Validates and resolves the fields of `input` that `pathArguments` declares. */
function resolvePathArguments(
  { pathArguments = {} }: OperationSchema,
  input: Record<string, unknown>,
  { base, caller, cwd }: OperationContext,
): Record<string, unknown> {
  const resolved = { ...input };
  for (const [name, kind] of Object.entries(pathArguments)) {
    const path = input[name];
    if (typeof path !== 'string') continue;
    if (kind === 'base') resolveContainedPath(base.root, path);
    else resolved[name] = isPerson(caller) ? resolve(cwd, path) : resolveContainedPath(base.root, path).absolute;
  }
  return resolved;
}

/**
 * Runs an operation for any adapter, enforcing its declared audience, effect, input, path arguments and locks.
 * `isIgnorable` selects the unknown argument names to drop instead of rejecting.
 */
export async function executeOperation(
  operation: Operation,
  rawArguments: Record<string, unknown>,
  callerContext: OperationContext,
  isIgnorable: (name: string) => boolean = () => false,
): Promise<OperationResult> {
  if (!isAvailable(operation, callerContext)) {
    await recordAccessDenial(callerContext, 'people_only');
    const command = `ctxos ${operation.name.replace('.', ' ')}`;
    throw new CtxosError('people_only', `${operation.name} is for people. Ask the user to run \`${command}\`.`);
  }
  if (operation.effect !== 'read' && !callerContext.writable) {
    throw new CtxosError(
      'read_only_base',
      `${callerContext.base.root} is not this server's base, so it is read-only here.`,
    );
  }
  const parsedInput = parseArguments(operation, rawArguments, isIgnorable);
  if (!operation.runsWhenOff) assertEnabled(callerContext.base);
  const { context, input: rootedInput, notice } = selectWorkTree(operation, parsedInput, callerContext);
  const { base } = context;
  if (!operation.runsWhenOff && base !== callerContext.base) assertEnabled(base);
  if (!operation.runsWhenOff || !findDisablingDirectory(base)) refreshRegistration(base);
  const resolvedInput = resolvePathArguments(operation, rootedInput, context);
  const { input, notices } = operation.storesText
    ? maskKnownSecrets(resolvedInput, base)
    : { input: resolvedInput, notices: [] };
  discardOverwrittenCaches();
  if (context.writable) await context.services.recoverTransactions(context);
  if (operation.effect !== 'read' && !/^sync\b/.test(operation.name)) await observeStore(base);

  const runOperation = async () =>
    withDeclaredLocks(context, operation.locks ?? [], (locked) => operation.run(input, locked));
  // Only a read can be repeated safely.
  const result = await (operation.effect === 'read' ? retryOnCacheCorruption(runOperation) : runOperation()).finally(
    snapshotOpenCaches,
  );
  if (context.longLived && context.writable && !context.isForwarded)
    scheduleBackgroundSync(base, operation.effect !== 'read');
  return {
    text: [
      operation.format(result, input, context),
      ...notices,
      ...context.services.takeRecoveryNotices(base),
      ...(notice ? ['', notice] : []),
    ].join('\n'),
    data: operation.toJson?.(result),
    failed: operation.hasFailed?.(result),
  };
}
