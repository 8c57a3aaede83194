import { isUtf8 } from 'node:buffer';
import { diffArrays } from 'diff';
import { CtxosError } from '../../platform/index.ts';
import { decodeNormalizedText } from '../../text/index.ts';

/** Replaces the range from `start` to `end` with `text`. Offsets refer to the file's `decodeNormalizedText` form. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const LF = 0x0a;
const CR = 0x0d;
const BOM = Buffer.from('\ufeff');
const isLowSurrogate = (code: number) => code >= 0xdc00 && code <= 0xdfff;

/** Removes the common prefix and suffix of the old and new text, so that their bytes are not rewritten. */
function trimCommonAffixes(source: string, { start, end, text }: Splice): Splice {
  const maxCommonLength = Math.min(end - start, text.length);
  let prefixLength = 0;
  while (prefixLength < maxCommonLength && source[start + prefixLength] === text[prefixLength]) prefixLength++;
  if (isLowSurrogate(text.charCodeAt(prefixLength))) prefixLength--;
  let suffixLength = 0;
  while (
    suffixLength < maxCommonLength - prefixLength &&
    source[end - 1 - suffixLength] === text[text.length - 1 - suffixLength]
  )
    suffixLength++;
  if (suffixLength > 0 && isLowSurrogate(text.charCodeAt(text.length - suffixLength))) suffixLength--;
  // An explicit CRLF in `text` must not be split.
  if (suffixLength > 0 && text[text.length - suffixLength] === '\n' && text[text.length - suffixLength - 1] === '\r')
    suffixLength--;
  return {
    start: start + prefixLength,
    end: end - suffixLength,
    text: text.slice(prefixLength, text.length - suffixLength),
  };
}

/** Splits `splice` into smaller ones that exclude the unchanged segments. `boundary` delimits the segments. */
function splitSplice(source: string, splice: Splice, boundary: RegExp): Splice[] {
  const parts = diffArrays(source.slice(splice.start, splice.end).split(boundary), splice.text.split(boundary), {
    maxEditLength: 2000,
  });
  if (!parts) return [splice];
  const splices: Splice[] = [];
  let pending = { start: splice.start, end: splice.start, text: '' };
  for (const { added, removed, value } of parts) {
    const text = value.join('');
    if (added) pending.text += text;
    else if (removed) pending.end += text.length;
    else {
      splices.push(pending);
      pending = { start: pending.end + text.length, end: pending.end + text.length, text: '' };
    }
  }
  return [...splices, pending].map((part) => trimCommonAffixes(source, part));
}

/**
 * Reduces `splice` to the parts that differ, since unchanged lines may have other line endings or invalid UTF-8.
 * `isUniform` is true for valid UTF-8 without CRLF, which needs no line diff.
 */
function minimizeSplice(source: string, splice: Splice, isUniform: boolean): Splice[] {
  const byLine = isUniform ? [trimCommonAffixes(source, splice)] : splitSplice(source, splice, /(?<=\n)/);
  return byLine
    .flatMap((part) =>
      source.slice(part.start, part.end).includes('\ufffd') ? splitSplice(source, part, /([^\0-\x7f]+)/) : [part],
    )
    .filter(({ start, end, text }) => start < end || text !== '');
}

/** Converts increasing offsets in a file's normalized text to byte offsets. */
class ByteCursor {
  private offset = 0;
  private byteOffset: number;
  private readonly bytes: Buffer;
  private readonly text: string;

  constructor(bytes: Buffer, text: string) {
    this.bytes = bytes;
    this.text = text;
    this.byteOffset = bytes.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  }

  /** An ASCII character is one byte in any supported file, so only non-ASCII runs have to be measured. */
  private advanceNonAsciiRun(target: number): void {
    let [runEnd, byteEnd] = [this.offset, this.byteOffset];
    while (this.text.charCodeAt(runEnd) > 0x7f) runEnd++;
    while ((this.bytes[byteEnd] ?? 0) > 0x7f) byteEnd++;
    if (target < runEnd) {
      const [expectedPrefix, expectedSuffix] = [this.text.slice(this.offset, target), this.text.slice(target, runEnd)];
      const runBytes = this.bytes.subarray(this.byteOffset, byteEnd);
      let length = Math.min(Buffer.byteLength(expectedPrefix), runBytes.length);
      while (
        length > 0 &&
        (runBytes.toString('utf8', 0, length) !== expectedPrefix ||
          runBytes.toString('utf8', length) !== expectedSuffix)
      )
        length--;
      [runEnd, byteEnd] = [target, this.byteOffset + length];
    }
    [this.offset, this.byteOffset] = [runEnd, byteEnd];
  }

  advanceTo(target: number): number {
    while (this.offset < target) {
      if (this.text.charCodeAt(this.offset) > 0x7f) this.advanceNonAsciiRun(target);
      else {
        this.byteOffset += this.bytes[this.byteOffset] === CR && this.bytes[this.byteOffset + 1] === LF ? 2 : 1;
        this.offset++;
      }
    }
    return this.byteOffset;
  }
}

/** Returns whether the line at byte `offset` ends in CRLF. An unterminated last line follows the previous line. */
function endsWithCrlf(bytes: Buffer, offset: number): boolean {
  const nextNewline = bytes.indexOf(LF, offset);
  return bytes[(nextNewline >= 0 ? nextNewline : bytes.lastIndexOf(LF)) - 1] === CR;
}

/** Applies sorted, non-overlapping `splices` to `bytes`, preserving every byte that they do not change. */
export function spliceBytes(path: string, bytes: Buffer, splices: readonly Splice[]): Buffer {
  const source = decodeNormalizedText(bytes);
  const isValidUtf8 = isUtf8(bytes);
  const hasCrlf = bytes.includes('\r\n');
  const cursor = new ByteCursor(bytes, source);
  const chunks: Uint8Array[] = [];
  let copiedOffset = 0;
  for (const { start, end, text } of splices.flatMap((splice) =>
    minimizeSplice(source, splice, isValidUtf8 && !hasCrlf),
  )) {
    const nonAsciiMatch = isValidUtf8 ? undefined : text.match(/[^\0-\x7f]/u);
    if (nonAsciiMatch) {
      throw new CtxosError(
        'encoding',
        `Cannot write non-ASCII character "${nonAsciiMatch[0]}": ${path} is not valid UTF-8. Use ASCII or an escape.`,
      );
    }
    const startByte = cursor.advanceTo(start);
    chunks.push(
      bytes.subarray(copiedOffset, startByte),
      Buffer.from(hasCrlf && endsWithCrlf(bytes, startByte) ? text.replace(/\r?\n/g, '\r\n') : text),
    );
    copiedOffset = cursor.advanceTo(end);
  }
  return Buffer.concat([...chunks, bytes.subarray(copiedOffset)]);
}
