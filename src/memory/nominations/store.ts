// Stores the rules and corrections that were nominated from the user's own turns.
import type { Base } from '../../workspace/index.ts';
import { type ChatArchive, findBaseArchive, type StoredTurn } from '../archive/archive.ts';
import { findRuleCandidates, isRetraction } from './find-rules.ts';
import { affectsRule, isRuleInFact, isRuleReplaced } from './updates.ts';

export interface NominatedInstruction {
  /** For example `n12`. */
  readonly id: string;
  /** The user's words, verbatim and redacted, on one line. */
  readonly text: string;
  /** The time of the turn, in ISO 8601. */
  readonly date: string;
  readonly chat: string;
}

/** `pending` needs a person's approval before an agent gets it, and `saved` means that a fact states it. A replaced nomination keeps its status, and has a `successor`. */
export type NominationStatus = 'open' | 'pending' | 'saved' | 'dismissed';

const SELECT_NOMINATIONS = `SELECT 'n' || number AS id, text, time AS date, chat FROM nominations`;
const NEWEST_FIRST = 'ORDER BY time DESC, number DESC';
/** Bounds the work of a hook. Each new sentence is compared with this many earlier rules. */
const MAX_COMPARED_RULES = 300;
const MAX_RULES_PER_TURN = 12;
/** Bounds the search for sentences that the user copied from an answer. */
const MAX_COMPARED_TURNS = 50;
/** The user can type a shorter sentence independently of the assistant. */
const MIN_COPIED_LENGTH = 40;

const toNumber = (id: string) => Number(id.slice(1));

/** Lists the nominations that are not replaced, dismissed or saved as a fact, newest first. */
export function listNominatedInstructions(base: Base, { includesPending = false } = {}): NominatedInstruction[] {
  const sql = `${SELECT_NOMINATIONS} WHERE status IN ('open', ?) AND successor IS NULL ${NEWEST_FIRST}`;
  return findBaseArchive(base)?.database.all<NominatedInstruction>(sql, includesPending ? 'pending' : 'open') ?? [];
}

function isCopiedFromAnswer({ database }: ChatArchive, text: string, { seq }: StoredTurn): boolean {
  const sql = `SELECT 1 FROM turns WHERE seq BETWEEN ? AND ? AND speaker != 'user' AND instr(text, ?)`;
  return text.length >= MIN_COPIED_LENGTH && database.get(sql, seq - MAX_COMPARED_TURNS, seq, text) !== undefined;
}

function withdrawPreviousNominations(archive: ChatArchive, chat: string, { conversation, seq }: StoredTurn): void {
  const sql = 'SELECT turn FROM nominations WHERE chat = ? AND turn < ? ORDER BY turn DESC LIMIT 1';
  const { turn } = archive.database.get<{ turn: number }>(sql, chat, seq) ?? {};
  if (turn === undefined) return;
  const [laterPrompt] = archive.queryTurns(
    "name = ? AND speaker = 'user' AND seq > ? AND seq < ?",
    conversation,
    turn,
    seq,
  );
  if (!laterPrompt) withdrawNominations(archive, turn);
}

/** Makes `nomination` the successor of the `olderRules` (newest first) that it replaces. Returns the current rules. */
function replaceRules(
  { database }: ChatArchive,
  nomination: NominatedInstruction,
  olderRules: readonly NominatedInstruction[],
): NominatedInstruction[] {
  const rules = [nomination, ...olderRules];
  const listNewerTexts = (rule: NominatedInstruction) => rules.slice(0, rules.indexOf(rule)).map(({ text }) => text);
  const replacedRules = olderRules.filter(
    (rule) => affectsRule(nomination.text, rule.text) && isRuleReplaced(rule.text, listNewerTexts(rule)),
  );
  for (const { id } of replacedRules)
    database.run('UPDATE nominations SET successor = ? WHERE number = ?', toNumber(nomination.id), toNumber(id));
  return rules.filter((rule) => !replacedRules.includes(rule));
}

/** Finds the replacements among the current rules, some of which were stated on another machine. */
export function linkReplacedRules(archive: ChatArchive): void {
  const sql = `${SELECT_NOMINATIONS} WHERE status != 'dismissed' AND successor IS NULL ${NEWEST_FIRST} LIMIT ?`;
  let currentRules: NominatedInstruction[] = [];
  for (const rule of archive.database.all<NominatedInstruction>(sql, MAX_COMPARED_RULES).reverse())
    currentRules = replaceRules(archive, rule, currentRules);
}

/** Nominates the rules in the user's `turn`, and the statements that replace an earlier one. Returns them in order. */
export function nominateInstructions(
  archive: ChatArchive,
  chat: string,
  turn: StoredTurn,
  status: NominationStatus = 'open',
): NominatedInstruction[] {
  const { database } = archive;
  const date = turn.time ?? new Date().toISOString();
  if (isRetraction(turn.text)) withdrawPreviousNominations(archive, chat, turn);
  const candidates = findRuleCandidates(turn.text);
  if (candidates.length === 0) return [];
  let currentRules = database.all<NominatedInstruction>(
    `${SELECT_NOMINATIONS} WHERE status != 'dismissed' AND successor IS NULL AND time <= ? ${NEWEST_FIRST} LIMIT ?`,
    ...[date, MAX_COMPARED_RULES],
  );
  const nominations: NominatedInstruction[] = [];
  for (const { text, isRule } of candidates) {
    const isUpdate = currentRules.some((rule) => affectsRule(text, rule.text) && !isRuleInFact(rule.text, text));
    if (!(isRule || isUpdate) || nominations.length === MAX_RULES_PER_TURN || isCopiedFromAnswer(archive, text, turn))
      continue;
    if (
      database.get(
        `SELECT 1 FROM nominations WHERE status IN ('saved', 'dismissed') AND successor IS NULL AND text = ?`,
        text,
      )
    )
      continue;
    const insertSql = `INSERT INTO nominations (chat, turn, time, text, status) VALUES (?, ?, ?, ?, ?)`;
    const { lastId } = database.run(insertSql, chat, turn.seq, date, text, status);
    const nomination = { id: `n${lastId}`, text, date, chat };
    currentRules = replaceRules(archive, nomination, currentRules);
    nominations.push(nomination);
  }
  return nominations.filter((nomination) => currentRules.includes(nomination));
}

/** Deletes the nominations of the turn `seq`, which the user took back, and restores the rules that they replaced. */
export function withdrawNominations({ database }: ChatArchive, seq: number): void {
  const sql = 'DELETE FROM nominations WHERE turn = ? RETURNING number, successor';
  for (const { number, successor } of database.all<{ number: number; successor: number | null }>(sql, seq))
    database.run('UPDATE nominations SET successor = ? WHERE successor = ?', successor, number);
}

export function setNominationStatus(base: Base, ids: readonly string[], status: NominationStatus): void {
  const database = findBaseArchive(base)?.database;
  database?.transaction(() => {
    for (const id of ids) database.run('UPDATE nominations SET status = ? WHERE number = ?', status, toNumber(id));
  });
}

/** Marks the nominations that `facts` state, or name as their `source`, as saved. */
export function markSavedNominations(
  base: Base,
  facts: readonly { text: string; source?: string | undefined }[],
): void {
  const ids = listNominatedInstructions(base, { includesPending: true })
    .filter(({ id, text }) => facts.some((fact) => fact.source === id || isRuleInFact(text, fact.text)))
    .map(({ id }) => id);
  if (ids.length > 0) setNominationStatus(base, ids, 'saved');
}
