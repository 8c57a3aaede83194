import { computeIdf, computeNormalizedBm25Tf } from '../../../text/index.ts';
import type { RecallCorpus } from '../corpus.ts';
import { computeDayDistance, type DayRange, parseDayRanges } from '../dates.ts';
import type { RecallQuery, RecallQueryTerm } from '../query.ts';
import { selectTopIndices, TermMatches } from '../term-matches.ts';
import { analyzeWord } from '../terms.ts';
import { type ChatSessions, getChatSessions } from './chat-sessions.ts';
import { TURN_FIELD, toSpeakerHash, toTitleHash } from './entry.ts';

const BM25_B = 0.6;
/** The weight of a speaker's name within turn text, where it is usually a greeting. */
const SPEAKER_NAME_WEIGHT = 0.1;
const MAX_CANDIDATES = 150;

/** The matches of one query over all turns of an archive, computed from the index only. */
export class TurnSearch {
  readonly chatSessions: ChatSessions;
  readonly terms: readonly RecallQueryTerm[];
  readonly matches: TermMatches;
  /** By turn: 1 if the query names its speaker, 2 if that is the first speaker that it names. */
  readonly speakerMatches: Uint8Array;
  /** By turn: the bitmask of the query terms in its conversation's title. */
  readonly titleMasks: Int32Array;
  /** By session: the BM25 score of the session as one document. */
  readonly sessionScores: Float32Array;
  readonly flags: Uint32Array;
  readonly lengths: Uint32Array;
  readonly periods: readonly DayRange[];
  /** By turn: its embedding similarity minus the mean, at least 0. Undefined without a model. */
  readonly centeredSimilarities: Float32Array | undefined;
  readonly corpus: RecallCorpus;
  readonly query: RecallQuery;
  private readonly similarities: Float32Array | undefined;

  constructor(corpus: RecallCorpus, query: RecallQuery, similarities?: Float32Array) {
    this.corpus = corpus;
    this.query = query;
    this.similarities = similarities;
    const meanSimilarity = similarities ? similarities.reduce((sum, value) => sum + value, 0) / similarities.length : 0;
    this.centeredSimilarities = similarities?.map((value) => Math.max(0, value - meanSimilarity));
    [this.flags, this.lengths] = [corpus.getColumn(TURN_FIELD.flags), corpus.lengths];
    this.chatSessions = getChatSessions(corpus);
    this.speakerMatches = new Uint8Array(corpus.size);
    this.titleMasks = new Int32Array(corpus.size);
    const speakerTerms = query.terms.filter(({ hash }) => corpus.getDocumentFrequency(toSpeakerHash(hash)) > 0);
    speakerTerms.toReversed().forEach(({ hash }, index) => {
      corpus.forEachPosting(
        toSpeakerHash(hash),
        (turn) => (this.speakerMatches[turn] = index === speakerTerms.length - 1 ? 2 : 1),
      );
    });
    this.terms = query.terms.map((term) =>
      speakerTerms.includes(term) ? { ...term, weight: term.weight * SPEAKER_NAME_WEIGHT } : term,
    );
    this.terms.forEach(({ hash }, termIndex) => {
      corpus.forEachPosting(
        toTitleHash(hash),
        (turn) => (this.titleMasks[turn] = (this.titleMasks[turn] ?? 0) | (1 << termIndex)),
      );
    });
    this.matches = new TermMatches(corpus, this.terms, BM25_B);
    this.sessionScores = this.scoreSessions();
    this.periods = parseDayRanges(query.text, query.today, this.chatSessions.years);
  }

  private scoreSessions(): Float32Array {
    const { sessionByTurn, lengthRatios } = this.chatSessions;
    const scores = new Float32Array(lengthRatios.length);
    for (const { hash, prefixHash, weight } of this.terms) {
      const counts = new Uint32Array(lengthRatios.length);
      const matchingSessions: number[] = [];
      this.corpus.forEachPosting(prefixHash || hash, (turn) => {
        const session = sessionByTurn[turn] ?? 0;
        if (!counts[session]) matchingSessions.push(session);
        counts[session] = (counts[session] ?? 0) + 1;
      });
      const termWeight = Math.sqrt(weight * computeIdf(matchingSessions.length, lengthRatios.length + 1));
      for (const session of matchingSessions) {
        scores[session] =
          (scores[session] ?? 0) +
          termWeight * computeNormalizedBm25Tf(counts[session] ?? 0, lengthRatios[session] ?? 1, BM25_B);
      }
    }
    return scores;
  }

