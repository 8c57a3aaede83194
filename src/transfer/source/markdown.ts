import { type JsonFields, parseBlocks, parseLenientYaml, splitFrontMatter, toJsonFields } from '../../text/index.ts';

export interface SourceDocument {
  readonly meta: JsonFields;
  readonly body: string;
  /** The 1-based line of the file on which `body` starts. */
  readonly bodyLine: number;
}

export const extractFrontMatter = (text: string) => splitFrontMatter(text).yaml;

export function parseSourceDocument(text: string): SourceDocument {
  // Text that was pasted from a web page has no-break spaces, which Markdown does not accept after a marker.
  const { head, yaml, body } = splitFrontMatter(text.replaceAll('\u00a0', ' '));
  return { meta: toJsonFields(parseLenientYaml(yaml)), body, bodyLine: head.split('\n').length };
}

/** Accepts an array or a comma-separated string. Commas inside `{a,b}` belong to a glob. */
export function parseCommaList(value: unknown): string[] {
  const items = Array.isArray(value) ? value : typeof value === 'string' ? value.match(/(?:\{[^{}]*\}|[^,])+/g) : [];
  return (items ?? [])
    .map((item) =>
      String(item)
        .trim()
        .replace(/^["']|["']$/g, ''),
    )
    .filter(Boolean);
}

export interface SourceBlock {
  readonly kind: 'heading' | 'paragraph' | 'bullet' | 'step' | 'code' | 'table';
  readonly line: number;
  text: string;
}

/** Notes also use `•` bullets, tables, and lists that CommonMark reads as part of a paragraph. */
function classifyProseLine(line: string): SourceBlock['kind'] {
  if (/^\s*[-*+•]\s/.test(line)) return 'bullet';
  if (/^\s*\d{1,3}[.)]\s/.test(line)) return 'step';
  return /^\s*\|/.test(line) ? 'table' : 'paragraph';
}

const COMMENT = /<!--.*?(?:-->|$)/gs;
const LEADING_COMMENT = /^[ \t]*<!--(?:(?!<!--).)*?-->/gms;

const getIndentWidth = (line: string) => line.search(/\S/);
const isListItem = (block: SourceBlock | undefined) => block?.kind === 'bullet' || block?.kind === 'step';

/** Returns the top-level Markdown blocks, without comments. A list item includes its indented content. */
export function parseSourceBlocks(body: string, firstLine = 1): SourceBlock[] {
  const lines = body.split(/\r\n?|\n/);
  const parsed = parseBlocks(body, { isLenient: true, isFragment: true });
  for (const { kind, startLine, endLine } of parsed) {
    // An indented comment inside an HTML element is parsed as a paragraph or as indented code.
    if (kind !== 'comment' && kind !== 'paragraph' && kind !== 'indentedCode') continue;
    const source = lines.slice(startLine, endLine).join('\n');
    if (!source.includes('-->')) continue;
    const visible = source.replace(kind === 'comment' ? COMMENT : LEADING_COMMENT, (comment) =>
      comment.replace(/[^\n]+/g, ''),
    );
    for (const [offset, line] of visible.split('\n').entries()) lines[startLine + offset] = line.trimEnd();
  }
  const blocks: SourceBlock[] = [];
  let lastLine = 0;
  const append = (kind: SourceBlock['kind'], startLine: number, endLine: number, isContinuation = false) => {
    const blockLines = lines.slice(startLine, endLine).map((line) => (kind === 'code' ? line : line.trimEnd()));
    const text = blockLines.join('\n').trimEnd();
    const currentBlock = blocks.at(-1);
    const isNested =
      currentBlock &&
      isListItem(currentBlock) &&
      getIndentWidth(text) > getIndentWidth(lines[currentBlock.line - firstLine] ?? '');
    if (currentBlock && (isNested || isContinuation)) currentBlock.text += '\n'.repeat(startLine - lastLine) + text;
    else blocks.push({ kind, line: firstLine + startLine, text });
    lastLine = startLine + text.split('\n').length - 1;
  };
  for (const block of parsed) {
    const { startLine, endLine } = block;
    if (block.depth > 0 || block.kind === 'thematicBreak') continue;
    if (block.kind === 'heading') {
      blocks.push({ kind: 'heading', line: firstLine + startLine, text: `${'#'.repeat(block.level)} ${block.title}` });
    } else if (block.kind === 'fence') append('code', startLine, endLine);
    else if (block.kind === 'bulletItem') append('bullet', startLine, endLine);
    else if (block.kind === 'orderedItem') append('step', startLine, endLine);
    else {
      for (let line = startLine; line < endLine; line++) {
        if (!lines[line]?.trim()) continue;
        const [kind, currentBlock] = [classifyProseLine(lines[line] ?? ''), blocks.at(-1)];
        const isSameKind = kind === currentBlock?.kind && !isListItem(currentBlock);
        append(
          kind,
          line,
          line + 1,
          line === lastLine + 1 && (isSameKind || (kind === 'paragraph' && isListItem(currentBlock))),
        );
      }
    }
  }
  return blocks;
}
