import { isMappingLike, splitFrontMatter } from './front-matter-split.ts';
import { tokenizeBlocks } from './markdown-tokenizer.ts';

interface BlockRange {
  /** 0-based index into `splitRawLines(text)`. */
  readonly startLine: number;
  /** Exclusive. */
  readonly endLine: number;
  /** The number of list items and block quotes that contain the block. */
  readonly depth: number;
}

/** A heading that starts a section. A setext heading's range includes its underline. */
export interface Heading extends BlockRange {
  readonly kind: 'heading';
  readonly level: number;
  /** The source of its first line, without `#` markers. */
  readonly title: string;
}

interface Fence extends BlockRange {
  readonly kind: 'fence';
  readonly isClosed: boolean;
}

interface PlainBlock extends BlockRange {
  readonly kind:
    | 'frontMatter'
    | 'paragraph'
    | 'bulletItem'
    | 'orderedItem'
    | 'quote'
    | 'indentedCode'
    | 'html'
    | 'comment'
    | 'thematicBreak';
}

export type Block = Heading | Fence | PlainBlock;

export interface ParseOptions {
  /**
   * For hand-written notes: an unclosed fence or comment is a paragraph instead of extending to the end of the text,
   * and a setext heading needs a one-line title and at least 3 underline characters.
   */
  readonly isLenient?: boolean;
  /** The text is not the start of a file, so it has no front matter. */
  readonly isFragment?: boolean;
}

const KIND_BY_TOKEN_TYPE = new Map<string, PlainBlock['kind']>([
  ['paragraph_open', 'paragraph'],
  ['blockquote_open', 'quote'],
  ['code_block', 'indentedCode'],
  ['hr', 'thematicBreak'],
]);

