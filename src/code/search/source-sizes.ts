import type { Declaration } from '../languages/parse-result.ts';
import { isCallable } from './document.ts';
import { getFileRole } from './file-role.ts';
import type { SearchCorpus } from './path-catalog.ts';

const MAX_SAMPLED_FILES = 300;

/** Totals over the sampled source files. */
export interface SourceSizes {
  files: number;
  fileBytes: number;
  outlineBytes: number;
  functions: number;
  functionBytes: number;
  /** The size of each function's file, summed over all functions. */
  aroundBytes: number;
}

/** Measures outline, function and file sizes on an evenly spaced sample of the source files in `corpus`. */
export async function measureSourceSizes(
  corpus: SearchCorpus,
  formatOutline: (path: string, declarations: readonly Declaration[]) => string,
): Promise<SourceSizes> {
  const sources = corpus.searchable.filter(({ path, minified }) => !minified && getFileRole(path) === 'source');
  const sampleInterval = Math.ceil(sources.length / MAX_SAMPLED_FILES);
  const sizes = { files: 0, fileBytes: 0, outlineBytes: 0, functions: 0, functionBytes: 0, aroundBytes: 0 };
  for (const { path, size } of sources.filter((_, fileIndex) => fileIndex % sampleInterval === 0)) {
    const [text = '', declarations = []] = [corpus.readText(path), (await corpus.getParseResult(path))?.declarations];
    if (declarations.length === 0) continue;
    sizes.files++;
    sizes.fileBytes += size;
    sizes.outlineBytes += Buffer.byteLength(formatOutline(path, declarations));
    for (const { start, end } of declarations.filter(isCallable)) {
      sizes.functions++;
      sizes.functionBytes += Buffer.byteLength(text.slice(start, end));
      sizes.aroundBytes += size;
    }
  }
  return sizes;
}
