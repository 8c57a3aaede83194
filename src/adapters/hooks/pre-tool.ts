// Gives a ctxos tool call its work tree. It runs before every such call, so it has a small bundle of its own.
import { ignoreErrors, toCtxosError } from '../../platform/index.ts';
import { recordHookRun } from '../../workspace/index.ts';
import { formatRootOutput, type HookHost, identifyEditor } from './dialects.ts';
import { isCtxosTool } from './hook-input.ts';
import { readInput, runHook } from './hook-process.ts';
import { findToolCallRoot } from './project-directory.ts';

/** Returns the hook's output. An error is logged to stderr and yields the empty response, so the editor continues. */
export async function buildPreToolResponse(host: HookHost): Promise<string> {
  const input = await readInput();
  const editor = identifyEditor(host, input);
  if (editor === host) ignoreErrors(() => recordHookRun(host, 'pre-tool'));
  try {
    const root = isCtxosTool(input) ? findToolCallRoot(editor, input, process.cwd()) : undefined;
    return formatRootOutput(editor, input, root);
  } catch (error) {
    console.error(`ctxos hook: ${toCtxosError(error).message}`);
    return '{}';
  }
}

/** The entry point, which the launcher calls. */
export function runProgram(): void {
  void runHook(process.argv.slice(3), (_event, host) => buildPreToolResponse(host)).then(process.exit);
}
