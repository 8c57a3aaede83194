// Renames a word at the locations that the caller accepted from a rename's list of remaining matches.
import { CtxosError, compileGlob } from '../../platform/index.ts';
import { isBinary } from '../../text/index.ts';
import { createLineLookup } from '../languages/lines.ts';
import { findWordOffsets } from '../references/rename-matches.ts';
import { decodeSourceText, findLineStart } from '../source-text.ts';
import { resolveProjectPath } from '../targets/project-path.ts';
import type { SplicedFile } from './edit-reports.ts';
import type { StagedProject } from './staged-project.ts';

/** A path with a list of positions, each a line, a range of lines or `line:column`. */
const LOCATION = /^(.+?):(\d+(?:[-:]\d+)?(?:, ?\d+(?:[-:]\d+)?)*)$/;

function selectOffsets(text: string, offsets: readonly number[], position: string): number[] {
  const [first = 0, second] = position.split(/[-:]/).map(Number);
  const getLineNumber = createLineLookup(text);
  return offsets.filter((offset) => {
    const line = getLineNumber(offset);
    if (position.includes(':')) return line === first && offset - findLineStart(text, offset) + 1 === second;
    return first <= line && line <= (second ?? first);
  });
}

/** Returns the splices that replace `word` at `locations`. Throws if any location has no whole-word match. */
export function createWordSplices(
  project: StagedProject,
  word: string,
  newName: string,
  locations: readonly string[],
): SplicedFile[] {
  const { staged, index } = project;
  const offsetsByPath = new Map<string, Set<number>>();
  const addMatches = (path: string, position?: string) => {
    const entry = staged.get(path);
    const text = entry?.kind === 'file' && !isBinary(entry.bytes) ? decodeSourceText(path, entry.bytes) : '';
    const offsets = position ? selectOffsets(text, findWordOffsets(text, word), position) : findWordOffsets(text, word);
    for (const offset of offsets) offsetsByPath.getOrInsert(path, new Set()).add(offset);
    return offsets.length;
  };
  const listGroupFiles = (group: string) => {
    const isMatch = group === '' ? () => true : compileGlob(group);
    return project
      .findFilesMentioning(word)
      .filter((path) => (path.startsWith(`${group}/`) || isMatch(path)) && project.readText(path)?.includes(word));
  };
  const unmatchedLocations = locations.flatMap((location) => {
    const [, inputPath = location, positions] = LOCATION.exec(location) ?? [];
    const { path } = resolveProjectPath(index.base, inputPath);
    if (positions)
      return positions.split(/, ?/).flatMap((position) => (addMatches(path, position) ? [] : `${path}:${position}`));
    const paths = staged.get(path)?.kind === 'file' ? [path] : listGroupFiles(path);
    return paths.filter((filePath) => addMatches(filePath)).length > 0 ? [] : location;
  });
  if (unmatchedLocations.length > 0)
    throw new CtxosError(
      'no_match',
      `${word} is not a whole word at ${unmatchedLocations.join(', ')}. If the lines have moved, inspect with pattern.`,
    );
  return [...offsetsByPath].flatMap(([path, offsets]) => {
    const entry = staged.get(path);
    const splices = [...offsets]
      .sort((a, b) => a - b)
      .map((start) => ({ start, end: start + word.length, text: newName }));
    return entry ? { path, entry, splices } : [];
  });
}
