import { isDirective } from './directive.ts';
import { parseSourceBlocks, type SourceBlock, type SourceDocument } from './markdown.ts';

/** A self-contained part of a Markdown file: one rule, paragraph or procedure. */
export interface MarkdownStatement {
  readonly text: string;
  readonly line: number;
  /** The enclosing headings, without the file's title. */
  readonly headings: readonly string[];
}

/** A group longer than this is split at its next block, so that one memory cannot fill a reply. */
const MAX_GROUP_CHARACTERS = 1500;
/** The same limit for bullets and paragraphs, which unlike steps and code can stand alone. */
const MAX_PROSE_GROUP_CHARACTERS = 400;
const MAX_LABEL_CHARACTERS = 40;
const MAX_FRAGMENT_WORDS = 5;
const FINITE_VERB =
  /\b(is|are|was|were|has|have|uses?|runs?|lives?|needs?|requires?|go(es)?|we|i|you)\b|[.。]$|`.* .* /i;
const CHECKBOX = /^\s*\S\s+\[[ xX]\] /;
const BACK_REFERENCE =
  /^((typically|usually),? )?(this|that|these|it|otherwise|for example|however)\b(?! (file|project|repo))/i;
// Under these headings a numbered list enumerates statements. Elsewhere it is a procedure.
const ENUMERATION_HEADING =
  /\b(rules|principles|guidelines|conventions|constraints|decisions|patterns|standards|practices|issues|gotchas|pitfalls|focus|changes|updates|features|requirements|goals)\W*$/i;
const SELF_DESCRIPTION =
  /^(this (file|document) (provides|contains|gives|offers) )?(guidance|guidelines|instructions) (for|to) [^\n]{0,100}\b(repository|repo|codebase|project)\.$/i;

/** Returns whether a list item is a checklist entry or a short phrase, which means little without its neighbours. */
function isFragment({ text }: SourceBlock): boolean {
  if (CHECKBOX.test(text)) return text.length < 100;
  const content = text.replace(/^\s*\S\s+/, '');
  const wordCount = content.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[^\s\p{sc=Han}]+/gu)?.length ?? 0;
  return text.length < 200 && wordCount <= MAX_FRAGMENT_WORDS && !isDirective(content) && !FINITE_VERB.test(content);
}

const isLeadIn = (block: SourceBlock) =>
  block.kind === 'paragraph' && /([:：][*_]*|^\*\*[^*\n]+\*\*)$/.test(block.text);

function isGroupContinuation(group: readonly SourceBlock[], block: SourceBlock, heading: string): boolean {
  const [first, last] = [group[0], group.at(-1)];
  if (!first || !last) return false;
  if (isLeadIn(last)) return true;
  const groupSize = group.reduce((size, { text }) => size + text.length, 0);
  if (groupSize > MAX_GROUP_CHARACTERS) return false;
  if (block.kind === 'code' || block.kind === 'table') return true;
  if (block.kind === 'step') {
    const isEnumeration = ENUMERATION_HEADING.test(isLeadIn(first) ? first.text : heading);
    return group.some(({ kind }) => kind === 'step') && (!isEnumeration || (isFragment(last) && isFragment(block)));
  }
  if (groupSize - (isLeadIn(first) ? first.text.length : 0) > MAX_PROSE_GROUP_CHARACTERS) return false;
  if (block.kind === 'paragraph') return BACK_REFERENCE.test(block.text);
  if (last.kind !== 'bullet') return false;
  if (!isLeadIn(first)) return isFragment(last) && isFragment(block);
  // Each rule under a short label, such as "Tests:", is a statement of its own.
  return first.text.length > MAX_LABEL_CHARACTERS || !isDirective(block.text);
}

function formatGroupText(group: readonly SourceBlock[]): string {
  const [firstBlock] = group;
  const marker =
    group.length === 1 && /^(bullet|step)$/.test(firstBlock?.kind ?? '') && firstBlock?.text.match(/^\s*\S+\s+/)?.[0];
  if (marker) return firstBlock?.text.slice(marker.length).replaceAll(`\n${' '.repeat(marker.length)}`, '\n') ?? '';
  return group
    .map(({ kind, text }) => (kind === 'table' ? text.replace(/ {2,}/g, ' ').replace(/-{4,}/g, '---') : text))
    .join('\n')
    .trim();
}

export function splitStatements({ body, bodyLine }: Pick<SourceDocument, 'body' | 'bodyLine'>): MarkdownStatement[] {
  const blocks = parseSourceBlocks(body, bodyLine);
  const titles = blocks.filter(({ kind, text }) => kind === 'heading' && /^\s*#\s/.test(text));
  const statements: MarkdownStatement[] = [];
  const headingStack: string[] = [];
  let group: SourceBlock[] = [];
  const flushGroup = () => {
    const [first] = group;
    if (first)
      statements.push({ text: formatGroupText(group), line: first.line, headings: headingStack.filter(Boolean) });
    group = [];
  };
  for (const block of blocks) {
    if (block.kind === 'heading') {
      flushGroup();
      const [, headingPrefix = '#', name = ''] = block.text.match(/(#+)(.*)/) ?? [];
      headingStack.length = headingPrefix.length;
      headingStack[headingPrefix.length] =
        titles.length === 1 && block === titles[0] ? '' : name.replace(/\*\*|:$| #+$/g, '').trim();
      continue;
    }
    if (!isGroupContinuation(group, block, headingStack.at(-1) ?? '')) {
      // A lead-in such as "Never:" is repeated in every part of a split list.
      const leadIn =
        group[0] &&
        isLeadIn(group[0]) &&
        /^(bullet|step)$/.test(block.kind) &&
        group.at(-1)?.kind === block.kind &&
        group[0];
      flushGroup();
      if (leadIn) group.push({ ...leadIn, line: block.line });
    }
    group.push(block);
  }
  flushGroup();
  return statements.filter(
    ({ text }) => /[\p{L}\p{N}]/u.test(text) && !SELF_DESCRIPTION.test(text) && !/^<\/?[\w-]+>$/.test(text),
  );
}
