import { iterateWords } from '../../../text/index.ts';
import type { StoredTurn } from '../../archive/archive.ts';
import { parseIsoEpochDay, parseRelativeRange } from '../dates.ts';
import type { IndexEntry } from '../segment.ts';
import { analyzeWord, countRecallTerms, hashFnv1a } from '../terms.ts';

/** Indexes into a turn's `IndexEntry.fields`. Days and minutes count from 1970-01-01; 0 means unknown. */
export const TURN_FIELD = {
  length: 0,
  text: 1,
  seq: 2,
  conversation: 3,
  minute: 4,
  day: 5,
  mentionedFromDay: 6,
  mentionedToDay: 7,
  flags: 8,
  newTermCount: 9,
};

/** Bits of the `flags` field. */
export const TURN_FLAG = {
  byModel: 1,
  hasQuestion: 2,
  endsWithQuestion: 4,
  hasTimeExpression: 8,
  hasQuantity: 16,
  hasProperNoun: 32,
  hasPastTense: 64,
  hasDirective: 128,
};
/** Bit offsets in `flags` of two 4-bit counts: first-person and second-person pronouns. */
export const FIRST_PERSON_SHIFT = 8;
export const SECOND_PERSON_SHIFT = 12;

const MODEL_SPEAKER_PATTERN = /^(assistant|ai|bot|model|agent|chatgpt|gpt.*|claude|gemini|codex|copilot|system|tool)$/i;
const GENERIC_SPEAKER_PATTERN = /^(user|human|me|unknown)$/i;
const TIME_EXPRESSION_PATTERN =
  /\b(yesterday|today|tonight|tomorrow|ago|recently|(last|next|this|past) (night|week|weekend|month|year|summer|winter|spring|fall|autumn)|(mon|tues|wednes|thurs|fri|satur|sun)day|(jan|febr)uary|march|april|june|july|august|(septem|octo|novem|decem)ber|(19|20)\d\d)\b/i;
const DIRECTIVE_PATTERN =
  /(?:^|[.!?] |please )(?:always|never|from now on|don['’]t ever)\b|\bI(?:['’]d)? (?:prefer|rather)\b/i;
const QUANTITY_PATTERN = /\d|\b(two|three|four|five|six|seven|eight|nine|ten|twice|dozen|hundred|thousand)\b/i;

/** Speaker names and conversation titles are indexed under different hashes than the turn text. */
export const toSpeakerHash = (hash: number) => (hash ^ 0x5bd1e995) >>> 0;
export const toTitleHash = (hash: number) => (hash ^ 0x1b873593) >>> 0;

function computeTurnFlags({ speaker, text }: StoredTurn): number {
  const countMatches = (pattern: RegExp) => Math.min(15, text.match(pattern)?.length ?? 0);
  return (
    (MODEL_SPEAKER_PATTERN.test(speaker) ? TURN_FLAG.byModel : 0) |
    (/[?？]/.test(text) ? TURN_FLAG.hasQuestion : 0) |
    (/[?？]\W*$/.test(text.slice(-8)) ? TURN_FLAG.endsWithQuestion : 0) |
    (TIME_EXPRESSION_PATTERN.test(text) ? TURN_FLAG.hasTimeExpression : 0) |
    (QUANTITY_PATTERN.test(text) ? TURN_FLAG.hasQuantity : 0) |
    (/[a-z] ["“]?[A-Z][a-z]/.test(text) ? TURN_FLAG.hasProperNoun : 0) |
    (/\b(?:I|[Ww]e)(?:['’]ve| have| just| also| recently| finally)* (?:\w+ed|went|got|took|made|had|was|were|been|saw|did)\b/.test(
      text,
    )
      ? TURN_FLAG.hasPastTense
      : 0) |
    (DIRECTIVE_PATTERN.test(text) ? TURN_FLAG.hasDirective : 0) |
    (countMatches(/\b(i|my|me|we|our)\b/gi) << FIRST_PERSON_SHIFT) |
    (countMatches(/\b(you|your)\b/gi) << SECOND_PERSON_SHIFT)
  );
}

function toIndexEntry(turn: StoredTurn, seenTerms: Set<number>): IndexEntry {
  const previousTermCount = seenTerms.size;
  const { counts, length } = countRecallTerms(turn.text, seenTerms);
  const addFieldTerms = (text: string, toFieldHash: (hash: number) => number) => {
    for (const [word] of iterateWords(text)) for (const { hash } of analyzeWord(word)) counts.set(toFieldHash(hash), 1);
  };
  if (!MODEL_SPEAKER_PATTERN.test(turn.speaker) && !GENERIC_SPEAKER_PATTERN.test(turn.speaker))
    addFieldTerms(turn.speaker, toSpeakerHash);
  addFieldTerms(turn.title ?? '', toTitleHash);
  const day = parseIsoEpochDay(turn.time);
  const mentionedRange = day === undefined ? undefined : parseRelativeRange(turn.text, day);
  const minute = day === undefined ? 0 : Date.parse(turn.time ?? '') / 60_000 || 0;
  const [from, to] = [Math.max(0, mentionedRange?.from ?? 0), Math.max(0, mentionedRange?.to ?? 0)];
  return {
    counts,
    fields: [
      length,
      hashFnv1a(turn.text),
      turn.seq,
      hashFnv1a(turn.conversation),
      minute,
      day ?? 0,
      from,
      to,
      computeTurnFlags(turn),
      seenTerms.size - previousTermCount,
    ],
  };
}

/**
 * Yields an entry for each turn. `newTermCount` counts the terms that no earlier turn of its conversation in `turns`
 * used.
 */
export function* generateTurnEntries(turns: Iterable<StoredTurn>): Generator<IndexEntry> {
  let [conversation, seenTerms] = ['', new Set<number>()];
  for (const turn of turns) {
    if (turn.conversation !== conversation) [conversation, seenTerms] = [turn.conversation, new Set()];
    yield toIndexEntry(turn, seenTerms);
  }
}
