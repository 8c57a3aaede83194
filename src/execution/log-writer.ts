import { createHash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ensurePrivateDirectory, getErrorMessage } from '../platform/index.ts';

const BYTES_PER_MB = 2 ** 20;
const MAX_LOG_BYTES = 256 * BYTES_PER_MB;
const EXCERPT_SEGMENT_LENGTH = 2 * BYTES_PER_MB;
const ERROR_PATTERN = /rror|ERROR|FAIL|ailed|anic|not ok|xception|atal/;

/** The latest chunks of a stream, up to about `EXCERPT_SEGMENT_LENGTH` characters. */
class TailBuffer {
  readonly chunks: string[] = [];
  private size = 0;

  /** Appends `text` and returns the evicted chunks. */
  push(text: string): string[] {
    this.chunks.push(text);
    this.size += text.length;
    const evictedChunks: string[] = [];
    while (this.size > EXCERPT_SEGMENT_LENGTH && this.chunks.length > 1) {
      const oldest = this.chunks.shift() ?? '';
      this.size -= oldest.length;
      evictedChunks.push(oldest);
    }
    return evictedChunks;
  }
}

export interface LogSummary {
  readonly hash: string;
  /** The size of the sanitized output, including any part omitted from the file. */
  readonly bytes: number;
  /** The whole log up to 4 MB. Beyond that: its start, its end, and the first chunks between that match `ERROR_PATTERN`. */
  readonly excerpt: string;
  /** Why the log file is incomplete. Undefined if it is complete. */
  readonly truncationReason: string | undefined;
}

/** Writes sanitized output to a log file, and holds a bounded excerpt in memory. */
export class LogWriter {
  private readonly fileDescriptor: number;
  private readonly hash = createHash('sha256');
  private readonly tail = new TailBuffer();
  private readonly overflow = new TailBuffer();
  private buffer = Buffer.alloc(0);
  private excerptHead = '';
  private bytes = 0;
  private droppedBytes = 0;
  private writeError: string | undefined;
  private readonly maxBytes;

  constructor(path: string, maxBytes = MAX_LOG_BYTES) {
    this.maxBytes = maxBytes;
    ensurePrivateDirectory(dirname(path));
    this.fileDescriptor = openSync(path, 'w', 0o600);
  }

  write(text: string): void {
    if (this.bytes < this.maxBytes) this.bytes += this.appendToFile(text);
    else {
      this.bytes += Buffer.byteLength(text);
      for (const droppedChunk of this.overflow.push(text)) this.droppedBytes += Buffer.byteLength(droppedChunk);
    }
    for (const evictedChunk of this.tail.push(text)) {
      if (
        this.excerptHead.length < EXCERPT_SEGMENT_LENGTH ||
        (this.excerptHead.length < EXCERPT_SEGMENT_LENGTH * 2 && ERROR_PATTERN.test(evictedChunk))
      )
        this.excerptHead += evictedChunk;
    }
  }

  get recentOutput(): string {
    return this.tail.chunks.slice(-20).join('');
  }

  close(): LogSummary {
    const truncationNote =
      this.droppedBytes > 0 ? `${Math.ceil(this.droppedBytes / BYTES_PER_MB)} MB cut from its middle` : undefined;
    if (truncationNote) this.appendToFile(`[${truncationNote}]\n`);
    for (const text of this.overflow.chunks) this.appendToFile(text);
    closeSync(this.fileDescriptor);
    const excerpt = this.excerptHead + this.tail.chunks.join('');
    return {
      hash: this.hash.digest('hex'),
      bytes: this.bytes,
      excerpt,
      truncationReason: this.writeError ?? truncationNote,
    };
  }

  private appendToFile(text: string): number {
    if (this.buffer.length < text.length * 3) this.buffer = Buffer.allocUnsafe(text.length * 4);
    const bytes = this.buffer.subarray(0, this.buffer.write(text));
    try {
      if (!this.writeError) writeFileSync(this.fileDescriptor, bytes);
    } catch (error) {
      // A write error, such as a full disk, truncates the log but must not affect the verdict.
      this.writeError = `incomplete: ${getErrorMessage(error)}`;
    }
    this.hash.update(bytes);
    return bytes.length;
  }
}
