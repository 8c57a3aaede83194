import { computeBm25Tf } from '../../text/index.ts';
import { type CodeUnit, loadSearchDocument, type SearchDocument } from './document.ts';
import { addToRow, type FeatureVector } from './feature-vector.ts';
import type { FirstStageResult } from './first-stage.ts';
import type { LiteralMatch } from './literal-search.ts';
import { QueryMatcher, type QueryMatches } from './matcher.ts';
import type { PathMention } from './mentions.ts';
import { NameScorer } from './name-scorer.ts';
import type { CatalogEntry, SearchCorpus } from './path-catalog.ts';
import type { SearchQuery } from './query.ts';

/** A shortlisted file with its query matches. */
export interface CandidateFile {
  /** Index into `PathCatalog.entries`. */
  readonly row: number;
  readonly entry: CatalogEntry;
  readonly document: SearchDocument;
  readonly matches: QueryMatches;
  readonly mentions: readonly PathMention[];
  readonly literalMatches: readonly LiteralMatch[];
  /** The first stage's probability that this is the target file. */
  readonly probability: number;
  /** Index of its first unit in `RerankInput.symbols`. */
  readonly firstSymbolIndex: number;
}

interface CandidateSymbol extends Pick<CodeUnit, 'declaration' | 'length' | 'calls'> {
  readonly unit: CodeUnit;
  /** Index into `RerankInput.candidates`. */
  readonly candidate: number;
}

export interface RerankInput {
  readonly query: SearchQuery;
  readonly idfs: readonly number[];
  readonly matcher: QueryMatcher;
  readonly nameScorer: NameScorer;
  readonly candidates: readonly CandidateFile[];
  readonly symbols: readonly CandidateSymbol[];
}

export async function loadCandidates(
  corpus: SearchCorpus,
  query: SearchQuery,
  { catalog, idfs, mentions, literalMatches }: FirstStageResult,
  shortlist: readonly { row: number; probability: number }[],
): Promise<RerankInput> {
  const matcher = new QueryMatcher(query, idfs);
  const [candidates, symbols]: [CandidateFile[], CandidateSymbol[]] = [[], []];
  for (const { row, probability } of shortlist) {
    const entry = catalog.entries[row];
    if (!entry) continue;
    const document = await loadSearchDocument(corpus, entry.file);
    const firstSymbolIndex = symbols.length;
    for (const unit of document.units) {
      const { declaration, length, calls } = unit;
      symbols.push({ declaration, length, calls, unit, candidate: candidates.length });
    }
    const fileMentions = mentions.filter((mention) => mention.row === row);
    candidates.push({
      row,
      entry,
      document,
      matches: matcher.match(document),
      mentions: fileMentions,
      literalMatches: literalMatches.filter((match) => match.row === row),
      probability,
      firstSymbolIndex,
    });
  }
  return { query, idfs, matcher, nameScorer: new NameScorer(query, idfs), candidates, symbols };
}

export function getSymbolIndexAtLine({ document, firstSymbolIndex }: CandidateFile, line: number): number | undefined {
  const unit = document.unitByLine[line];
  return unit === undefined ? undefined : firstSymbolIndex + unit;
}

/** A sparse matrix as parallel arrays: id `ids[i]` occurs `counts[i]` times in row `rows[i]`. */
interface HitCounts {
  readonly rows: number[];
  readonly ids: number[];
  readonly counts: number[];
  /** By id: the number of rows that contain it. */
  readonly documentFrequencies: Uint32Array;
}

/** Counts the hits of `kind`. `getRow` maps a line to its row, or returns undefined to skip the line. */
export function countHits(
  { candidates, query, matcher }: RerankInput,
  kind: keyof QueryMatches,
  getRow: (candidate: CandidateFile, line: number) => number | undefined,
): HitCounts {
  const idCount = kind === 'terms' ? query.terms.length : matcher[kind].length;
  const result: HitCounts = { rows: [], ids: [], counts: [], documentFrequencies: new Uint32Array(idCount) };
  /** By id: its latest position in `result`. */
  const positionById = new Int32Array(idCount).fill(-1);
  for (const candidate of candidates) {
    const { ids, lines } = candidate.matches[kind];
    // Links the hits of each row into a list, so that the rows can be counted one at a time.
    const [lastHitByRow, previousHits] = [new Map<number, number>(), new Int32Array(ids.length)];
    for (let hit = 0; hit < ids.length;) {
      const line = lines[hit] ?? 0;
      const firstHit = hit;
      for (; lines[hit] === line; hit++) previousHits[hit] = hit - 1;
      const row = getRow(candidate, line);
      if (row === undefined) continue;
      previousHits[firstHit] = lastHitByRow.get(row) ?? -1;
      lastHitByRow.set(row, hit - 1);
    }
    for (const [row, lastHit] of lastHitByRow) {
      const rowStart = result.rows.length;
      for (let hit = lastHit; hit >= 0; hit = previousHits[hit] ?? -1) {
        const id = ids[hit] ?? 0;
        const position = positionById[id] ?? -1;
        if (position >= rowStart) {
          result.counts[position] = (result.counts[position] ?? 0) + 1;
          continue;
        }
        positionById[id] = result.rows.push(row) - 1;
        result.ids.push(id);
        result.counts.push(1);
        result.documentFrequencies[id] = (result.documentFrequencies[id] ?? 0) + 1;
      }
    }
  }
  return result;
}

/** Returns, for each row, the sum over its ids of `weights[id]` times the corresponding element of `hitScores`. */
export function sumHitScores(
  { rows, ids }: HitCounts,
  rowCount: number,
  weights: readonly number[],
  hitScores?: Float32Array,
): FeatureVector {
  const [vector, idWeights] = [new Float32Array(rowCount), new Float64Array(weights)];
  for (let index = 0; index < rows.length; index++)
    addToRow(vector, rows[index] ?? 0, (idWeights[ids[index] ?? 0] ?? 0) * (hitScores?.[index] ?? 1));
  return vector;
}

/** Returns the BM25 term-frequency factor of each entry in `hitCounts`. */
export function computeHitTfs({ rows, counts }: HitCounts, lengthRatios: FeatureVector, lengthNormalization?: number) {
  const tfs = new Float32Array(rows.length);
  for (let index = 0; index < rows.length; index++)
    tfs[index] = computeBm25Tf(counts[index] ?? 0, lengthRatios[rows[index] ?? 0] ?? 1, lengthNormalization);
  return tfs;
}
