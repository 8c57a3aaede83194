import { CtxosError } from '../platform/index.ts';
import type { MarkdownDocument, MarkdownLine } from '../text/index.ts';
import { escapeMarkdownStructure } from './escape-markdown.ts';

export interface SectionName {
  readonly title: string;
  /** Matches alternative titles, after `normalizeTitle`. */
  readonly aliases: RegExp;
}

/** `heading`, `start` and `end` (exclusive) are line indexes. `start` is the first line after the heading. */
interface MarkdownSection {
  readonly heading: number;
  readonly level: number;
  readonly start: number;
  readonly end: number;
}

/** Reduces a heading to its leading words in lower case: `🎯 2. Current Focus (May):` becomes `current focus`. */
function normalizeTitle(title: string): string {
  const [leadingText = ''] = title.replace(/^\P{L}+/u, '').split(/[(:[]| [-–—] /);
  return leadingText
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/\P{L}+/gu, ' ')
    .trim();
}

/** Finds the section for each key of `names`. An exact title takes precedence over an alias, then the first match. */
export function findSections<Key extends string>(
  document: MarkdownDocument,
  names: Record<Key, SectionName>,
): Map<Key, MarkdownSection> {
  const headings = document.lines.flatMap(({ level }, heading) =>
    level ? [{ heading, level, title: normalizeTitle(document.getHeadingTitle(heading)) }] : [],
  );
  // A single level-1 heading among other headings is the document's title, even if it matches an alias.
  const hasTitle = headings.length > 1 && headings.filter(({ level }) => level === 1).length === 1;
  const matchingHeadings = headings.filter(
    ({ level, title }) =>
      !(hasTitle && level === 1) && Object.values<SectionName>(names).some(({ aliases }) => aliases.test(title)),
  );
  // Only the shallowest level counts: a "Next steps" heading nested in a thread belongs to that thread.
  const topLevel = matchingHeadings.reduce((minLevel, { level }) => Math.min(minLevel, level), 6);
  const candidates = matchingHeadings.filter(({ level }) => level === topLevel);
  const sections = new Map<Key, MarkdownSection>();
  for (const key of Object.keys(names) as Key[]) {
    const matchedHeading =
      candidates.find(({ title }) => title === normalizeTitle(names[key].title)) ??
      candidates.find(({ title }) => names[key].aliases.test(title));
    if (!matchedHeading) continue;
    const start = document.findLineIndex(({ kind }) => kind !== 'underline', matchedHeading.heading + 1);
    const end = document.findLineIndex(({ level = 7 }) => level <= matchedHeading.level, start);
    sections.set(key, { heading: matchedHeading.heading, level: matchedHeading.level, start, end });
  }
  return sections;
}

const isContentLine = ({ kind }: MarkdownLine) =>
  kind !== 'blank' && kind !== 'rule' && kind !== 'marker' && kind !== 'aside';

/** Returns the section's line range without leading and trailing blank lines, rules, markers and comments. */
function getContentRange(document: MarkdownDocument, { start, end }: MarkdownSection): [start: number, end: number] {
  const lines = document.lines.slice(start, end);
  const firstContentIndex = lines.findIndex(isContentLine);
  return firstContentIndex < 0
    ? [start, start]
    : [start + firstContentIndex, start + lines.findLastIndex(isContentLine) + 1];
}

export function getSectionText(document: MarkdownDocument, section: MarkdownSection | undefined): string {
  return section ? document.getText(...getContentRange(document, section)) : '';
}

function replaceContent(document: MarkdownDocument, section: MarkdownSection, text: string): MarkdownDocument {
  const [start, end] = getContentRange(document, section);
  if (start === end) return text ? document.insert(start, document.encodeLines(text)) : document;
  // Markers and comments are hidden from agents, so a replacement preserves them.
  const hiddenLines = document.lines.slice(start, end).filter(({ kind }) => kind === 'marker' || kind === 'aside');
  // Without a blank line, text above a rule becomes a heading, and an HTML block absorbs the heading below it.
  const next = document.lines[end];
  const isHtmlAdjacent = next !== undefined && next.kind !== 'blank' && /^ {0,3}</m.test(text);
  const needsBlankLine = next?.kind === 'rule' || document.lines[end + 1]?.kind === 'underline' || isHtmlAdjacent;
  const body = text || needsBlankLine ? document.encodeLines(needsBlankLine ? `${text}\n` : text) : '';
  return document.splice(start, end, body + hiddenLines.map((line) => line.raw).join(''));
}

/**
 * Applies `edit` to the escaped `text`, retrying with stricter escaping if `isValid` rejects the result. Throws
 * `damaged_file` if both attempts fail.
 */
export function applyValidatedEdit(
  text: string,
  edit: (escapedText: string) => MarkdownDocument,
  isValid: (edited: MarkdownDocument, escapedText: string) => boolean,
): MarkdownDocument {
  for (const escapedText of [escapeMarkdownStructure(text), escapeMarkdownStructure(text, true)]) {
    const edited = edit(escapedText);
    if (isValid(edited, escapedText)) return edited;
  }
  throw new CtxosError(
    'damaged_file',
    'Cannot write the text without altering other sections. Close the unclosed code fence or comment in the file.',
  );
}

/** Replaces the content of section `key`. A missing section is inserted at line `insertionIndex` (default: the end). */
export function writeSection<Key extends string>(
  document: MarkdownDocument,
  names: Record<Key, SectionName>,
  key: Key,
  text: string,
  insertionIndex = document.lines.length,
): MarkdownDocument {
  const sectionsBefore = findSections(document, names);
  const section = sectionsBefore.get(key);
  if (getSectionText(document, section) === text.trim()) return document;
  const headingPrefix = '#'.repeat([...sectionsBefore.values()][0]?.level ?? 2);
  return applyValidatedEdit(
    text,
    (escapedText) =>
      section
        ? replaceContent(document, section, escapedText)
        : document.insert(
            insertionIndex,
            document.encodeLines(`${headingPrefix} ${names[key].title}\n\n${escapedText}`),
          ),
    (edited, escapedText) => {
      const sectionsAfter = findSections(edited, names);
      const isPreserved = ([otherKey, originalSection]: [Key, MarkdownSection]) =>
        otherKey === key ||
        getSectionText(edited, sectionsAfter.get(otherKey)) === getSectionText(document, originalSection);
      return (
        getSectionText(edited, sectionsAfter.get(key)) === escapedText.trim() && [...sectionsBefore].every(isPreserved)
      );
    },
  );
}
