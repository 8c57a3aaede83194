import { exitGracefully } from '../../platform/index.ts';
import type { ContextRequest } from '../hooks/context-protocol.ts';
import { getOwnBuild } from '../shared-server/address.ts';
import { startServerEarly } from '../shared-server/early-start.ts';
import { SERVER_ARGUMENT } from '../shared-server/server-argument.ts';

async function runArguments(args: string[]): Promise<number> {
  // Recorded now, since an upgrade may replace the files while this process runs.
  getOwnBuild();
  if (args[0] === SERVER_ARGUMENT) return (await import('../shared-server/server.ts')).runSharedServer(args.slice(1));
  if (args.length === 1 && args[0] === 'mcp') startServerEarly();
  // EPIPE: a reader such as `head` has closed the pipe.
  process.stdout.on('error', () => exitGracefully(0));
  return (await import('./run.ts')).runCommandLine(args);
}

/** The entry point, which the launcher calls. */
export function runProgram(): void {
  for (const [signal, status] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ] as const) {
    process.on(signal, () => exitGracefully(status));
  }
  void runArguments(process.argv.slice(2)).then(exitGracefully);
}

/** For a hook that can use no shared server. The hooks' bundle does not contain the search. */
export async function answerHookInProcess(request: ContextRequest, signal: AbortSignal): Promise<unknown> {
  return (await import('../hooks/context-requests.ts')).answerHookInProcess(request, signal);
}
