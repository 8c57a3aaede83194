// Records which code each agent has received, so that a later reply in the same chat can omit it. It stores only hashes.
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256, ensurePrivateDirectory, logDebugError } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import {
  type Base,
  type Caller,
  getModifiedTimeMs,
  listVisiblePaths,
  type OperationContext,
  pruneOldestFiles,
  readStateJson,
  writeStateJson,
} from '../workspace/index.ts';
import { hasSummaryAfter, type TranscriptPosition } from './transcript-summary.ts';

interface SentCode {
  readonly file: { readonly path: string };
  readonly text: string;
}

/** An editor without hooks reports no compaction, so a record expires. */
const RECORD_LIFETIME_MS = 20 * 60_000;
const MAX_RECORDED_AGENTS = 50;

/** The suffix is the format's version. A file has one line for each reply: its time in epoch milliseconds, then hashes. */
const getSentCodeDirectory = (base: Base) => join(base.stateDir, 'sent-code-1');
const getRecordPath = ({ base, caller }: OperationContext) =>
  join(getSentCodeDirectory(base), computeSha256(caller.agent).slice(0, 16));
const hashCode = ({ file, text }: SentCode) => computeSha256(`${file.path}\0${text}`).slice(0, 16);

/** CLI callers share one identity, and the hooks of another base don't run for this chat. */
const isChat = ({ caller, writable }: OperationContext) => writable && (caller.via === 'mcp' || caller.via === 'hook');

/** Deletes the records if a transcript that `resetSentCodeOnCompaction` watches has been compacted. */
function applyCompactions(base: Base): void {
  const positions = listVisiblePaths(getSentCodeDirectory(base)).flatMap((path) =>
    path.endsWith('.json') ? (readStateJson<TranscriptPosition>(path) ?? []) : [],
  );
  if (positions.some(hasSummaryAfter)) resetSentCode(base);
}

function readUnexpiredRecords(context: OperationContext): string {
  applyCompactions(context.base);
  const lines = readText(getRecordPath(context))?.split('\n') ?? [];
  return lines.filter((line) => Date.now() - Number.parseInt(line, 10) < RECORD_LIFETIME_MS).join('\n');
}

/** Returns those of `blocks` that the caller has received in this chat, with the same text. */
export function findSentCode<Block extends SentCode>(context: OperationContext, blocks: readonly Block[]): Block[] {
  const records = isChat(context) ? readUnexpiredRecords(context) : '';
  return records ? blocks.filter((block) => records.includes(hashCode(block))) : [];
}

export function recordSentCode(context: OperationContext, blocks: readonly SentCode[]): void {
  if (!isChat(context) || blocks.length === 0 || context.signal.aborted) return;
  const [path, line] = [getRecordPath(context), `${Date.now()} ${blocks.map(hashCode).join(' ')}\n`];
  try {
    if (Date.now() - getModifiedTimeMs(path) < RECORD_LIFETIME_MS) appendFileSync(path, line);
    else {
      ensurePrivateDirectory(getSentCodeDirectory(context.base));
      writeFileSync(path, line);
      pruneOldestFiles(getSentCodeDirectory(context.base), MAX_RECORDED_AGENTS);
    }
  } catch (error) {
    // A hook may delete the directory at any time. Without a record, the code is only sent again.
    logDebugError(error);
  }
}

/** Deletes the records of every agent in `base`, because a hook and an MCP server share no session id. */
export function resetSentCode(base: Base): void {
  rmSync(getSentCodeDirectory(base), { recursive: true, force: true, maxRetries: 2 });
}

/** Makes the next lookup delete the records if the caller's transcript then has a summary after `position`. */
export function resetSentCodeOnCompaction(base: Base, { agent }: Caller, position: TranscriptPosition): void {
  applyCompactions(base);
  writeStateJson(join(getSentCodeDirectory(base), `${computeSha256(agent).slice(0, 16)}.json`), position);
}
