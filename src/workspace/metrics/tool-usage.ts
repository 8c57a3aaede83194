import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreErrorsAsync } from '../../platform/index.ts';
import type { Base } from '../base.ts';
import { isBrowsing } from '../caller.ts';
import type { OperationContext } from '../context.ts';
import { incrementCounters, sumCounters } from './counters.ts';

const METERED_TOOLS = ['explore', 'inspect', 'verify'] as const;
const MAX_COUNTED_FILES = 10_000;
const DAY_MS = 86_400_000;

export interface ToolUsage {
  readonly tool: (typeof METERED_TOOLS)[number];
  readonly calls: number;
  readonly returnedBytes: number;
  /** The sum of the `baselineBytes` passed to `recordReplySize`. */
  readonly behindBytes: number;
}

/**
 * Records the size of `reply`, with `baselineBytes`: the size of the files or the command output that it summarizes.
 */
export async function recordReplySize(
  base: Base,
  tool: (typeof METERED_TOOLS)[number],
  reply: string,
  baselineBytes: number,
) {
  const increments = {
    [`${tool}.calls`]: 1,
    [`${tool}.returned`]: Buffer.byteLength(reply),
    [`${tool}.behind`]: baselineBytes,
  };
  await ignoreErrorsAsync(() => incrementCounters(base, increments));
}

/** Adds `logPage` to the bytes that `verify` returned, since output that had to be fetched again was not saved. */
export async function recordRefetchedOutput(base: Base, logPage: string) {
  await ignoreErrorsAsync(() => incrementCounters(base, { 'verify.returned': Buffer.byteLength(logPage) }));
}

/** The file versions whose size is already in a baseline, for each agent and tool. */
const countedFiles = new Set<string>();

/** Records `reply` against the size of the files at `paths`. A file that the agent fetches again adds no saving. */
export async function recordCodeReplySize(
  { base, caller, writable }: OperationContext,
  tool: 'explore' | 'inspect',
  reply: string,
  paths: readonly string[],
) {
  if (!writable || isBrowsing(caller) || paths.length === 0) return;
  if (countedFiles.size > MAX_COUNTED_FILES) countedFiles.clear();
  let baselineBytes = 0;
  for (const path of paths) {
    const stats = statSync(join(base.root, path), { throwIfNoEntry: false });
    const key = [base.id, caller.agent, tool, path, stats?.mtimeMs].join('\0');
    if (!countedFiles.has(key)) baselineBytes += stats?.size ?? 0;
    countedFiles.add(key);
  }
  await recordReplySize(base, tool, reply, baselineBytes);
}

/** Returns the totals of each tool that was called in the last `dayCount` UTC days, or at any time by default. */
export function readToolUsage(base: Base, dayCount?: number): ToolUsage[] {
  const since = dayCount ? new Date(Date.now() - (dayCount - 1) * DAY_MS).toISOString().slice(0, 10) : '';
  const counters = sumCounters(base, since);
  return METERED_TOOLS.map((tool) => {
    const getCounter = (name: string) => counters.get(`${tool}.${name}`) ?? 0;
    return {
      tool,
      calls: getCounter('calls'),
      returnedBytes: getCounter('returned'),
      behindBytes: getCounter('behind'),
    };
  }).filter(({ calls }) => calls > 0);
}
