import type { Postings } from '../index/term-bag.ts';
import { isCommentLine } from './document.ts';
import { addToRow, type Features, type FeatureVector, maximizeRow } from './feature-vector.ts';
import type { QueryLiteral } from './literals.ts';
import type { PathCatalog, SearchCorpus } from './path-catalog.ts';

/** One occurrence of a query literal in a file. */
export interface LiteralMatch {
  readonly row: number;
  readonly literal: QueryLiteral;
  readonly line: number;
  /** True if a quote is adjacent to it, as in a string literal. */
  readonly isQuoted: boolean;
  /** The number of searched files that contain the literal. */
  readonly fileCount: number;
  /** From 0 to 1: how strongly the query requests this occurrence. It is lower if many files hold the phrase. */
  readonly requestScore: number;
}

/** The most bytes that one query reads to find its literals. A short query may read more: it has little else. */
const [LONG_QUERY_MAX_BYTES, SHORT_QUERY_MAX_BYTES] = [1_000_000, 8_000_000];
const MAX_MATCHES_PER_FILE = 12;
const TRAILING_COMMENT = /\s(#|\/\/) [^"']*$/;

function intersectPostings(postings: readonly Postings[]): number[] {
  const [rarest = [], ...others] = postings.map(({ files }) => files).sort((a, b) => a.length - b.length);
  return others.reduce((rows, files) => {
    let position = 0;
    return rows.filter((row) => {
      while ((files[position] ?? Infinity) < row) position++;
      return files[position] === row;
    });
  }, rarest);
}

function findOccurrences(text: string, { pattern, isRequested, isProse }: QueryLiteral) {
  let [line, lineStart, lineEnd] = [1, 0, text.indexOf('\n')];
  const matches = text.matchAll(pattern).take(MAX_MATCHES_PER_FILE);
  return Array.from(matches, ({ 0: match, index }) => {
    for (; lineEnd >= 0 && lineEnd < index; line++)
      [lineStart, lineEnd] = [lineEnd + 1, text.indexOf('\n', lineEnd + 1)];
    const isQuoted = /["']/.test(text.charAt(index - 1) + text.charAt(index + match.length));
    const linePrefix = text.slice(lineStart, index);
    const isInComment = isCommentLine(linePrefix) || TRAILING_COMMENT.test(linePrefix);
    // An unquoted expression such as `cache.get` is a call, whereas the query means the definition.
    return { line, isQuoted, isRequested: isRequested && !isInComment && (isQuoted || isProse) };
  });
}

interface LiteralSearchOptions {
  readonly corpus: SearchCorpus;
  readonly catalog: PathCatalog;
  readonly postingsByTerm: ReadonlyMap<string, Postings>;
  readonly isEligible: (row: number) => boolean;
  readonly brevity: number;
}

/** Finds `literals` in the eligible files that contain all of their terms, starting with the cheapest to verify. */
export function searchLiterals(
  literals: readonly QueryLiteral[],
  { corpus, catalog: { entries }, postingsByTerm, isEligible, brevity }: LiteralSearchOptions,
): { literalMatches: LiteralMatch[]; requestedPhraseScores: FeatureVector; features: Features } {
  const createVector = () => new Float32Array(entries.length);
  const features = { literalTerms: createVector(), literalPhrase: createVector(), literalIdentifier: createVector() };
  const searches = literals.map((literal) => {
    const postings = literal.terms.flatMap((term) => postingsByTerm.get(term) ?? []);
    const rows = intersectPostings(postings).filter(isEligible);
    for (const row of rows) addToRow(features.literalTerms, row, 1 / rows.length);
    return { literal, rows, byteCount: rows.reduce((sum, row) => sum + (entries[row]?.file.size ?? 0), 0) };
  });
  const [literalMatches, requestedPhraseScores] = [[] as LiteralMatch[], createVector()];
  let remainingBytes = LONG_QUERY_MAX_BYTES + brevity * (SHORT_QUERY_MAX_BYTES - LONG_QUERY_MAX_BYTES);
  for (const { literal, rows, byteCount } of searches.sort((a, b) => a.byteCount - b.byteCount)) {
    const { isIdentifier, isRequested } = literal;
    if (byteCount > remainingBytes && !isRequested) continue;
    const matchingFiles = rows.flatMap((row) => {
      const { path = '', size = 0 } = entries[row]?.file ?? {};
      if (size > remainingBytes) return [];
      remainingBytes -= size;
      const occurrences = findOccurrences(corpus.readText(path) ?? '', literal);
      return occurrences.length > 0 ? [{ row, occurrences }] : [];
    });
    const fileCount = matchingFiles.length;
    const holderCount = matchingFiles.filter(({ occurrences }) =>
      occurrences.some((found) => found.isRequested),
    ).length;
    for (const { row, occurrences } of matchingFiles) {
      addToRow(isIdentifier ? features.literalIdentifier : features.literalPhrase, row, 1 / Math.sqrt(fileCount));
      for (const { line, isQuoted, isRequested: isOccurrenceRequested } of occurrences) {
        const requestScore = isOccurrenceRequested ? brevity / Math.sqrt(holderCount) : 0;
        maximizeRow(requestedPhraseScores, row, requestScore);
        literalMatches.push({ row, literal, line, isQuoted, fileCount, requestScore });
      }
    }
  }
  for (const vector of Object.values(features))
    for (let row = 0; row < vector.length; row++) if (vector[row]) vector[row] = Math.log1p(vector[row] ?? 0);
  return { literalMatches, requestedPhraseScores, features };
}
