import { computeDayDistance } from '../dates.ts';
import { FIRST_PERSON_SHIFT, SECOND_PERSON_SHIFT, TURN_FIELD, TURN_FLAG } from './entry.ts';
import type { TurnFeatures } from './network.ts';
import type { TurnSearch } from './search.ts';

const toIndicator = (condition: unknown) => (condition ? 1 : 0);
const computeCappedLog = (count: number, cap: number) => Math.log(1 + Math.min(count, cap));

/** Accesses a turn and its neighbours by offset. An offset outside the turn's session reads as 0. */
class TurnWindow {
  readonly session: number;
  readonly search: TurnSearch;
  readonly turn: number;

  constructor(search: TurnSearch, turn: number) {
    this.search = search;
    this.turn = turn;
    this.session = search.chatSessions.sessionByTurn[turn] ?? 0;
  }

  getValue(values: ArrayLike<number>, offset = 0): number {
    return this.search.chatSessions.sessionByTurn[this.turn + offset] === this.session
      ? (values[this.turn + offset] ?? 0)
      : 0;
  }

  getFlag(flagBit: number, offset = 0): number {
    return toIndicator(this.getValue(this.search.flags, offset) & flagBit);
  }

  /** Near 1 for a short turn, whose meaning depends on its neighbours; near 0 for a long one. */
  computeBrevity(offset = 0): number {
    return 1 / (1 + (this.getValue(this.search.lengths, offset) / 60) ** 2);
  }

  /** Returns the bitmask of the query terms in the turns at offsets `from` to `to`, inclusive. */
  getTermMask(from: number, to: number, includeModelTurns = true): number {
    const { exactMasks, prefixMasks } = this.search.matches;
    let termMask = 0;
    for (let offset = from; offset <= to; offset++) {
      if (includeModelTurns || !this.getFlag(TURN_FLAG.byModel, offset))
        termMask |= this.getValue(exactMasks, offset) | this.getValue(prefixMasks, offset);
    }
    return termMask;
  }

  /** Adds the features `<name>*` to `features`: `values` at the turn and its neighbours, divided by `maxValue`. */
  addWindowFeatures(name: string, values: ArrayLike<number>, maxValue: number, features: TurnFeatures): void {
    const getNormalizedValue = (offset: number) => this.getValue(values, offset) / maxValue;
    let [sum, peak] = [0, 0];
    for (let offset = 1; offset <= 6; offset++) {
      sum += getNormalizedValue(offset) + getNormalizedValue(-offset);
      if (offset <= 4) peak = Math.max(peak, getNormalizedValue(offset), getNormalizedValue(-offset));
    }
    const previousValue = getNormalizedValue(-1) * this.computeBrevity(-1);
    features[name] = getNormalizedValue(0);
    features[`${name}Sqrt`] = Math.sqrt(getNormalizedValue(0));
    features[`${name}Previous`] = previousValue;
    features[`${name}PreviousQuestion`] = previousValue * this.getFlag(TURN_FLAG.hasQuestion, -1);
    features[`${name}PreviousPrompt`] = getNormalizedValue(-1) * this.getFlag(TURN_FLAG.byModel);
    features[`${name}Next`] = getNormalizedValue(1) * this.computeBrevity(1);
    features[`${name}NextLongReply`] = getNormalizedValue(1) * (1 - this.computeBrevity(1));
    features[`${name}SecondPrevious`] = getNormalizedValue(-2) * this.computeBrevity(-2);
    features[`${name}SecondNext`] = getNormalizedValue(2) * this.computeBrevity(2);
    features[`${name}WindowMean`] = sum / 12;
    features[`${name}WindowMax`] = peak;
  }
}

/** Returns a 0 or 1 indicator for each type of answer that the query may expect. */
function classifyAnswerType(text: string) {
  return {
    time: toIndicator(
      /\b(when|how long|(what|which) (date|day|month|year|time)|how many (days|weeks|months|years))\b/i.test(text),
    ),
    amount: toIndicator(/\bhow (many|much|long|old|often)\b/i.test(text)),
    name: toIndicator(/\b(where|who|which|name|names)\b/i.test(text)),
    modelReply: toIndicator(
      /\b(did|have) you\b|\byou (said|told|gave|wrote|\w+ed)\b|\b(summar|overview|recap)/i.test(text),
    ),
  };
}

