import { join } from 'node:path';
import { writeAtomic } from '../../platform/index.ts';
import { readVersionedJson } from '../../text/index.ts';
import type { KnownSecret } from '../secrets.ts';

const FORMAT_VERSION = 1;

/** The stored state of a hosted process. Only its supervisor writes it. */
export interface ProcessRecord {
  readonly name: string;
  /** With its secrets masked. */
  readonly command: string;
  readonly isMasked: boolean;
  /** Relative to the base. */
  readonly cwd: string;
  readonly ready?: string | undefined;
  readonly port?: number | undefined;
  readonly startedAt: number;
  /** The process group id, used only to list PIDs and ports. It is never signalled, since it may have been reused. */
  readonly group?: number | undefined;
  /** `exit` is null if the process was stopped. */
  readonly end?: { readonly at: number; readonly exit: number | null };
}

/** Sent to a supervisor on stdin, so that no secret is written to a file. */
export interface SupervisorRequest {
  readonly directory: string;
  readonly record: ProcessRecord;
  readonly command: string;
  readonly cwd: string;
  readonly secrets: readonly KnownSecret[];
}

export function getProcessFilePaths(directory: string, name: string) {
  const getPath = (extension: string) => join(directory, `${name}.${extension}`);
  return {
    record: getPath('json'),
    log: getPath('log'),
    olderLog: getPath('1.log'),
    lock: getPath('lock'),
    stop: getPath('stop'),
    environment: getPath('env.enc'),
  };
}

export function readProcessRecord(directory: string, name: string): ProcessRecord | undefined {
  return readVersionedJson<ProcessRecord & { version: number }>(
    getProcessFilePaths(directory, name).record,
    FORMAT_VERSION,
  );
}

export function saveProcessRecord(directory: string, record: ProcessRecord): void {
  writeAtomic(
    getProcessFilePaths(directory, record.name).record,
    JSON.stringify({ version: FORMAT_VERSION, ...record }),
    { mode: 0o600 },
  );
}
