// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these patterns match terminal control sequences
import { StringDecoder } from 'node:string_decoder';
import { findUndecidedOffset, getTrailingContext, MAX_SECRET_LENGTH, MaskTable } from '../text/index.ts';
import { findOutputSecrets, type KnownSecret, maskSecrets } from './secrets.ts';

const CONTROL_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f]/;
const ALL_CONTROL_CHARACTERS = new RegExp(CONTROL_CHARACTER, 'g');
const ESCAPE_SEQUENCE =
  /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|[\]P_^][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[ -/]{0,4}[0-~])/g;
const CURSOR_TO_LINE_START = /\x1b\[[01]?G/g;
const CURSOR_UP = /\x1b\[(\d{0,3})[AF]/;

const FLUSH_THRESHOLD = 60_000;

function removeOverwrittenLines(text: string): string {
  const [firstSegment = '', ...segments] = text.split(CURSOR_UP);
  const lines = firstSegment.split('\n');
  for (let index = 0; index < segments.length; index += 2) {
    lines.length = Math.max(0, lines.length - 1 - Number(segments[index] || 1));
    for (const line of (segments[index + 1] ?? '').split('\n')) lines.push(line);
  }
  return lines.join('\n');
}

const applyCarriageReturns = (line: string) =>
  line.includes('\r') ? (line.split('\r').findLast((part) => part.trim()) ?? '') : line;

/** Applies carriage returns, backspaces and cursor movements, and removes all other control sequences. */
export function stripTerminalControls(raw: string): string {
  if (!CONTROL_CHARACTER.test(raw)) return raw;
  let text = raw.replaceAll('\r\n', '\n');
  if (text.includes('\x1b')) {
    if (CURSOR_UP.test(text)) text = removeOverwrittenLines(text);
    text = text.replace(CURSOR_TO_LINE_START, '\r').replace(ESCAPE_SEQUENCE, '');
  }
  if (text.includes('\r')) text = text.split('\n').map(applyCarriageReturns).join('\n');
  if (text.includes('\b')) text = text.replace(/[^\n\x08]\x08/g, '');
  return text.replace(ALL_CONTROL_CHARACTERS, '');
}

/** Converts an output stream to plain text with secrets masked, including secrets that span chunks. */
export class OutputSanitizer {
  private readonly decoder = new StringDecoder();
  private readonly masks = new MaskTable();
  private pending = '';
  /** The end of the emitted text, unmasked. */
  private context = '';
  private readonly secrets: readonly KnownSecret[];
  private readonly emit: (text: string) => void;

  constructor(secrets: readonly KnownSecret[], emit: (text: string) => void) {
    this.secrets = secrets;
    this.emit = emit;
  }

  write(chunk: Buffer): void {
    this.pending += this.decoder.write(chunk);
    if (this.pending.length >= FLUSH_THRESHOLD) this.flush();
    if (this.pending.length >= FLUSH_THRESHOLD * 4) this.flushLongLine();
  }

  /** Emits the complete lines in the buffer, except those that only later lines can identify as secrets. */
  flush(): void {
    const { pending } = this;
    const end = pending.lastIndexOf('\n', findUndecidedOffset(pending)) + 1;
    this.pending = pending.slice(end);
    if (end > 0) this.emit(this.maskChunk(stripTerminalControls(pending.slice(0, end))));
  }

  end(): void {
    const remainingText = this.maskChunk(stripTerminalControls(this.pending + this.decoder.end()));
    this.pending = '';
    if (remainingText) this.emit(remainingText.endsWith('\n') ? remainingText : `${remainingText}\n`);
  }

  /** Masks text that is not part of the stream. A value gets the same mask as in the stream. */
  mask(text: string): string {
    return maskSecrets(text, this.secrets, this.masks);
  }

  /** Masks the next part of the stream. It is scanned after `context`, which can contain a secret's name. */
  private maskChunk(chunk: string): string {
    const { length } = this.context;
    // `join` creates a flat string, which is faster to scan than the result of `+`.
    const text = [this.context, chunk].join('');
    const secrets = findOutputSecrets(text, this.secrets);
    this.context = getTrailingContext(text, secrets);
    const spans = secrets
      .filter(({ end }) => end > length)
      .map(({ start, end }) => ({ start: Math.max(0, start - length), end: end - length }));
    return this.masks.maskSpans(chunk, spans);
  }

  /** Emits the start of a line that exceeds the buffer limit, split at an index that is not inside a secret. */
  private flushLongLine(): void {
    const tail = this.pending.slice(-MAX_SECRET_LENGTH);
    const lastEscape = tail.lastIndexOf('\x1b');
    const rawTailStart = this.pending.length - (lastEscape < 0 ? 1 : MAX_SECRET_LENGTH - lastEscape);
    const text = stripTerminalControls(this.pending.slice(0, rawTailStart));
    let splitIndex = Math.max(0, text.length - MAX_SECRET_LENGTH);
    const searchStart = Math.max(0, splitIndex - MAX_SECRET_LENGTH);
    const spans = findOutputSecrets(text.slice(searchStart), this.secrets).map(
      ({ contextStart, end }) => [searchStart + contextStart, searchStart + end] as const,
    );
    for (const [start, end] of spans.sort(([a], [b]) => b - a))
      if (start < splitIndex && splitIndex < end) splitIndex = start;
    if (/[\udc00-\udfff]/.test(text[splitIndex] ?? '')) splitIndex--;
    this.pending = text.slice(splitIndex) + this.pending.slice(rawTailStart);
    if (splitIndex > 0) this.emit(`${this.maskChunk(text.slice(0, splitIndex))}\n`);
  }
}
