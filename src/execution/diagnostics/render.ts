import { formatCount, formatList, TokenBudget, truncateText } from '../../text/index.ts';
import { MAX_DIAGNOSTIC_LINE_LENGTH, normalizeNumbers, truncateAtDifference } from './extract.ts';
import type { ParsedFailure, SourceLocation } from './failure.ts';
import type { LocationResolver, SourceExcerpt } from './location-resolver.ts';

const DETAIL_TOKENS = 150;
const MAX_GROUPED_FAILURES = 2000;
const DIFF_LINE_PATTERN = /^\s*[-+]/;
const DIFF_LEGEND_PATTERN = /^[-+] (?:expected|received|actual)\b/i;

/** Failures with the same message, or with the same location and messages that differ only in numbers. */
export interface FailureGroup {
  readonly detail: readonly string[];
  readonly members: { readonly name: string | undefined; readonly locations: readonly SourceLocation[] }[];
}

const getMinIndent = (lines: readonly string[]) =>
  Math.min(...lines.map((line) => line.search(/\S/)).filter((indentWidth) => indentWidth >= 0));

/** Removes blank lines and indentation. In a diff, also removes context lines except the one before each change. */
function condenseDetail(detail: readonly string[]): string[] {
  const nonEmptyLines = detail.filter((line) => line.trim() && !/^\s*(?:@@ .* @@|\? [\s^+-]*)$/.test(line));
  const indent = getMinIndent(nonEmptyLines);
  const lines = nonEmptyLines.map((line) => line.slice(indent));
  const isDiff = [/^\s*-/, /^\s*\+/].every((sign) => lines.some((line) => sign.test(line)));
  if (!isDiff) return lines.map((line) => line.trim());
  const firstChange = lines.findIndex((line) => DIFF_LINE_PATTERN.test(line));
  const relevantLines = lines
    .filter(
      (line, index) =>
        index < firstChange ||
        /^\S/.test(line) ||
        DIFF_LINE_PATTERN.test(line) ||
        DIFF_LINE_PATTERN.test(lines[index + 1] ?? ''),
    )
    .filter((line) => !/^\s*(?:[[\]{}],?|\.\.\.)$/.test(line))
    .map((line) => line.trimStart());
  // The difference may be whitespace, so only the indentation common to all changed lines is removed.
  const isChange = (line: string) => DIFF_LINE_PATTERN.test(line) && !DIFF_LEGEND_PATTERN.test(line);
  const sharedIndent = Math.max(0, getMinIndent(relevantLines.filter(isChange).map((line) => line.slice(1))) - 1);
  return relevantLines.map((line) => (isChange(line) ? line[0] + line.slice(1 + sharedIndent) : line));
}

export function groupFailures(failures: readonly ParsedFailure[], resolver: LocationResolver): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  const seen = new Set<string>();
  for (const { name, ...failure } of failures.slice(0, MAX_GROUPED_FAILURES)) {
    const detail = condenseDetail(failure.detail);
    const selectedLocations = resolver.selectLocations(failure.locations, name);
    const [message, locationKey] = [detail.join('\n'), JSON.stringify(selectedLocations[0])];
    // Some runners report a failure twice: when it occurs and in the summary.
    if (seen.size === seen.add(`${name}\n${locationKey}\n${message}`).size) continue;
    const keys = [message, `${locationKey}${normalizeNumbers(message)}`];
    const group = keys.map((key) => groups.get(key)).find(Boolean) ?? { detail, members: [] };
    group.members.push({ name, locations: selectedLocations });
    for (const key of keys) groups.set(key, group);
  }
  return [...new Set(groups.values())];
}

export const formatSourceExcerpt = ({ label, source }: SourceExcerpt) => (source ? `${label} | ${source}` : label);

function formatFailureDetails(
  { detail, members: [first, ...others] }: FailureGroup,
  resolver: LocationResolver,
): string[] {
  const detailLines = new TokenBudget(DETAIL_TOKENS).takeLines(truncateAtDifference(detail.slice(0, 60)));
  if (detailLines.length === 0 && detail[0]) detailLines.push(truncateText(detail[0], 100));
  if (detailLines.length < detail.length)
    detailLines.push(`… ${formatCount(detail.length - detailLines.length, 'more line')}`);
  const excerpts = first?.locations.map((location) => resolver.getExcerpt(location)) ?? [];
  const similarLabels = others.map(({ name, locations: [location] }) =>
    truncateText(name ?? (location ? resolver.getExcerpt(location).label : 'elsewhere'), 100),
  );
  return [
    `✗ ${truncateText(first?.name ?? detailLines.shift() ?? '', MAX_DIAGNOSTIC_LINE_LENGTH)}`,
    ...detailLines,
    ...excerpts.map((excerpt, index) => (index > 0 ? `from ${excerpt.label}` : formatSourceExcerpt(excerpt))),
    ...(similarLabels.length > 0 ? [`${similarLabels.length} more similar: ${formatList(similarLabels, 3)}`] : []),
  ];
}

export function formatFailureHeadline({ detail, members: [first] }: FailureGroup, resolver: LocationResolver): string {
  const location = first?.locations[0];
  // A line that ends in a colon, such as `Not equal:`, is followed by the values.
  const cause = detail.slice(0, detail[0]?.trimEnd().endsWith(':') ? 3 : 1).map((line) => line.trim());
  return truncateText(
    [location && resolver.getExcerpt(location).label, first?.name, ...cause].filter(Boolean).join(' '),
    200,
  );
}

/** Formats the first groups in full, the next as one line each, and the rest as a count, within `tokenBudget`. */
export function formatFailureGroups(
  groups: readonly FailureGroup[],
  failureCount: number,
  resolver: LocationResolver,
  tokenBudget: number,
): string[] {
  const budget = new TokenBudget(tokenBudget);
  const lines: string[] = [];
  let [shownCount, isBrief] = [0, false];
  for (const group of groups) {
    const fullText = isBrief ? '' : formatFailureDetails(group, resolver).join('\n');
    isBrief ||= !budget.take(fullText, groups.length > 1 ? tokenBudget / 4 : 0) && shownCount > 0;
    const similarSuffix = group.members.length > 1 ? ` (+${group.members.length - 1} similar)` : '';
    const text = isBrief ? `✗ ${formatFailureHeadline(group, resolver)}${similarSuffix}` : fullText;
    if (isBrief && !budget.take(text)) break;
    lines.push(text);
    shownCount++;
  }
  const omittedCount = groups
    .slice(shownCount)
    .reduce((sum, { members }) => sum + members.length, Math.max(0, failureCount - MAX_GROUPED_FAILURES));
  return omittedCount > 0 ? [...lines, `… ${formatCount(omittedCount, 'more failure')}`] : lines;
}