/** Computes the features of each candidate turn from the index, without loading its text. */
export function extractTurnFeatures(search: TurnSearch, candidates: readonly number[]): TurnFeatures[] {
  const { corpus, matches, chatSessions, sessionScores, periods, centeredSimilarities: similarities } = search;
  const [mentionedFromDays, mentionedToDays] = [
    corpus.getColumn(TURN_FIELD.mentionedFromDay),
    corpus.getColumn(TURN_FIELD.mentionedToDay),
  ];
  const newTermCounts = corpus.getColumn(TURN_FIELD.newTermCount);
  const findMaxScore = (getScore: (turn: number) => number | undefined) =>
    Math.max(1e-6, ...candidates.map((turn) => getScore(turn) ?? 0));
  const maxLexicalScore = findMaxScore((turn) => matches.scores[turn]);
  const maxSessionScore = findMaxScore((turn) => sessionScores[chatSessions.sessionByTurn[turn] ?? 0]);
  const maxSimilarity = findMaxScore((turn) => similarities?.[turn]);
  const answerType = classifyAnswerType(search.query.text);

  return candidates.map((turn) => {
    const window = new TurnWindow(search, turn);
    const [start = 0, end = 0] = [chatSessions.starts[window.session], chatSessions.starts[window.session + 1]];
    const sessionScore = (sessionScores[window.session] ?? 0) / maxSessionScore;
    const [flags, length] = [window.getValue(search.flags), window.getValue(search.lengths)];
    const computeWindowCoverage = (radius: number) =>
      matches.computeWeightFraction(window.getTermMask(-radius, radius)) * window.computeBrevity();
    const byModel = window.getFlag(TURN_FLAG.byModel);
    const features: TurnFeatures = {
      coverage: matches.computeWeightFraction(window.getValue(matches.exactMasks)),
      prefixCoverage: matches.computeWeightFraction(window.getValue(matches.prefixMasks)),
      firstMentionCoverage: matches.computeWeightFraction(
        window.getTermMask(0, 0) & ~window.getTermMask(-Math.min(turn - start, 30), -1, false),
      ),
      coverageWithin1: computeWindowCoverage(1),
      coverageWithin2: computeWindowCoverage(2),
      coverageWithin5: computeWindowCoverage(5),
      sessionScore,
      shortSessionScore: sessionScore / (1 + (end - start) / 30),
      sessionStartProximity: 1 / (1 + (turn - start) / 3),
      speakerMatch: toIndicator(search.speakerMatches[turn]),
      firstSpeakerMatch: toIndicator(search.speakerMatches[turn] === 2),
      dateProximity: search.scoreDateProximity(turn),
      mentionsQueryDate: toIndicator(
        window.getValue(mentionedFromDays) &&
          computeDayDistance(window.getValue(mentionedFromDays), window.getValue(mentionedToDays), periods) <= 1,
      ),
      unrequestedModelTurn: byModel * (1 - answerType.modelReply),
      requestedModelTurn: byModel * answerType.modelReply,
      logLength: computeCappedLog(length, 40),
      logExcessLength: Math.log(Math.max(length, 40) / 40),
      logNewTermCount: computeCappedLog(window.getValue(newTermCounts), 12),
      logFirstPersonCount: computeCappedLog((flags >> FIRST_PERSON_SHIFT) & 15, 4),
      logSecondPersonCount: computeCappedLog((flags >> SECOND_PERSON_SHIFT) & 15, 4),
      hasPastTense: window.getFlag(TURN_FLAG.hasPastTense),
      isUserDirective: window.getFlag(TURN_FLAG.hasDirective) * window.computeBrevity() * (1 - byModel),
      hasQuestion: window.getFlag(TURN_FLAG.hasQuestion),
      endsWithQuestion: window.getFlag(TURN_FLAG.endsWithQuestion),
      followsQuestion: window.getFlag(TURN_FLAG.hasQuestion, -1),
      hasTimeExpression: window.getFlag(TURN_FLAG.hasTimeExpression),
      answersTimeQuery: window.getFlag(TURN_FLAG.hasTimeExpression) * answerType.time,
      hasQuantity: window.getFlag(TURN_FLAG.hasQuantity),
      answersQuantityQuery: window.getFlag(TURN_FLAG.hasQuantity) * answerType.amount,
      hasProperNoun: window.getFlag(TURN_FLAG.hasProperNoun),
      answersNameQuery: window.getFlag(TURN_FLAG.hasProperNoun) * answerType.name,
    };
    window.addWindowFeatures('bm25', matches.scores, maxLexicalScore, features);
    if (similarities) window.addWindowFeatures('similarity', similarities, maxSimilarity, features);
    return features;
  });
}
