import type { RunResult } from '../execution/index.ts';

export function formatRunResult(result: RunResult): string {
  switch (result.status) {
    case 'running': {
      const { id, progress } = result;
      return `RUNNING ${id}${progress ? ` ${progress}` : ''}\nWait: verify {handle:"${id}"}. Stop: ops verify.stop.`;
    }
    case 'not_started':
      return `FAIL, not started: ${result.reason}\n${result.hookOutput}`;
    case 'finished':
      return result.reply;
  }
}

/** The `--json` form of a run. A command that never started has none. */
export function toRunJson(result: RunResult) {
  if (result.status === 'not_started') return undefined;
  if (result.status === 'running') return { id: result.id, verdict: 'running' as const };
  const { id, verdict, receipt, reply, rawBytes } = result;
  return { id, verdict, receipt, text: reply, rawBytes };
}
