import { estimateTokens, formatCount, formatList, TokenBudget } from '../../text/index.ts';

/** A part of a reply that can be truncated at a line boundary. */
export interface OutputSection {
  readonly lines: readonly string[];
  /** Identifies the section in the note that lists omitted sections. */
  readonly name?: string | undefined;
  /** A limit for this section alone, below that of the reply. */
  readonly maxTokens?: number;
  /** Formats the heading for the first `shownCount` lines. */
  formatHeading?(shownCount: number): string;
  /** Formats the hint for reading the lines after the first `shownCount`. */
  formatTruncationNote(shownCount: number): string;
  /** Returns a shorter section to use instead of truncating this one. */
  readonly getFallback?: () => Promise<OutputSection | undefined>;
}

const MAX_LINE_LENGTH = 1000;

export function truncateCodeLine(line: string, maxLength = MAX_LINE_LENGTH): string {
  return line.length <= maxLength
    ? line
    : `${line.slice(0, maxLength).toWellFormed()}… (${formatCount(line.length - maxLength, 'more character')}; use pattern)`;
}

export function createListSection(
  lines: readonly string[],
  heading?: string,
  hint = 'raise budget or narrow paths',
): OutputSection {
  return {
    lines,
    formatHeading: heading === undefined ? undefined : () => heading,
    formatTruncationNote: (shownCount) => `… ${formatCount(lines.length - shownCount, 'more line')}: ${hint}`,
  };
}

/** Returns a list section at the first of `detailLevels`, with each further level as the fallback of the one before. */
export function createLeveledSection<Level>(
  detailLevels: readonly Level[],
  formatLines: (level: Level) => string[],
  heading: string,
): OutputSection {
  const [level, ...lowerLevels] = detailLevels;
  return {
    ...createListSection(level === undefined ? [] : formatLines(level), heading, 'raise budget'),
    getFallback: async () =>
      lowerLevels.length > 0 ? createLeveledSection(lowerLevels, formatLines, heading) : undefined,
  };
}

/** Returns the first `maxCount` of `lines`, and then a line that counts the others. */
export function limitLines(lines: readonly string[], maxCount: number, indent = ''): string[] {
  if (lines.length <= maxCount + 1) return [...lines];
  return [...lines.slice(0, maxCount), `${indent}… ${lines.length - maxCount} more`];
}

function renderSection({ lines, formatHeading }: OutputSection): string {
  return (formatHeading ? [formatHeading(lines.length), ...lines] : lines).join('\n');
}

async function fitSection(section: OutputSection, maxTokens: number): Promise<string | undefined> {
  const text = renderSection(section);
  if (new TokenBudget(maxTokens).take(text)) return text;
  const fallback = await section.getFallback?.();
  if (fallback) return fitSection(fallback, maxTokens);

  const sectionBudget = new TokenBudget(maxTokens);
  const lastIndex = section.lines.length - 1;
  if (!sectionBudget.take(`${section.formatHeading?.(lastIndex) ?? ''}\n${section.formatTruncationNote(lastIndex)}`, 2))
    return undefined;
  const shownLines = sectionBudget.takeLines(section.lines, 2);
  return [
    ...(section.formatHeading && shownLines.length > 0 ? [section.formatHeading(shownLines.length)] : []),
    ...shownLines,
    section.formatTruncationNote(shownLines.length),
  ].join('\n');
}

const getSectionSize = ({ lines }: OutputSection) => lines.reduce((sum, line) => sum + line.length, 0);
const MIN_SECTION_TOKENS = 50;

const MAX_OMITTED_NAMES = 30;
/** The fraction of the budget that is reserved for the names of omitted sections. */
const OMITTED_NOTE_RATIO = 0.2;

function formatOmittedNote(sections: readonly OutputSection[], maxNames: number): string {
  const names = sections.flatMap(({ name }) => name ?? []);
  const list = maxNames > 0 && names.length > 0 ? ` (${formatList(names, maxNames)})` : '';
  return `… ${formatCount(sections.length, 'more target')} omitted${list}: raise budget or request fewer`;
}

/** Returns the note for `sections` that has the most names and fits in `maxTokens`, or else the note without names. */
function fitOmittedNote(sections: readonly OutputSection[], maxTokens: number): string {
  let maxNames = Math.min(sections.length, MAX_OMITTED_NAMES);
  while (maxNames > 0 && !new TokenBudget(maxTokens).take(formatOmittedNote(sections, maxNames))) maxNames--;
  return formatOmittedNote(sections, maxNames);
}

/**
 * Fits `sections` to `budget`, preserving their order. As many as possible are complete, smallest first, and the others
 * share the remainder.
 */
export async function fitSections(sections: readonly OutputSection[], budget: TokenBudget): Promise<string[]> {
  const texts = new Map<OutputSection, string>();
  const fitWithin = (section: OutputSection, maxTokens: number) =>
    fitSection(section, Math.min(maxTokens, section.maxTokens ?? Infinity));
  const wholeTexts = await Promise.all(
    sections.map(
      async (section) => (section.maxTokens && (await fitWithin(section, Infinity))) || renderSection(section),
    ),
  );
  if (budget.take(wholeTexts.join('\n\n'))) return wholeTexts;

  const longestNote = fitOmittedNote(sections, Math.max(MIN_SECTION_TOKENS, budget.remaining * OMITTED_NOTE_RATIO));
  const reservedTokens = sections.length > 1 ? Math.max(estimateTokens(longestNote), longestNote.length / 4) + 3 : 0;
  const includedSections = sections.slice(0, Math.max(1, Math.floor(budget.remaining / (MIN_SECTION_TOKENS / 2))));
  for (const [index, section] of includedSections.toSorted((a, b) => getSectionSize(a) - getSectionSize(b)).entries()) {
    const remainingTokens = budget.remaining - reservedTokens;
    const remainingCount = includedSections.length - index;
    const wholeText = wholeTexts[sections.indexOf(section)] ?? '';
    const share = Math.min(remainingTokens, Math.max(MIN_SECTION_TOKENS, remainingTokens / remainingCount));
    const maxWholeTokens = remainingTokens - (remainingCount - 1) * (MIN_SECTION_TOKENS / 2);
    const text = new TokenBudget(maxWholeTokens - 1).take(wholeText) ? wholeText : await fitWithin(section, share - 1);
    if (text !== undefined && budget.take(`${text}\n`)) texts.set(section, text);
  }
  const renderedSections = sections.flatMap((section) => texts.get(section) ?? []);
  const omittedSections = sections.filter((section) => !texts.has(section));
  if (omittedSections.length === 0) return renderedSections;
  const note = fitOmittedNote(omittedSections, budget.remaining);
  budget.take(note);
  return [...renderedSections, note];
}
