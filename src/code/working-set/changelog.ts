// Finds the newest section of the changelog, for projects whose fixes usually add an entry to it.
import { memoizeWeak } from '../../platform/index.ts';
import { getFileRole } from '../search/file-role.ts';
import type { CommitHistory } from '../search/history.ts';
import type { LocatedSegment } from './candidates.ts';
import type { FileLoader, SegmentedFile } from './segments.ts';

const CHANGELOG_PATH = /(^|\/)(change(s|log)|history|news|release[-_]?notes)(\.(md|rst|txt|adoc))?$/i;
const VERSION_HEADING = /^(?![-*+] )\S.{0,60}?\b(\d+\.\d+|unreleased)|^\W*(v?\d+\.\d+|unreleased)/i;
const NUMBERED_HEADING = /^(#+ )?\[?(version |release |v)?\d+\.\d+/i;
const [ENTRY_START, ENTRY_CONTINUATION] = [/^ ?[-*+] /, /^\s+\S/];
/** Of the latest `MAX_SAMPLED_COMMITS` that change both source and tests, this fraction must change the changelog. */
const [MIN_COMMIT_RATIO, MAX_SAMPLED_COMMITS] = [0.25, 40];
const [MAX_PREAMBLE_LINES, MIN_EXCERPT_CHARACTERS, MAX_EXCERPT_LINES] = [60, 100, 14];
const MAX_LAST_ENTRY_LINES = 5;

const findChangelogPath = memoizeWeak(({ commits }: CommitHistory): string | undefined => {
  const sampledCommits = commits
    .values()
    .filter(({ paths }) => ['source', 'test'].every((role) => paths.some((path) => getFileRole(path) === role)))
    .take(MAX_SAMPLED_COMMITS)
    .toArray();
  const changelogPaths = sampledCommits.flatMap(({ paths }) => paths.filter((path) => CHANGELOG_PATH.test(path)));
  return changelogPaths.find(
    (path) => changelogPaths.filter((other) => other === path).length >= MIN_COMMIT_RATIO * sampledCommits.length,
  );
});

function createExcerpt(file: SegmentedFile, first: number, last: number): LocatedSegment {
  const text = file.lines.slice(first - 1, last).join('\n');
  return {
    file,
    segment: { first, last, kind: 'statements', declaration: undefined, owner: undefined, names: [], text },
  };
}

/** Returns the newest version's heading with its first entries, and its last entry. A new entry goes beside either. */
export async function findChangelogExcerpts(history: CommitHistory, loadFile: FileLoader): Promise<LocatedSegment[]> {
  const file = await loadFile(findChangelogPath(history) ?? '');
  if (!file) return [];
  const { lines } = file;
  const headingIndex = lines.slice(0, MAX_PREAMBLE_LINES).findIndex((line) => VERSION_HEADING.test(line));
  const startIndex = Math.max(0, headingIndex);
  let [endIndex, characterCount] = [startIndex, 0];
  for (const line of lines.slice(startIndex, startIndex + MAX_EXCERPT_LINES)) {
    if (characterCount >= MIN_EXCERPT_CHARACTERS && !ENTRY_CONTINUATION.test(line)) break;
    [endIndex, characterCount] = [endIndex + 1, characterCount + line.length];
  }
  const start = createExcerpt(file, startIndex + 1, endIndex);
  const nextHeadingIndex = lines.findIndex((line, index) => index > startIndex && NUMBERED_HEADING.test(line));
  const lastEntryIndex = lines.findLastIndex((line, index) => index < nextHeadingIndex && ENTRY_START.test(line));
  if (lastEntryIndex < endIndex) return [start];
  const lastEntryStart = Math.max(lastEntryIndex, nextHeadingIndex - MAX_LAST_ENTRY_LINES);
  return [start, createExcerpt(file, lastEntryStart + 1, nextHeadingIndex + 1)];
}
