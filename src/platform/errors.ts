import type { ErrorCode } from './error-codes.ts';

/** Codes that mean the call itself was malformed. The CLI exits with 2 for these and with 1 for the rest. */
const USAGE_CODES = new Set<ErrorCode>(['bad_input', 'unknown_action']);

/**
 * The error type that callers see. `code` is stable; the message states the cause, then a hint.
 */
export class CtxosError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }

  get isUsageError(): boolean {
    return USAGE_CODES.has(this.code);
  }

  /** Some editors drop MCP's `isError` flag, so the text itself marks the call as failed. */
  override toString(): string {
    return `REFUSED ${this.code}: ${this.message}`;
  }
}

export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns the primary result code of an error from node:sqlite, or 0 for any other error. */
export const getSqliteResultCode = (error: unknown): number => Object(error).errcode & 0xff;

const SYSTEM_ERRORS: Record<string, [code: ErrorCode, wayOut: string]> = {
  ENOSPC: ['disk_full', 'Free some space and try again.'],
  EDQUOT: ['disk_full', 'Free some space and try again.'],
  EACCES: ['no_permission', 'Check the permissions of that path.'],
  EPERM: ['no_permission', 'Check the permissions of that path.'],
  EROFS: ['no_permission', 'That file system is read-only.'],
  ENOENT: ['not_found', 'Check the path.'],
  ENOTDIR: ['bad_path', 'Part of that path is a file, not a directory.'],
  EISDIR: ['bad_path', 'That path is a directory, not a file.'],
  ELOOP: ['bad_path', 'Its links form a loop.'],
  ENAMETOOLONG: ['bad_path', 'Use a shorter name.'],
};

/** Keyed by SQLite's primary result code. SQLite's messages name no file, so the hints name CTXOS_HOME. */
const SQLITE_ERRORS: Record<number, [code: ErrorCode, wayOut: string]> = {
  8: ['no_permission', 'Check that the home of ctxos (CTXOS_HOME) can be written.'],
  10: ['disk_failed', 'Check the free space and health of the disk that holds CTXOS_HOME.'],
  11: [
    'damaged_file',
    'Delete the cache directory in CTXOS_HOME; if that does not help, restore the home from a backup.',
  ],
  13: ['disk_full', 'Free some space and try again.'],
  14: ['no_permission', 'Check that the home of ctxos (CTXOS_HOME) can be written.'],
};

export function toCtxosError(error: unknown): CtxosError {
  if (error instanceof CtxosError) return error;
  const mapping = SYSTEM_ERRORS[getErrorCode(error) ?? ''] ?? SQLITE_ERRORS[getSqliteResultCode(error)];
  if (mapping) return new CtxosError(mapping[0], `${getErrorMessage(error)}. ${mapping[1]}`);
  if (process.env.CTXOS_DEBUG) console.error(error);
  return new CtxosError('internal', `${getErrorMessage(error)}. CTXOS_DEBUG=1 prints the stack on stderr.`);
}
