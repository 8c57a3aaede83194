// The index terms that a working set needs. They are looked up together, because each lookup scans the recently changed files.
import { getWordTerms } from '../../text/index.ts';
import type { Postings } from '../index/code-index.ts';
import { getPathCatalog, type PathCatalog, type SearchCorpus } from '../search/path-catalog.ts';
import type { SearchQuery } from '../search/query.ts';
import type { RankedSource, ScoredSegment } from './candidates.ts';
import type { CodeSegment } from './segments.ts';

const MAX_QUERY_TERMS = 40;

export const listQueryTerms = ({ terms }: SearchQuery) => terms.slice(0, MAX_QUERY_TERMS);

/** Returns the terms of the segment's owner and of its own name, in that order. */
export function listNameTerms({ declaration, owner }: CodeSegment): string[] {
  const names = (declaration ?? owner)?.qualifiedName.split('.').slice(-2) ?? [];
  return names.flatMap((name) => getWordTerms(name).slice(-1));
}

export const getSubjectTerm = ({ entries, rowByPath }: PathCatalog, path: string) =>
  entries[rowByPath.get(path) ?? -1]?.subject ?? '';

export function lookUpTerms(
  corpus: SearchCorpus,
  query: SearchQuery,
  sources: readonly RankedSource[],
  seeds: readonly ScoredSegment[],
): Map<string, Postings> {
  const catalog = getPathCatalog(corpus.searchable);
  const terms = [
    ...new Set([
      ...listQueryTerms(query).map(({ text }) => text),
      ...seeds.flatMap(({ segment }) => listNameTerms(segment)),
      ...sources.map(({ file }) => getSubjectTerm(catalog, file.path)),
    ]),
  ];
  return new Map(corpus.findPostings(terms).map((postings, index) => [terms[index] ?? '', postings]));
}
