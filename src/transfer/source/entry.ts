import { isUtf8 } from 'node:buffer';
import { CtxosError } from '../../platform/index.ts';
import { decodeText } from '../../text/index.ts';

export const BYTES_PER_MB = 2 ** 20;
/** The limit on one buffered record: a conversation, a line, or a JSON file that cannot be streamed. */
export const MAX_RECORD_BYTES = 64 * BYTES_PER_MB;
const MAX_MARKDOWN_BYTES = 2 * BYTES_PER_MB;

/** One file of a source, on disk or in a zip. */
export interface SourceEntry {
  /** Relative to the source, with forward slashes. */
  readonly path: string;
  /** `path` with the source's parent directories, whose names identify some formats. Never stored. */
  readonly fullPath: string;
  /** The name used in memory sources and messages. It is never an absolute path. */
  readonly label: string;
  /** The absolute path, unless the file is in a zip. */
  readonly diskPath?: string | undefined;
  readonly size: number;
  /** For a symbolic link, the `path` of its target. */
  readonly linkTarget?: string | undefined;
  readChunks(): AsyncIterable<Buffer>;
}

/** A file, a directory or a zip, as a list of files. */
export interface ImportSource {
  readonly entries: readonly SourceEntry[];
  readonly isSingleFile: boolean;
  /** Symbolic links that were not followed because their targets are outside the source. */
  readonly linksOut: readonly string[];
  /** Finds a file that another file references. The result is always inside the source or the base. */
  find(path: string): SourceEntry | undefined;
  close(): void;
}

export function createSizeLimitError(subject: string, maxBytes: number): CtxosError {
  return new CtxosError('too_large', `${subject} is over the limit of ${maxBytes / BYTES_PER_MB} MB. Split it.`);
}

export async function readEntryBytes(entry: SourceEntry, maxBytes: number): Promise<Buffer> {
  if (entry.size > maxBytes) throw createSizeLimitError('The file', maxBytes);
  const chunks: Buffer[] = [];
  for await (const chunk of entry.readChunks()) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export const createNotUtf8Error = () => new CtxosError('not_utf8', 'It is not UTF-8 text. Save it as UTF-8.');

export async function readEntryText(entry: SourceEntry, maxBytes = MAX_MARKDOWN_BYTES): Promise<string> {
  const bytes = await readEntryBytes(entry, maxBytes);
  if (!isUtf8(bytes) || bytes.includes(0)) throw createNotUtf8Error();
  return decodeText(bytes).replace(/\r\n?/g, '\n');
}

const HEAD_BYTES = 64 * 1024;

/** Returns about the first `HEAD_BYTES` of `entry`, for format detection. */
export async function readEntryHead(entry: SourceEntry): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of entry.readChunks()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= HEAD_BYTES) break;
  }
  return decodeText(Buffer.concat(chunks));
}
