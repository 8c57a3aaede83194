import {
  loadAllActions,
  loadOperations,
  OPERATION_LOADERS,
  type Operation,
  type OperationLoaders,
  type OperationSchema,
  opsOperation,
  tools,
} from '../../operations/index.ts';
import { CtxosError } from '../../platform/index.ts';
import { findClosestName } from '../../text/index.ts';
import { createCompletionOperation } from './completion.ts';

/** The registry's operations, and the commands that exist only in the CLI. */
const COMMAND_LOADERS: OperationLoaders = {
  mcp: () => import('../mcp/command.ts'),
  app: () => import('../http/command.ts'),
  hook: () => import('../hooks/command.ts'),
  completion: async () => ({ operations: [createCompletionOperation(loadAllCommands)] }),
  ...OPERATION_LOADERS,
};

export async function loadAllCommands(): Promise<OperationSchema[]> {
  return [...tools, ...(await loadAllActions(COMMAND_LOADERS))];
}

/** Loads the commands of `noun`. Throws `unknown_action` if it has none. */
export async function loadCommands(noun: string): Promise<Operation[]> {
  const commands = noun === opsOperation.name ? [opsOperation] : await loadOperations(noun, COMMAND_LOADERS);
  if (commands.length > 0) return commands;
  const suggestion = findClosestName(noun, [opsOperation.name, ...Object.keys(COMMAND_LOADERS)]);
  const hint = suggestion ? `Did you mean ${suggestion}?` : '`ctxos --help` lists them.';
  throw new CtxosError('unknown_action', `There is no command ${noun}. ${hint}`);
}
