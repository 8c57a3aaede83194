import {
  CAPTURE_IMPORT_ID,
  type ChatArchive,
  formatTurnCitation,
  hashNormalizedText,
  listExistingArchives,
  type MemoryService,
  openMemoryService,
  refreshDerivedState,
  resolveMemoryType,
  type StoredTurn,
  toSingleLine,
} from '../../memory/index.ts';
import { CtxosError, computeSha256 } from '../../platform/index.ts';
import { TokenBudget } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { formatChatSource } from '../importers/importer.ts';
import { captureLedger, type ImportRecord, importLedger } from '../ledger.ts';
import { convertNoteToMemory } from './memory-conversion.ts';

const PAGE_SIZE = 200;
const MAX_TURN_CHARACTERS = 600;
/** An assistant's turn is only context. It gets the full limit before a short reply, which depends on it. */
const MAX_CONTEXT_CHARACTERS = 240;
const MAX_SHORT_REPLY_CHARACTERS = 80;
const EMPTY_REPLY = /^(thanks?( you)?|thx|hi|hello|go on|continue)[.!]*$/i;
const ASSISTANT_SPEAKER = /^(assistant|model|ai|bot)$/i;
// The neutral format allows any speaker name, so every other name is treated as a person.
const NON_HUMAN_SPEAKER = /^(assistant|subagent|model|ai|bot|system|tool|attachment|document)$/i;

export interface DistilRequest {
  readonly facts: readonly { text: string; type: string; cites: readonly string[] }[];
  readonly done?: string | undefined;
  readonly scope: 'base' | 'personal';
  readonly budget: number;
}

export interface DistilResult {
  /** The ids of the memories that were proposed from `facts`. */
  readonly proposed: string[];
  /** The next batch, one line for each turn. */
  readonly turns: string[];
  /** The cursor to pass as `done` in the next call. Absent if no turns are left. */
  readonly done?: string;
}

async function saveProposals(
  memoryService: MemoryService,
  archive: ChatArchive,
  facts: DistilRequest['facts'],
): Promise<string[]> {
  const memories = facts.map(({ text, type, cites }) => {
    const sources = cites.map((citation) => {
      const turn = archive.getTurn(citation.replace(/^\[|\]$/g, ''));
      if (!turn)
        throw new CtxosError(
          'not_found',
          `There is no turn ${toSingleLine(citation, 80)}, so nothing was proposed. Use the citations from the batch.`,
        );
      return { resource: formatChatSource(turn) };
    });
    const note = {
      kind: 'note',
      type: resolveMemoryType(memoryService.policy, type),
      text,
      source: '',
      isProposal: true,
    } as const;
    return { ...convertNoteToMemory(note, archive.scope), sources };
  });
  return (await memoryService.put(memories)).written.map(({ id }) => id);
}

/** The turns of one import, or the captured turns. */
type TurnSource = Pick<ImportRecord, 'id' | 'distilledTo'> & Partial<Pick<ImportRecord, 'offRecord'>>;

function* iterateTurns(archive: ChatArchive, record: TurnSource): Generator<StoredTurn> {
  let turns = archive.listTurnsAfter(record.distilledTo ?? 0, PAGE_SIZE, record.id);
  for (let last = turns.at(-1); last; last = turns.at(-1)) {
    yield* turns;
    turns = archive.listTurnsAfter(last.seq, PAGE_SIZE, record.id);
  }
}

/** A long turn keeps its start and its end, where a question or a recommendation usually is. */
function formatTurnLine(turn: StoredTurn, maxCharacters: number): string {
  const text = toSingleLine(turn.text, Number.POSITIVE_INFINITY);
  const half = maxCharacters / 2;
  const excerpt = text.length > maxCharacters ? `${text.slice(0, half)} … ${text.slice(-half)}`.toWellFormed() : text;
  return `[${toSingleLine(`${formatTurnCitation(turn)}] ${turn.speaker}`, 200)}: ${excerpt}`;
}

