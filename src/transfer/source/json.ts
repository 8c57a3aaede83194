import { isUtf8 } from 'node:buffer';
import { JSONParser } from '@streamparser/json';
import { CtxosError } from '../../platform/index.ts';
import { decodeText, type JsonFields, toJsonFields } from '../../text/index.ts';
import { createSizeLimitError, MAX_RECORD_BYTES, readEntryText, type SourceEntry } from './entry.ts';
import type { JsonHead } from './json-head.ts';

// The parser's message is omitted, since it quotes the input, which may contain a secret.
const createInvalidJsonError = (location: string) =>
  new CtxosError('bad_json', `It is not valid JSON${location}: truncated or damaged. Download or export it again.`);

export function parseSourceJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw createInvalidJsonError('');
  }
}

export const readEntryJson = async (entry: SourceEntry) =>
  parseSourceJson(await readEntryText(entry, MAX_RECORD_BYTES));

/** Streams the items of a top-level JSON array, or of the array under `key`. */
export async function* streamJsonItems(
  entry: SourceEntry & { json: JsonHead },
  key: string,
): AsyncGenerator<JsonFields> {
  const { value: headValue } = entry.json;
  const paths = [Array.isArray(headValue) ? '$.*' : Array.isArray(toJsonFields(headValue)[key]) ? `$.${key}.*` : '$'];
  const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: 64 * 1024 });
  const parsedItems: JsonFields[] = [];
  let [bytesRead, lastItemOffset, hasParseError] = [0, 0, false];
  parser.onValue = ({ value }) => parsedItems.push(toJsonFields(value));
  parser.onError = () => {
    hasParseError = true;
  };
  for await (const chunk of entry.readChunks()) {
    parser.write(chunk);
    bytesRead += chunk.length;
    if (parsedItems.length > 0) lastItemOffset = bytesRead;
    yield* parsedItems.splice(0);
    if (hasParseError) break;
    if (bytesRead - lastItemOffset > MAX_RECORD_BYTES)
      throw createSizeLimitError(`The item after byte ${lastItemOffset}`, MAX_RECORD_BYTES);
  }
  if (hasParseError || !parser.isEnded) throw createInvalidJsonError(` by byte ${bytesRead}`);
}

export type JsonLine = { line: number; record: JsonFields; error?: undefined } | { line: number; error: string };

function parseLine(parts: Buffer[], size: number, line: number): JsonLine | undefined {
  if (size > MAX_RECORD_BYTES) return { line, error: 'line over the size limit' };
  const bytes = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
  if (!isUtf8(bytes)) return { line, error: 'line that is not UTF-8' };
  const text = decodeText(bytes);
  if (text.trim() === '') return undefined;
  try {
    return { line, record: toJsonFields(JSON.parse(text)) };
  } catch {
    return { line, error: 'line that is not JSON' };
  }
}

/** Streams JSON Lines. `readline` has no line length limit, and also splits at U+2028 inside a string. */
export async function* streamJsonLines(entry: SourceEntry): AsyncGenerator<JsonLine> {
  let parts: Buffer[] = [];
  let [size, line] = [0, 0];
  const bufferPart = (part: Buffer) => {
    size += part.length;
    if (size <= MAX_RECORD_BYTES) parts.push(part);
  };
  for await (const chunk of entry.readChunks()) {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      bufferPart(chunk.subarray(start, end));
      const parsed = parseLine(parts, size, ++line);
      [parts, size, start] = [[], 0, end + 1];
      if (parsed) yield parsed;
    }
    bufferPart(chunk.subarray(start));
  }
  const lastLine = parseLine(parts, size, line + 1);
  if (lastLine) yield lastLine;
}
