import { distance } from 'fastest-levenshtein';
import { formatList, tokenizeText } from '../../text/index.ts';
import type { CodeIndex, IndexedFile } from '../index/code-index.ts';
import { detectGrammar } from '../languages/registry.ts';
import { getFileRole } from '../search/file-role.ts';
import { findDeclarations } from './declaration-lookup.ts';
import { formatSymbolSelector, toDottedName } from './symbol-selector.ts';

/** The amount of source that one miss may parse. */
const MAX_PARSED_BYTES = 800_000;
const MAX_CANDIDATES = 5;
const MAX_TARGETS_PER_NAME = 3;
const MIN_SIMILARITY = 0.6;
/** A name whose similarity is this far below the best one is not a candidate. */
const MAX_SIMILARITY_GAP = 0.15;

/** Orders the parsable files by the rarity of the `terms` that they contain, then source files first. */
function rankFilesByTerms(index: CodeIndex, terms: readonly string[]): IndexedFile[] {
  const scores: number[] = index.searchable.map(({ path }) => (getFileRole(path) === 'source' ? 0.5 : 0));
  for (const { files, counts } of index.findPostings(terms)) {
    const idf = Math.log(1 + index.searchable.length / files.length);
    for (const [position, fileIndex] of files.entries())
      scores[fileIndex] = (scores[fileIndex] ?? 0) + idf * (1 - 0.2 / (counts[position] ?? 1));
  }
  return index.searchable
    .map((file, fileIndex) => ({ file, score: scores[fileIndex] ?? 0 }))
    .filter(({ file }) => detectGrammar(file.path, index.readText) && !file.minified)
    .sort((a, b) => b.score - a.score)
    .map(({ file }) => file);
}

/** Returns a value from 0 to 1, by edit distance or containment, ignoring case and underscores. */
function computeNameSimilarity(first: string, second: string): number {
  const [shorter = '', longer = ''] = [first, second]
    .map((name) => name.toLowerCase().replaceAll('_', ''))
    .sort((a, b) => a.length - b.length);
  const editSimilarity = 1 - distance(shorter, longer) / Math.max(1, longer.length);
  const isContained = shorter.length > 3 && longer.includes(shorter);
  return isContained ? 0.4 + 0.6 * editSimilarity : editSimilarity;
}

/** Returns targets such as `a.ts#Cache.get` for the declarations whose names are nearest to that of `selector`. */
export async function findNearestDeclarations(index: CodeIndex, selector: string): Promise<string[]> {
  const dottedName = toDottedName(selector.replace(/[([].*$/, '')).slice(0, 200);
  const name = dottedName.split('.').at(-1) ?? '';
  const similarityByName = new Map<string, number>();
  let parsedBytes = 0;
  for (const { path, size } of rankFilesByTerms(index, [...new Set(tokenizeText(dottedName))])) {
    if (parsedBytes > MAX_PARSED_BYTES) break;
    parsedBytes += size;
    for (const declaration of (await index.getParseResult(path))?.declarations ?? [])
      similarityByName.getOrInsertComputed(declaration.name, (other) => computeNameSimilarity(name, other));
  }
  const ranked = [...similarityByName].sort(([, a], [, b]) => b - a).slice(0, MAX_CANDIDATES);
  const minSimilarity = Math.max(MIN_SIMILARITY, (ranked[0]?.[1] ?? 0) - MAX_SIMILARITY_GAP);
  const targets: string[] = [];
  for (const [nearestName, similarity] of ranked) {
    if (similarity < minSimilarity || targets.length >= MAX_CANDIDATES) break;
    for (const { file, declaration } of (await findDeclarations(index, nearestName)).slice(0, MAX_TARGETS_PER_NAME))
      targets.push(`${file.path}#${formatSymbolSelector(file.declarations, declaration)}`);
  }
  return targets.slice(0, MAX_CANDIDATES);
}

/** Formats a sentence that lists the files that mention the last word of `selector`, or ''. */
export function formatMentions(index: CodeIndex, selector: string): string {
  const word = selector.match(/[\p{L}\p{N}_]+/gu)?.at(-1);
  const paths = word ? index.findFilesMentioning(word).filter((path) => index.readText(path)?.includes(word)) : [];
  return paths.length > 0 ? ` The name occurs in ${formatList(paths, MAX_CANDIDATES)}.` : '';
}