  /**
   * Returns 1 for a turn dated within `periods`, decaying with the distance in days, since events are often reported
   * later.
   */
  scoreDateProximity(turn: number): number {
    const day = this.corpus.getColumn(TURN_FIELD.day)[turn];
    return day ? 1 / (1 + (computeDayDistance(day, day, this.periods) / 4) ** 2) : 0;
  }

  /**
   * Returns the highest query coverage among `turns`, counting speaker, date and adjacent turns, and the highest score.
   */
  computeBestMatch(turns: readonly number[]): { coverage: number; topScore: number } {
    const { matches, titleMasks } = this;
    const mergeAdjacentMasks = (masks: Int32Array, turn: number) =>
      (masks[turn - 1] ?? 0) | (masks[turn] ?? 0) | (masks[turn + 1] ?? 0);
    let [coverage, topScore] = [0, 0];
    for (const turn of turns) {
      const contextBonus = (this.speakerMatches[turn] ? 0.2 : 0) + 0.3 * this.scoreDateProximity(turn);
      const termCoverage = matches.computeCoverage(
        mergeAdjacentMasks(matches.exactMasks, turn) | (titleMasks[turn] ?? 0),
        mergeAdjacentMasks(matches.prefixMasks, turn),
      );
      const turnCoverage = Math.min(1, termCoverage + contextBonus);
      const semanticScore = matches.scoreSimilarity(this.similarities?.[turn]);
      coverage = Math.max(coverage, semanticScore ? 1 : turnCoverage);
      topScore = Math.max(
        topScore,
        semanticScore +
          Math.max(matches.scores[turn] ?? 0, 0.1 * turnCoverage * matches.totalWeight) * (0.5 + 0.5 * turnCoverage),
      );
    }
    return { coverage, topScore };
  }

  /** The first stage: selects the turns that match, are near a match, or are dated within `periods`. */
  selectCandidates(): number[] {
    const { scores, totalWeight } = this.matches;
    const { sessionByTurn, starts } = this.chatSessions;
    const firstStageScores = new Float32Array(scores.length);
    for (let session = 0; session < starts.length - 1; session++) {
      const [start = 0, end = 0] = [starts[session], starts[session + 1]];
      const dateProximity = this.periods.length > 0 ? this.scoreDateProximity(start) : 0;
      const sessionScore =
        0.15 * (this.sessionScores[session] ?? 0) + (dateProximity > 0.1 ? 0.15 * dateProximity * totalWeight : 0);
      if (sessionScore === 0 && !this.titleMasks[start]) continue;
      const titleScore = 0.1 * totalWeight * this.matches.computeWeightFraction(this.titleMasks[start] ?? 0);
      const getScoreInSession = (turn: number) => (sessionByTurn[turn] === session ? (scores[turn] ?? 0) : 0);
      for (let turn = start; turn < end; turn++) {
        const neighborScore = Math.max(
          0.6 * getScoreInSession(turn - 1),
          0.4 * getScoreInSession(turn + 1),
          0.4 * getScoreInSession(turn - 2),
          0.3 * getScoreInSession(turn + 2),
        );
        firstStageScores[turn] =
          ((scores[turn] ?? 0) + neighborScore + sessionScore + titleScore) * (this.speakerMatches[turn] ? 2 : 1);
      }
    }
    const lexicalCandidates = selectTopIndices(firstStageScores, MAX_CANDIDATES);
    const semanticScores = this.centeredSimilarities?.map(
      (similarity, turn) => similarity * (this.speakerMatches[turn] ? 1.5 : 1),
    );
    return semanticScores
      ? [...new Set([...lexicalCandidates, ...selectTopIndices(semanticScores, MAX_CANDIDATES / 2)])]
      : lexicalCandidates;
  }
}

/**
 * Replaces speaker names in `query` with "you" or "your". Otherwise its embedding matches turns that greet the speaker.
 */
export function replaceSpeakerNames(query: string, corpus: RecallCorpus): string {
  const isSpeaker = (word: string) =>
    analyzeWord(word).some(({ hash }) => corpus.getDocumentFrequency(toSpeakerHash(hash)) > 0);
  return query.replace(/(\p{L}+)(['’]s\b)?/gu, (match, word, possessive) =>
    isSpeaker(word) ? (possessive ? 'your' : 'you') : match,
  );
}
