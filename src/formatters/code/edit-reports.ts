import {
  type Declaration,
  type EditExcerpt,
  type EditReport,
  formatLineRange,
  type Placement,
} from '../../code/index.ts';
import { formatCount, formatList, truncateText } from '../../text/index.ts';

/** The most lines of an excerpt, if its text was adjusted and if only its scope needs showing. */
const MAX_ADJUSTED_LINES = 60;
const MAX_UNCHANGED_LINES = 8;
const MAX_TOTAL_LINES = 150;
const MAX_REPORTS = 20;
const MAX_LINE_LENGTH = 200;

const ADJUSTMENT_LABELS = {
  reindented: 'Reindented',
  decorated: 'Kept the decorators',
  documented: 'Kept the docstring',
  decoratedAndDocumented: 'Kept the decorators and the docstring',
  split: 'Kept the other targets of the assignment',
};

const formatDeclarationName = ({ kind, qualifiedName }: Declaration) =>
  kind === 'test' ? `"${truncateText(qualifiedName, 80)}"` : `${kind} ${qualifiedName}`;

function formatPlacement({ scope, outsideOf, adjustment }: Placement): string {
  const parts = [
    adjustment ? ADJUSTMENT_LABELS[adjustment] : 'Added',
    outsideOf && `outside ${formatDeclarationName(outsideOf)}`,
    scope && `in ${formatDeclarationName(scope)}`,
    !adjustment && !outsideOf && !scope && 'outside any declaration',
  ];
  return parts.filter(Boolean).join(' ');
}

const formatExcerptLocation = ({ path, firstLine, lines }: EditExcerpt) =>
  `${path}:${lines.length > 1 ? formatLineRange(firstLine, firstLine + lines.length - 1) : firstLine}`;

function formatExcerptLines({ lines }: EditExcerpt, maxLineCount: number): string[] {
  // The notice of omitted lines takes a line itself.
  const shownLines = lines.length > maxLineCount + 1 ? lines.slice(0, maxLineCount) : lines;
  const notice =
    shownLines.length < lines.length ? [`… ${formatCount(lines.length - shownLines.length, 'more line')}`] : [];
  return [...shownLines.map((line) => truncateText(line, MAX_LINE_LENGTH)), ...notice];
}

function formatEditReport(report: EditReport, remainingLineCount: number): string[] {
  if (report.kind === 'omitted')
    return [`Left out, with no correction: refused edit ${report.editNumbers.join(', ')}.`];
  if (report.kind === 'imports') return [`Rewrote the imports of ${formatCount(report.fileCount, 'file')}.`];
  if (report.kind === 'placement') {
    const maxLineCount = Math.min(report.adjustment ? MAX_ADJUSTED_LINES : MAX_UNCHANGED_LINES, remainingLineCount);
    return report.excerpts.flatMap((excerpt) => [
      `${formatPlacement(report)}, ${formatExcerptLocation(excerpt)}:`,
      ...formatExcerptLines(excerpt, maxLineCount),
    ]);
  }
  const { matchCount, fileCount, skippedPaths } = report;
  const excerpts = remainingLineCount > 0 ? report.excerpts : [];
  const summary = `Replaced ${formatCount(matchCount, 'match', 'matches')} in ${formatCount(fileCount, 'file')}`;
  const skippedNotice = `Not searched (binary, too large, link or credentials): ${formatList(skippedPaths, 3)}`;
  return [
    summary + (excerpts.length === 0 ? '.' : `${excerpts.length < matchCount ? ', such as' : ''}:`),
    ...excerpts.flatMap((excerpt) => {
      const lines = formatExcerptLines(excerpt, MAX_UNCHANGED_LINES);
      const location = formatExcerptLocation(excerpt);
      return lines.length === 1 ? [`${location}: ${lines[0]}`] : [`${location}:`, ...lines];
    }),
    ...(skippedPaths.length > 0 ? [skippedNotice] : []),
  ];
}

/** Shows the results that the caller cannot infer from its edits, within about `MAX_TOTAL_LINES` lines. */
export function formatEditReports(reports: readonly EditReport[]): string[] {
  const lines: string[] = [];
  for (const report of reports.slice(0, MAX_REPORTS))
    lines.push(...formatEditReport(report, Math.max(0, MAX_TOTAL_LINES - lines.length)));
  if (reports.length > MAX_REPORTS)
    lines.push(`… ${formatCount(reports.length - MAX_REPORTS, 'more result')}: see ops change.diff`);
  return lines;
}
