import type { CodeIndex } from '../index/code-index.ts';
import { isCallable } from './document.ts';
import { loadCommitHistory } from './history.ts';
import { getPathCatalog } from './path-catalog.ts';

const MAX_SAMPLED_FILES = 80;
const MAX_FILE_BYTES = 200_000;

/** Yields a query about one function in each source file. The most recently committed files come first. */
export async function* generateSampleQueries(index: CodeIndex): AsyncGenerator<{ path: string; intent: string }> {
  const { entries, rowByPath } = getPathCatalog(index.searchable);
  const history = await loadCommitHistory(index.base);
  const committedRows = history.byPath.keys().map((path) => rowByPath.get(path) ?? -1);
  const rows = new Set([...committedRows, ...entries.keys()]).values().filter((row) => entries[row]?.role === 'source');
  for (const row of rows.take(MAX_SAMPLED_FILES)) {
    const file = entries[row]?.file;
    if (!file || file.size > MAX_FILE_BYTES) continue;
    const functions = (await index.getParseResult(file.path))?.declarations.filter(isCallable) ?? [];
    const declaration = functions[functions.length >> 1];
    if (declaration) yield { path: file.path, intent: `Fix ${declaration.name} in ${file.path.replace(/\W+/g, ' ')}` };
  }
}
