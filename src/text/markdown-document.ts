import { parseOutline, splitRawLines } from './markdown.ts';
import { decodeText, fromByteString, toByteString } from './text-file.ts';

export type MarkerName = 'updated' | 'offload';

/** One line of a file. `raw` is a byte string that includes the line ending, so writing it back is lossless. */
export interface MarkdownLine {
  readonly raw: string;
  /**
   * `code`: in a fenced block. `aside`: front matter or an HTML comment. `underline`: ends a setext heading. `marker`:
   * a "Last updated" or "Last context offload" line.
   */
  kind: 'text' | 'blank' | 'heading' | 'underline' | 'rule' | 'marker' | 'code' | 'aside';
  /** The heading level, 1 to 6. Undefined for other kinds. */
  level?: number;
}

export const MARKER_PATTERN = /^ {0,3}(?:[>-][ \t]*)?[*_]{0,2}last (updated|context offload)[*_]{0,2}:[*_]{0,2}[ \t]*/i;
const BOM = '\xef\xbb\xbf';

const encodeByteString = (text: string) => toByteString(Buffer.from(text));
const decodeByteString = (raw: string) => decodeText(fromByteString(raw)).replace(/\r\n?/g, '\n');

function classifyLines(content: string): MarkdownLine[] {
  const lines = splitRawLines(content).map((raw): MarkdownLine => {
    if (/^[ \t\r\n]*$/.test(raw)) return { raw, kind: 'blank' };
    return { raw, kind: MARKER_PATTERN.test(raw) ? 'marker' : 'text' };
  });
  for (const block of parseOutline(content, { isLenient: true })) {
    const firstLine = lines[block.startLine];
    if (!firstLine) continue;
    const setKind = (kind: MarkdownLine['kind']) => {
      for (const line of lines.slice(block.startLine, block.endLine)) line.kind = kind;
    };
    if (block.kind === 'fence') setKind('code');
    else if (block.kind === 'frontMatter' || (block.kind === 'comment' && /^ {0,3}</.test(firstLine.raw)))
      setKind('aside');
    else if (block.kind === 'thematicBreak' && /^ {0,3}[-=*_]{3,}\s*$/.test(firstLine.raw)) setKind('rule');
    else if (block.kind === 'heading') {
      // A marker followed by `---` is still a marker.
      const isMarker = firstLine.kind === 'marker';
      setKind(isMarker ? 'rule' : 'underline');
      Object.assign(firstLine, isMarker ? { kind: 'marker' } : { kind: 'heading', level: block.level });
    }
  }
  return lines;
}

/** An immutable Markdown file, as classified lines. An edit returns a new document and preserves all other bytes. */
export class MarkdownDocument {
  #lines: readonly MarkdownLine[] | undefined;
  private readonly bom: string;
  private readonly lineEnd: string;
  readonly raw: string;

  constructor(raw: string) {
    this.raw = raw;
    this.bom = raw.startsWith(BOM) ? BOM : '';
    this.lineEnd = raw.match(/\r\n?|\n/)?.[0] ?? '\n';
  }

  /** Parsed on first use, because callers that only hash or write `bytes` need no lines. */
  get lines(): readonly MarkdownLine[] {
    this.#lines ??= classifyLines(this.raw.slice(this.bom.length));
    return this.#lines;
  }

  static fromText(text: string): MarkdownDocument {
    return new MarkdownDocument(encodeByteString(text));
  }

  get bytes(): Buffer {
    return fromByteString(this.raw);
  }

  /** Encodes `text` as a byte string of complete lines with this file's line ending. */
  encodeLines(text: string): string {
    return encodeByteString(`${text}\n`).replaceAll('\n', this.lineEnd);
  }

  getRaw(start: number, end = this.lines.length): string {
    return this.lines
      .slice(start, end)
      .map((line) => line.raw)
      .join('');
  }

  /**
   * Returns the decoded, trimmed text of lines `start` to `end` (exclusive), without markers, comments or front matter.
   */
  getText(start = 0, end = this.lines.length): string {
    const visibleLines = this.lines.slice(start, end).filter(({ kind }) => kind !== 'marker' && kind !== 'aside');
    return decodeByteString(visibleLines.map((line) => line.raw).join('')).trim();
  }

  getHeadingTitle(index: number): string {
    return decodeByteString(this.lines[index]?.raw ?? '')
      .replace(/^ *#+/, '')
      .trim();
  }

  splice(start: number, end: number, raw: string): MarkdownDocument {
    const head = this.getRaw(0, start);
    const separator = raw && head && !/[\r\n]$/.test(head) ? this.lineEnd : '';
    return new MarkdownDocument(this.bom + head + separator + raw + this.getRaw(end));
  }

  /** Inserts the byte string `raw` before line `index`, separated from its neighbours by blank lines. */
  insert(index: number, raw: string): MarkdownDocument {
    const getSeparator = (line: MarkdownLine | undefined) => (line && line.kind !== 'blank' ? this.lineEnd : '');
    return this.splice(index, index, getSeparator(this.lines[index - 1]) + raw + getSeparator(this.lines[index]));
  }

  /**
   * Returns the index of the first line from `startIndex` that satisfies `predicate`, or the line count if none does.
   */
  findLineIndex(predicate: (line: MarkdownLine, index: number) => boolean, startIndex = 0): number {
    for (let index = startIndex; index < this.lines.length; index++) {
      const line = this.lines[index];
      if (line && predicate(line, index)) return index;
    }
    return this.lines.length;
  }

  /** The index of the first line after any front matter, leading comments and level-1 title. */
  get bodyStartIndex(): number {
    const firstContentIndex = this.findLineIndex(({ kind }) => kind !== 'aside' && kind !== 'blank');
    if (this.lines[firstContentIndex]?.level !== 1) return firstContentIndex;
    return this.findLineIndex(({ kind }) => kind !== 'underline', firstContentIndex + 1);
  }
}
