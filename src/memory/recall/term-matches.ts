import { computeNormalizedBm25Tf } from '../../text/index.ts';
import type { RecallCorpus } from './corpus.ts';
import type { RecallQueryTerm } from './query.ts';

/** For a long query, matching the weight of this many of its rarest terms counts as full coverage. */
const MAX_REQUIRED_TERMS = 5;
/** The term count that a prefix-only match contributes. */
const PREFIX_MATCH_WEIGHT = 0.4;

/** Minimum embedding similarity (0 to 1) that adds to the score. */
const MIN_SIMILARITY = 0.28;

/** The BM25 scores and matched-term bitmasks of every entry in a corpus. */
export class TermMatches {
  /** BM25, by entry. */
  readonly scores: Float32Array;
  /** By entry: bit N is set if the entry contains `terms[N]`. */
  readonly exactMasks: Int32Array;
  /** By entry: bit N is set if the entry has only a prefix match for `terms[N]`. */
  readonly prefixMasks: Int32Array;
  readonly totalWeight: number;
  private readonly coverageScale: number;
  readonly terms: readonly RecallQueryTerm[];

  constructor(corpus: RecallCorpus, terms: readonly RecallQueryTerm[], lengthNormalization: number) {
    this.terms = terms;
    const { size, lengths, averageLength } = corpus;
    const [scores, exactMasks, prefixMasks] = [new Float32Array(size), new Int32Array(size), new Int32Array(size)];
    terms.forEach(({ hash, prefixHash, weight }, termIndex) => {
      const bit = 1 << termIndex;
      const addTermScore = (entry: number, count: number) => {
        const lengthRatio = (lengths[entry] ?? 0) / averageLength;
        scores[entry] =
          (scores[entry] ?? 0) + weight * computeNormalizedBm25Tf(count, lengthRatio, lengthNormalization);
      };
      corpus.forEachPosting(hash, (entry, count) => {
        exactMasks[entry] = (exactMasks[entry] ?? 0) | bit;
        addTermScore(entry, count);
      });
      if (!prefixHash) return;
      corpus.forEachPosting(prefixHash, (entry) => {
        if ((exactMasks[entry] ?? 0) & bit) return;
        prefixMasks[entry] = (prefixMasks[entry] ?? 0) | bit;
        addTermScore(entry, PREFIX_MATCH_WEIGHT);
      });
    });
    [this.scores, this.exactMasks, this.prefixMasks] = [scores, exactMasks, prefixMasks];
    this.totalWeight = terms.reduce((sum, { weight }) => sum + weight, 0);
    this.coverageScale = Math.max(
      1,
      this.totalWeight / (MAX_REQUIRED_TERMS * Math.max(...terms.map(({ weight }) => weight))),
    );
  }

  /** Returns the weighted fraction (0 to 1) of the query that the masks match, scaled up for a long query. */
  computeCoverage(exactMask: number, prefixMask: number): number {
    return Math.min(
      1,
      (this.computeWeightFraction(exactMask) +
        PREFIX_MATCH_WEIGHT * this.computeWeightFraction(prefixMask & ~exactMask)) *
        this.coverageScale,
    );
  }

  /** Returns the score for an embedding `similarity`: at most about that of one occurrence of every query term. */
  scoreSimilarity(similarity = 0): number {
    return similarity < MIN_SIMILARITY ? 0 : 0.5 * similarity ** 2 * this.totalWeight;
  }

  /** Returns the fraction of the total query weight that the terms in `termMask` have. */
  computeWeightFraction(termMask: number): number {
    let weight = 0;
    for (let remainingBits = termMask; remainingBits !== 0; remainingBits &= remainingBits - 1)
      weight += this.terms[31 - Math.clz32(remainingBits & -remainingBits)]?.weight ?? 0;
    return weight / this.totalWeight;
  }
}

/** Returns the indexes of the `limit` highest positive scores, best first. Ties go to the higher index. */
export function selectTopIndices(scores: Float32Array, limit: number): number[] {
  let topIndices: number[] = [];
  let threshold = 0;
  const sortAndTruncate = () => topIndices.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || b - a).slice(0, limit);
  for (let index = scores.length - 1; index >= 0; index--) {
    if ((scores[index] ?? 0) <= threshold || topIndices.push(index) < 2 * limit) continue;
    topIndices = sortAndTruncate();
    threshold = scores[topIndices.at(-1) ?? 0] ?? 0;
  }
  return sortAndTruncate();
}