/** Yields each turn of a person, with the assistant's turn that it replies to, and each chat's last answer. */
function* iterateExchanges(archive: ChatArchive, record: TurnSource): Generator<{ lines: string[]; seq: number }> {
  const offRecord = new Set(record.offRecord);
  let answer: StoredTurn | undefined;
  for (const turn of iterateTurns(archive, record)) {
    if (answer && answer.conversation !== turn.conversation) {
      yield { lines: [formatTurnLine(answer, MAX_CONTEXT_CHARACTERS)], seq: answer.seq };
      answer = undefined;
    }
    if (offRecord.has(computeSha256(turn.conversation))) continue;
    if (ASSISTANT_SPEAKER.test(turn.speaker)) answer = turn;
    if (NON_HUMAN_SPEAKER.test(turn.speaker) || EMPTY_REPLY.test(turn.text)) continue;
    const contextLimit = turn.text.length <= MAX_SHORT_REPLY_CHARACTERS ? MAX_TURN_CHARACTERS : MAX_CONTEXT_CHARACTERS;
    const contextLines = answer ? [formatTurnLine(answer, contextLimit)] : [];
    yield { lines: [...contextLines, formatTurnLine(turn, MAX_TURN_CHARACTERS)], seq: turn.seq };
    answer = undefined;
  }
  if (answer) yield { lines: [formatTurnLine(answer, MAX_CONTEXT_CHARACTERS)], seq: answer.seq };
}

function readNextBatch(archive: ChatArchive, record: TurnSource, maxTokens: number) {
  const budget = new TokenBudget(maxTokens);
  const lines: string[] = [];
  let lastSequence = record.distilledTo ?? 0;
  for (const exchange of iterateExchanges(archive, record)) {
    if (!budget.take(exchange.lines.join('\n'), 60) && lines.length > 0) break;
    lines.push(...exchange.lines);
    lastSequence = exchange.seq;
  }
  return { lines, lastSequence };
}

/** Saves `facts` from the previous batch as proposals, and returns the next batch of turns. */
export async function distilChats(
  { facts, done, scope, budget }: DistilRequest,
  context: OperationContext,
): Promise<DistilResult> {
  const { base } = context;
  const memoryService = await openMemoryService(context);
  if (!memoryService.isAllowed('read', { type: 'domain', scope, sensitivity: 'sensitive' })) {
    throw new CtxosError('policy_denied', 'The memory policy denies this client access to raw chats. See policy.show.');
  }
  const archives = listExistingArchives(base);
  const archive = archives.find((candidate) => candidate.scope === scope);
  if (!archive) {
    const hint = archives[0] ? `Pass scope "${archives[0].scope}".` : 'Ask the user to run `ctxos import PATH`.';
    throw new CtxosError('not_found', `No chats have been imported in ${scope} scope. ${hint}`);
  }
  const records = importLedger.list(base).filter((record) => record.scope === scope);
  const [captureRecord = { id: CAPTURE_IMPORT_ID, at: new Date().toISOString(), path: '', scope }] =
    captureLedger.list(base);
  const sources: TurnSource[] = scope === 'base' ? [...records, captureRecord] : records;
  const [id, seq] = done?.split(':') ?? [];
  const completedRecord = records.find((record) => record.id === id);
  const completedSource = sources.find((source) => source.id === id);
  if (done && (!completedSource || !/^\d+$/.test(seq ?? '')))
    throw new CtxosError('bad_input', 'Invalid `done`. Pass the value that the last batch returned.');

  const proposedIds = await saveProposals(memoryService, archive, facts);
  if (completedSource) completedSource.distilledTo = Number(seq);
  if (completedSource === captureRecord) captureLedger.save(base, captureRecord);
  if (completedRecord) {
    for (const memory of proposedIds.flatMap((candidate) => memoryService.get(candidate) ?? []))
      completedRecord.memories[memory.id] = hashNormalizedText(memory.text);
    importLedger.save(base, completedRecord);
  }
  await refreshDerivedState(context, memoryService);
  for (const record of sources) {
    const { lines, lastSequence } = readNextBatch(archive, record, budget);
    if (lines.length > 0) return { proposed: proposedIds, turns: lines, done: `${record.id}:${lastSequence}` };
  }
  return { proposed: proposedIds, turns: [] };
}
