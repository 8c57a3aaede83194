import type { ChatArchive, StoredTurn } from '../archive/archive.ts';
import type { StoredMemory } from '../memory.ts';
import type { MemoryService } from '../service.ts';
import type { RecallCorpus } from './corpus.ts';
import type { RecallQuery } from './query.ts';
import type { RoutingConfig } from './routing.ts';
import type { SegmentCache } from './segment-cache.ts';
import { selectTopIndices, TermMatches } from './term-matches.ts';

interface HitFields {
  readonly citation: string;
  readonly text: string;
  readonly memoryService: MemoryService;
}

export type RecallHit =
  | (HitFields & { readonly kind: 'memory'; readonly memory: StoredMemory })
  | (HitFields & { readonly kind: 'turn'; readonly turn: StoredTurn; readonly archive: ChatArchive })
  | (HitFields & {
      readonly kind: 'document' | 'artifact';
      /** Relative to the store. */
      readonly path: string;
      /** Its heading, or the artifact's name. */
      readonly title: string;
    });

export interface RecallCandidate {
  /** Comparable across sources. */
  readonly score: number;
  /** Returns the hit, or undefined if the policy denies it to the caller. */
  load(): RecallHit | undefined;
}

export interface RecallRanking {
  /** Best first. */
  readonly candidates: Iterator<RecallCandidate>;
  /** Counts the candidates that score at least `minScore`, including those that the policy denies. */
  countAtLeast(minScore: number): number;
}

/** A searchable collection: the memories of one store, the documents of one base, or one chat archive. */
export interface RecallSource {
  readonly corpus: RecallCorpus;
  readonly cache: SegmentCache;
  /** Returns the hit for `entry`, or undefined if the policy denies it to the caller. */
  load(entry: number): RecallHit | undefined;
  /** The ids of the memories that `load` withheld because they await approval. */
  readonly pendingIds?: ReadonlySet<string>;
  /** Returns the hit that `citation` identifies, if this source has it and the policy allows it. */
  resolve?(citation: string): RecallHit | undefined;
  /** Returns the text to embed instead of `query`. */
  rewriteQuery?(query: string): string;
  /** `similarities` has each entry's embedding similarity to the query, from 0 to 1. */
  rank(query: RecallQuery, routing: RoutingConfig, similarities?: Float32Array): RecallRanking;
}

const BM25_B = 0.5;

/** Ranks independent texts by BM25, query coverage, embedding similarity and `getPriorWeight`. */
export function rankEntries(
  corpus: RecallCorpus,
  query: RecallQuery,
  minCoverage: number,
  getPriorWeight: (entry: number) => number,
  loadHit: (entry: number) => RecallHit | undefined,
  similarities?: Float32Array,
): RecallRanking {
  const matches = new TermMatches(corpus, query.terms, BM25_B);
  const { scores, exactMasks, prefixMasks } = matches;
  for (let entry = 0; entry < scores.length; entry++) {
    const [score = 0, semanticScore] = [scores[entry], similarities ? matches.scoreSimilarity(similarities[entry]) : 0];
    if (!score && !semanticScore) continue;
    const coverage = matches.computeCoverage(exactMasks[entry] ?? 0, prefixMasks[entry] ?? 0);
    scores[entry] =
      coverage < minCoverage && !semanticScore
        ? 0
        : (score * (0.5 + 0.5 * coverage) + semanticScore) * getPriorWeight(entry);
  }
  function* generateCandidates(): Generator<RecallCandidate> {
    // The policy may deny any number of candidates, so the top-k selection grows on demand.
    for (let yieldedCount = 0, limit = 32; ; yieldedCount = limit, limit *= 8) {
      const topEntries = selectTopIndices(scores, limit);
      for (const entry of topEntries.slice(yieldedCount))
        yield { score: scores[entry] ?? 0, load: () => loadHit(entry) };
      if (topEntries.length < limit) return;
    }
  }
  const countAtLeast = (minScore: number) => {
    let matchCount = 0;
    for (let entry = 0; entry < scores.length; entry++) if ((scores[entry] ?? 0) >= minScore) matchCount++;
    return matchCount;
  };
  return { candidates: generateCandidates(), countAtLeast };
}