/** Splits at LF, CRLF and CR. Each line keeps its line ending, so joining the lines gives `text`. */
export function splitRawLines(text: string): string[] {
  return text.match(/[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n/g) ?? [];
}

/**
 * Returns the blocks of `text` in source order, each container before its children.
 * Heading syntax inside HTML, in a block quote or after a list marker starts no section, so it is a paragraph.
 */
export function parseBlocks(text: string, { isLenient = false, isFragment = false }: ParseOptions = {}): Block[] {
  const blocks: Block[] = [];
  let source = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const frontMatter = isFragment ? undefined : splitFrontMatter(source);
  if (frontMatter?.head && isMappingLike(frontMatter.yaml)) {
    const endLine = splitRawLines(frontMatter.head).length;
    blocks.push({ kind: 'frontMatter', startLine: 0, endLine, depth: 0 });
    source = '\n'.repeat(endLine) + frontMatter.body;
  }
  const tokens = tokenizeBlocks(source, isLenient);
  let lines: string[] | undefined;
  const getLine = (index: number) => {
    lines ??= source.split('\n');
    return lines[index] ?? '';
  };
  let depth = 0;
  let htmlEndLine = 0;
  tokens.forEach(({ type, map, markup, tag, content, meta }, index) => {
    if (type === 'list_item_close' || type === 'blockquote_close') depth--;
    if (!map || type === 'inline') return;
    const [startLine, endLine] = map;
    if (type === 'heading_open') {
      const [title = '', secondLine] = (tokens[index + 1]?.content ?? '').split('\n', 2);
      const isSetext = !markup.startsWith('#');
      const isWeak = isSetext && isLenient && (secondLine !== undefined || getLine(endLine - 1).trim().length < 3);
      const isSection = isSetext
        ? depth === 0 && !isWeak && !title.startsWith('|')
        : depth === 0 || /^ {0,3}#/.test(getLine(startLine));
      if (isSection && startLine >= htmlEndLine) {
        blocks.push({ kind: 'heading', startLine, endLine, depth, level: Number(tag[1]), title: title.trimEnd() });
      } else if (isSetext && getLine(endLine - 1).trim().length >= 3) {
        blocks.push({ kind: 'paragraph', startLine, endLine: endLine - 1, depth });
        blocks.push({ kind: 'thematicBreak', startLine: endLine - 1, endLine, depth });
      } else blocks.push({ kind: 'paragraph', startLine, endLine, depth });
    } else if (type === 'fence') {
      blocks.push({ kind: 'fence', startLine, endLine, depth, isClosed: meta?.isClosed === true });
    } else if (type === 'html_block') {
      htmlEndLine = Number(meta?.htmlEndLine);
      blocks.push({ kind: /^\s*<!--/.test(content) ? 'comment' : 'html', startLine, endLine, depth });
    } else if (type === 'list_item_open') {
      blocks.push({ kind: '.)'.includes(markup) ? 'orderedItem' : 'bulletItem', startLine, endLine, depth });
    } else {
      const kind = KIND_BY_TOKEN_TYPE.get(type);
      if (kind) blocks.push({ kind, startLine, endLine, depth });
    }
    if (type === 'list_item_open' || type === 'blockquote_open') depth++;
  });
  return blocks;
}

const OUTLINE_KINDS = new Set<Block['kind']>(['frontMatter', 'heading', 'fence', 'comment', 'thematicBreak']);
/** Matches every line that can start a block of `OUTLINE_KINDS` or HTML, or underline a heading, in any container. */
const STRUCTURAL_LINE = /^[-=*_+> \t\d.)]*(?:```|~~~|<|#|[-=*_][ \t]*$)/;
const SIMPLE_HEADING = /^(#{1,6}) +([^\s#](?:.*[^\s#])?)$/s;
const SIMPLE_COMMENT = /^<!--[^<>]*-->$/;

/**
 * Returns the blocks of `parseBlocks` that have one of `OUTLINE_KINDS`. If all of them are unindented one-line headings
 * and comments, no line depends on another, so markdown-it is not loaded.
 */
export function parseOutline(text: string, options?: ParseOptions): Block[] {
  const blocks: Block[] = [];
  const isSimple = text.split(/\r\n?|\n/).every((line, startLine) => {
    if (!STRUCTURAL_LINE.test(line)) return !line.startsWith('\ufeff');
    const range = { startLine, endLine: startLine + 1, depth: 0 };
    const [, hashes, title] = SIMPLE_HEADING.exec(line) ?? [];
    if (hashes && title) blocks.push({ kind: 'heading', ...range, level: hashes.length, title });
    else if (SIMPLE_COMMENT.test(line)) blocks.push({ kind: 'comment', ...range });
    else return false;
    return true;
  });
  return isSimple ? blocks : parseBlocks(text, options).filter(({ kind }) => OUTLINE_KINDS.has(kind));
}

export function listHeadings(text: string, options?: ParseOptions): Heading[] {
  return parseOutline(text, options).filter((block) => block.kind === 'heading');
}

/** Returns the first non-empty level-1 heading of `body`, which is a file's text after its front matter. */
export function findTitle(body: string): string | undefined {
  return listHeadings(body, { isLenient: true, isFragment: true }).find(({ level, title }) => level === 1 && title)
    ?.title;
}

/** Returns the 0-based indexes of the lines that are in a block of one of `kinds`. */
export function collectLineIndexes(blocks: readonly Block[], ...kinds: Block['kind'][]): Set<number> {
  const indexes = new Set<number>();
  for (const { kind, startLine, endLine } of blocks) {
    if (kinds.includes(kind)) for (let line = startLine; line < endLine; line++) indexes.add(line);
  }
  return indexes;
}

/** A heading and the text up to the next heading of the same or a lower `level`. */
export interface Section {
  readonly level: number;
  readonly title: string;
  /** The offset of the heading's line in the text, after any BOM. */
  readonly start: number;
  /** Exclusive offset. */
  end: number;
  /** The index of the enclosing section, or -1. */
  readonly parent: number;
}

/** Returns the sections of `text` in source order. A heading with an empty title starts none. */
export function listSections(text: string): Section[] {
  const sections: Section[] = [];
  const openIndexes: number[] = [];
  const lineEnding = /\r\n?|\n/g;
  let [line, start] = [0, text.startsWith('\ufeff') ? 1 : 0];
  for (const { level, title, startLine } of listHeadings(text)) {
    if (!title) continue;
    for (; line < startLine && lineEnding.test(text); line++) start = lineEnding.lastIndex;
    let enclosing = sections[openIndexes.at(-1) ?? -1];
    while (enclosing && enclosing.level >= level) {
      enclosing.end = start;
      openIndexes.pop();
      enclosing = sections[openIndexes.at(-1) ?? -1];
    }
    sections.push({ level, title, start, end: text.length, parent: openIndexes.at(-1) ?? -1 });
    openIndexes.push(sections.length - 1);
  }
  return sections;
}
