import type { Base } from '../../workspace/index.ts';
import { detectLanguage } from '../languages/registry.ts';
import { getIndexer, type IndexOptions } from './code-index.ts';

/** File counts after a full build. */
export interface IndexSummary {
  readonly files: number;
  readonly searchable: number;
  /** The distinct file contents that had no cached parse result. */
  readonly parsed: number;
  /** Searchable files per language, in descending order of count. */
  readonly languages: Record<string, number>;
}

/** Indexes and parses every file of `base`. `onProgress` is called after each batch of parsed files. */
export async function buildCodeIndex(
  base: Base,
  options: IndexOptions,
  onProgress: (completedCount: number, totalCount: number) => void,
): Promise<IndexSummary> {
  const { index, parsed } = await getIndexer(base, options).build(onProgress);
  const filesByLanguage = Map.groupBy(index.searchable, ({ path }) => detectLanguage(path) ?? 'other text');
  const fileCounts = Array.from(filesByLanguage, ([language, files]) => [language, files.length] as const);
  return {
    files: index.files.size,
    searchable: index.searchable.length,
    parsed,
    languages: Object.fromEntries(fileCounts.sort((a, b) => b[1] - a[1])),
  };
}
