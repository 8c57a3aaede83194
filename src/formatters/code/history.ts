import type { HistoryView, LoggedCommit } from '../../code/index.ts';
import { formatCount, truncateText } from '../../text/index.ts';
import { createLeveledSection, createListSection, limitLines, type OutputSection } from './sections.ts';

/** The most commits, and the most of each one's message body and patch, at each level of detail. */
const DETAIL_LEVELS = [
  { commits: 30, bodyLength: 800, patchLines: 24 },
  { commits: 25, bodyLength: 400, patchLines: 8 },
  { commits: 20, bodyLength: 250, patchLines: 4 },
  { commits: 20, bodyLength: 120, patchLines: 0 },
  { commits: 8, bodyLength: 0, patchLines: 0 },
] as const;
const TRUNCATION_NOTES = {
  limit: ' Older commits were not read.',
  shallow: ' The clone is shallow, so older commits are missing.',
};

function formatCommit(
  { id, date, author, subject, body, patchLines }: LoggedCommit,
  limits: (typeof DETAIL_LEVELS)[number],
) {
  const patch = patchLines.map((line) => truncateText(line, 160));
  return [
    `${id} ${date} ${truncateText(author, 40)}: ${truncateText(subject, 160)}`,
    ...(body && limits.bodyLength > 0 ? [`  ${truncateText(body.replace(/\s+/g, ' '), limits.bodyLength)}`] : []),
    ...(limits.patchLines > 0 ? limitLines(patch, limits.patchLines) : []),
  ];
}

export function createHistorySection({
  targetName,
  commits,
  hasUncommittedChanges,
  truncation,
}: HistoryView): OutputSection {
  const notes =
    (hasUncommittedChanges ? ' It has uncommitted changes.' : '') + (truncation ? TRUNCATION_NOTES[truncation] : '');
  const [oldest, newer] = [commits.at(-1), commits.slice(0, -1)];
  if (!oldest) return createListSection([`No commit has ${targetName}.${notes}`]);
  return createLeveledSection(
    DETAIL_LEVELS,
    // The oldest commit is always shown, because it often says why the code exists.
    (limits) => [
      ...newer.slice(0, limits.commits).flatMap((commit) => formatCommit(commit, limits)),
      ...(newer.length > limits.commits ? [`… ${formatCount(newer.length - limits.commits, 'commit')} omitted`] : []),
      ...formatCommit(oldest, limits),
    ],
    `History of ${targetName}: ${formatCount(commits.length, 'commit')}, newest first.${notes}`,
  );
}
