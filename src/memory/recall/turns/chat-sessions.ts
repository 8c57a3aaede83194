import { memoizeWeak } from '../../../platform/index.ts';
import type { RecallCorpus } from '../corpus.ts';
import { getEpochDayYear } from '../dates.ts';
import { TURN_FIELD } from './entry.ts';

const SESSION_GAP_MINUTES = 120;

/** A session is a run of turns in one conversation with no gap longer than `SESSION_GAP_MINUTES`. */
export interface ChatSessions {
  /** By turn: its session index. */
  readonly sessionByTurn: Uint32Array;
  /** By session: its first turn. A final element holds the total turn count. */
  readonly starts: readonly number[];
  /** By session: its length divided by the average session length. */
  readonly lengthRatios: readonly number[];
  /** The distinct years in which sessions start. */
  readonly years: readonly number[];
}

function splitChatSessions(corpus: RecallCorpus): ChatSessions {
  const [conversations, minutes] = [corpus.getColumn(TURN_FIELD.conversation), corpus.getColumn(TURN_FIELD.minute)];
  const [days, lengths] = [corpus.getColumn(TURN_FIELD.day), corpus.lengths];
  const sessionByTurn = new Uint32Array(corpus.size);
  const starts: number[] = [];
  const sessionLengths: number[] = [];
  for (let turn = 0, lastMinute = 0; turn < corpus.size; turn++) {
    const minute = minutes[turn] || lastMinute;
    if (conversations[turn] !== conversations[turn - 1] || Math.abs(minute - lastMinute) > SESSION_GAP_MINUTES)
      starts.push(turn);
    const session = starts.length - 1;
    sessionByTurn[turn] = session;
    sessionLengths[session] = (sessionLengths[session] ?? 0) + (lengths[turn] ?? 0);
    lastMinute = minute;
  }
  const averageLength = (corpus.averageLength * corpus.size) / starts.length;
  const years = new Set([...new Set(starts.map((turn) => days[turn] ?? 0))].filter(Boolean).map(getEpochDayYear));
  return {
    sessionByTurn,
    starts: [...starts, corpus.size],
    lengthRatios: sessionLengths.map((sessionLength) => sessionLength / averageLength),
    years: [...years],
  };
}

export const getChatSessions = memoizeWeak(splitChatSessions);
