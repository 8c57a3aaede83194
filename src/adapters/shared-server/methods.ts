// The shared server's implementation of each method.

import {
  diffManifests,
  findBrokenCallers,
  getTreeManifest,
  hasAbandonedTransactions,
  openCodeIndex,
  type TreeManifest,
} from '../../code/index.ts';
import { executeOperation, isEditorArgument, loadOperation, screenActions } from '../../operations/index.ts';
import { CtxosError, createCache } from '../../platform/index.ts';
import { type CallOptions, createContext } from '../../services.ts';
import type { Base, OperationContext } from '../../workspace/index.ts';
import { formatCommandError, formatCommandResult } from '../cli/command-output.ts';
import { CLI_CALLER } from '../cli/terminal.ts';
import { isSharedCall } from './dispatch.ts';
import type { ManifestUpdate, MethodName, Methods, OperationRequest } from './protocol.ts';
import { hasInputSource } from './shared-operations.ts';

/** A call that the server has accepted. */
export interface ServerCall {
  readonly base: Base;
  readonly signal: AbortSignal;
  progress(message: string): void;
  /** Sends `result` before the method returns. Returns whether the caller received it in time. */
  deliverResult(result: unknown): Promise<boolean>;
}

/** Any error but a `CtxosError` makes the caller run the call in its own process. */
function declineCall(reason: string): never {
  throw new Error(`The shared server declined a call: ${reason}.`);
}

const MAX_RECENT_MANIFESTS = 4;
const recentManifests = createCache<TreeManifest>(MAX_RECENT_MANIFESTS);

function createSharedContext(
  { base, signal, progress }: ServerCall,
  options: Pick<CallOptions, 'cwd' | 'caller' | 'hasExplicitRoot'>,
  root: unknown,
): OperationContext {
  const context = createContext({ ...options, signal, progress, longLived: true, isForwarded: true }, root);
  if (context.base.root !== base.root) declineCall(`its base is ${context.base.root}`);
  // Recovery rewrites source files, which only the caller's process may do.
  const recoverTransactions = async (selectedContext: OperationContext) => {
    if (hasAbandonedTransactions(selectedContext.base)) declineCall('a change must be recovered first');
  };
  return { ...context, services: { ...context.services, recoverTransactions } };
}

async function runOperation(request: OperationRequest, call: ServerCall) {
  const { name, rawArguments, root, cwd, caller, hasExplicitRoot } = request;
  if (!isSharedCall(request)) declineCall(`${name} is not a shared operation`);
  const operation = screenActions.find((candidate) => candidate.name === name) ?? (await loadOperation(name));
  const context = createSharedContext(call, { cwd, caller, ...(hasExplicitRoot && { hasExplicitRoot }) }, root);
  const isMcp = caller.via === 'mcp';
  const result = await executeOperation(operation, rawArguments, context, isMcp ? isEditorArgument : undefined);
  return isMcp ? { text: result.text } : result;
}

async function runCommand({ args, cwd }: Methods['command']['input'], call: ServerCall) {
  const [name = '', ...words] = args;
  if (hasInputSource(words)) declineCall('its --input is a file or stdin');
  if (!isSharedCall({ name, rawArguments: {} })) declineCall(`${name} is not a shared operation`);
  const { parseCommandLine } = await import('../cli/parse.ts');
  try {
    const { rawArguments, root, json, help } = parseCommandLine(await loadOperation(name), words);
    if (help) declineCall('it has --help');
    const request = { name, rawArguments, root, cwd, caller: CLI_CALLER, hasExplicitRoot: undefined };
    return formatCommandResult(await runOperation(request, call), json);
  } catch (error) {
    if (error instanceof CtxosError) return formatCommandError(error, args);
    throw error;
  }
}

async function getManifestUpdate(base: Base, knownHash: string | undefined): Promise<ManifestUpdate> {
  const manifest = await getTreeManifest(base, { longLived: true });
  const { hash, files } = manifest;
  const known = knownHash === hash ? manifest : recentManifests.get(knownHash ?? '');
  recentManifests.set(hash, manifest);
  if (!known) return { hash, isComplete: true, changed: [...files], removed: [] };
  const paths = diffManifests(known.files, files);
  return {
    hash,
    isComplete: false,
    changed: paths.flatMap((path) => (files.has(path) ? [[path, files.get(path) ?? ''] as const] : [])),
    removed: paths.filter((path) => !files.has(path)),
  };
}

export const METHODS: {
  readonly [Name in MethodName]: (input: Methods[Name]['input'], call: ServerCall) => Promise<Methods[Name]['result']>;
} = {
  operation: runOperation,
  command: runCommand,
  brokenCallers: async (signatures, { base }) =>
    findBrokenCallers(await openCodeIndex(base, { longLived: true }), signatures),
  manifest: ({ knownHash }, { base }) => getManifestUpdate(base, knownHash),
  hook: async (request, { deliverResult }) =>
    (await import('../hooks/context-requests.ts')).answerHookRequest(request, true, deliverResult),
  async prepare(_input, { base, deliverResult }) {
    await deliverResult(null);
    await (await import('./warm-up.ts')).runWarmUpQuery(base);
    return null;
  },
};
