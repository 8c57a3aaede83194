import type { MatchKind, Mention, RefactorReport } from '../../code/index.ts';
import { formatCount, formatList, TokenBudget } from '../../text/index.ts';

interface MentionGroup {
  readonly heading: string;
  readonly mentions: readonly Mention[];
  /** The number of mentions above which only locations are shown, because their text is unlikely to matter. */
  readonly maxTextCount: number;
}

const MAX_TEXT_COUNTS: Readonly<Record<MatchKind, number>> = { use: Infinity, string: 30, prose: 20, other: 6 };
const MAX_OMITTED_FILES = 5;
/** Tokens for each group's heading and its notice of omitted lines. */
const GROUP_OVERHEAD_TOKENS = 70;
const TOKENS_PER_LOCATION = 5;

const formatPosition = ({ line, column }: Mention) => (column ? `${line}:${column}` : `${line}`);

/** Shows each mention with its text, then locations only, then counts, as `budget` less `reserve` tokens allows. */
function formatGroup(
  { heading, mentions, maxTextCount }: MentionGroup,
  budget: TokenBudget,
  reserve: number,
): string[] {
  const lines = [heading];
  let shownCount = 0;
  for (const mention of mentions.length <= maxTextCount ? mentions : []) {
    const line = ` ${mention.path}:${formatPosition(mention)} ${mention.text}`;
    const locationTokens = Math.min((mentions.length - shownCount) * TOKENS_PER_LOCATION, budget.remaining / 2);
    if (!budget.take(line, reserve + locationTokens)) break;
    lines.push(line);
    shownCount++;
  }
  const omittedFiles: string[] = [];
  let omittedCount = 0;
  for (const [path, fileMentions] of Map.groupBy(mentions.slice(shownCount), (mention) => mention.path)) {
    const line = ` ${path}:${fileMentions.map(formatPosition).join(',')}`;
    if (budget.take(line, reserve)) lines.push(line);
    else {
      omittedCount += fileMentions.length;
      omittedFiles.push(path);
    }
  }
  if (omittedCount > 0)
    lines.push(` … ${omittedCount} more in ${formatList(omittedFiles, MAX_OMITTED_FILES)}: inspect with pattern`);
  return lines;
}

function formatGroups(groups: readonly MentionGroup[], maxTokens: number): string[] {
  const budget = new TokenBudget(maxTokens);
  const shownGroups = groups.filter(({ mentions }) => mentions.length > 0);
  return shownGroups.flatMap((group, index) => {
    const laterCount = shownGroups.slice(index + 1).reduce((sum, { mentions }) => sum + mentions.length, 0);
    const laterTokens = Math.min(laterCount * TOKENS_PER_LOCATION, budget.remaining / 3);
    return formatGroup(group, budget, shownGroups.length * GROUP_OVERHEAD_TOKENS + laterTokens);
  });
}

const groupByKind = (mentions: readonly Mention[], headings: Partial<Record<MatchKind, string>>): MentionGroup[] =>
  [...Map.groupBy(mentions, ({ kind }) => kind)].map(([kind, kindMentions]) => ({
    heading: `${headings[kind]}:`,
    mentions: kindMentions,
    maxTextCount: MAX_TEXT_COUNTS[kind],
  }));

function formatRenameReport(report: RefactorReport & { kind: 'rename' }, maxTokens: number): string[] {
  const { oldName, newName, mentions, inferredMentions, uncheckedSupertypes, skippedPaths } = report;
  const [first] = mentions;
  const inferredGroup = {
    heading: `Also renamed, by name only, since they are used as the same ${oldName}:`,
    mentions: inferredMentions,
    maxTextCount: MAX_TEXT_COUNTS.other,
  };
  const lookupGroup = {
    heading: `May compute the name ${oldName}:`,
    mentions: report.dynamicLookups,
    maxTextCount: MAX_TEXT_COUNTS.other,
  };
  const groups = groupByKind(mentions, {
    use: 'Possible uses',
    string: 'In strings, configuration or other languages',
    prose: 'In comments and docs',
    other: `Other symbols called ${oldName}`,
  });
  const edit =
    first && JSON.stringify({ find: oldName, rename: newName, at: [`${first.path}:${formatPosition(first)}`] });
  return [
    edit
      ? `Not renamed: ${formatCount(mentions.length, 'match', 'matches')} of ${oldName}. To take any, edit ${edit} (also path:3,8-12, a whole file, a directory or a glob).`
      : `No match of ${oldName} remains.`,
    ...formatGroups([...groups, lookupGroup, inferredGroup], maxTokens),
    ...(uncheckedSupertypes.length > 0
      ? [
          `Check that ${oldName} does not override a member of ${formatList(uncheckedSupertypes, 3)}, whose source was not found.`,
        ]
      : []),
    ...(skippedPaths.length > 0 ? [`Not searched (too large): ${formatList(skippedPaths, 3)}`] : []),
  ];
}

function formatReport(report: RefactorReport, maxTokens: number): string[] {
  if (report.kind === 'rename') return formatRenameReport(report, maxTokens);
  if (report.kind === 'path') {
    const paths = formatList(report.paths, 3);
    const headings = {
      use: `Imports and code that depend on the old location of ${paths}`,
      string: `Strings and configuration that name ${paths}`,
      prose: `Docs that name ${paths}`,
    };
    return formatGroups(groupByKind(report.mentions, headings), maxTokens);
  }
  const { mentions, uncheckedNames } = report;
  const names = formatList(report.names, 5);
  const headings = {
    use: `Remaining uses of the removed ${names}`,
    string: `Possible uses of the removed ${names}, by name only`,
    prose: `Docs that name the removed ${names}`,
  };
  return [
    ...formatGroups(groupByKind(mentions, headings), maxTokens),
    ...(uncheckedNames.length > 0 ? [`Too much to check for remaining uses: ${formatList(uncheckedNames, 5)}`] : []),
  ];
}

/** Lists what the renames, moves and deletions of a change left behind, in about `maxTokens` tokens. */
export function formatRefactorReports(reports: readonly RefactorReport[], maxTokens: number): string[] {
  const budget = new TokenBudget(maxTokens);
  const linesByReport = new Map<RefactorReport, string[]>();
  // Short reports go first, so that the others share what those leave.
  for (const [index, report] of reports.toSorted((a, b) => a.mentions.length - b.mentions.length).entries()) {
    const lines = formatReport(report, budget.remaining / (reports.length - index));
    budget.takeLines(lines);
    linesByReport.set(report, lines);
  }
  return reports.flatMap((report) => linesByReport.get(report) ?? []);
}
