import { runHook } from './hook-process.ts';
import { buildHookResponse } from './run.ts';

/** The entry point, which the launcher calls. */
export function runProgram(): void {
  void runHook(process.argv.slice(3), buildHookResponse).then((status) => process.exit(status));
}
