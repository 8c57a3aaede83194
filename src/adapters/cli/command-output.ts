import type { OperationResult } from '../../operations/index.ts';
import { toCtxosError } from '../../platform/index.ts';

export interface CommandOutput {
  readonly stdout: string;
  readonly stderr?: string;
  /** 0 for success, 1 for an error or a failed check, 2 for a usage error. */
  readonly status: number;
}

export function formatCommandResult({ text, data, failed }: OperationResult, json: boolean): CommandOutput {
  return { stdout: json ? JSON.stringify(data ?? { text }, null, 2) : text, status: failed ? 1 : 0 };
}

/** Formats the `error` of the command line `args`. */
export function formatCommandError(error: unknown, args: readonly string[]): CommandOutput {
  const ctxosError = toCtxosError(error);
  const { code, message } = ctxosError;
  return {
    stdout: args.includes('--json') ? JSON.stringify({ error: { code, message } }, null, 2) : '',
    stderr: String(ctxosError),
    status: ctxosError.isUsageError ? 2 : 1,
  };
}
