import { memoizeResult } from '../platform/index.ts';

// Approximates the pre-tokenization of byte-pair tokenizers: words, digit groups, punctuation and white space.
const getPiecePattern = memoizeResult(
  () =>
    /[^\r\n\p{L}\p{N}]?(?:[A-Z]+[a-z]*|[a-z]+|\p{L}\p{M}*)|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+/gu,
);

// Hashes and base64 look like short words, but few of those are in the vocabulary.
const LONG_RUN = /[\w+/-]{32,}/g;

function estimateWordTokens(piece: string): number {
  const prefixTokens = /^[^ A-Za-z]/.test(piece) ? 0.3 : 0;
  // Capitals and runs of consonants are seldom in the vocabulary as a whole.
  const isRare = /[A-Z]{2}|[^\W_aeiouy]{4}|^\W?[^\W_aeiouy]{2,}$/.test(piece);
  return prefixTokens + (isRare ? Math.max(1, piece.length / 2.2) : 1 + Math.max(0, piece.length - 6) * 0.14);
}

function estimatePieceTokens(piece: string): number {
  const extraBytes = Buffer.byteLength(piece) - piece.length;
  if (extraBytes > 0)
    return extraBytes === 1 ? 0.75 : extraBytes * 0.55 + (piece.match(/[\ud800-\udbff]/g)?.length ?? 0) * 2;
  if (/[A-Za-z]/.test(piece)) return estimateWordTokens(piece);
  const punctuation = piece.trim();
  if (punctuation.length <= 2 || /\d/.test(punctuation)) return 1 + Math.floor(piece.length / 12);
  return /^(.)\1+$/.test(punctuation) ? 1 + punctuation.length / 12 : punctuation.length / 2.2;
}

/** Code repeats few pieces. A plain map, since an LRU cache's lookup costs as much as the estimate. */
const tokensByPiece = new Map<string, number>();
const MAX_CACHED_PIECES = 20_000;
/** V8 stores a longer substring as a view, which would retain the whole text. */
const MAX_CACHED_PIECE_LENGTH = 12;

function getPieceTokens(piece: string): number {
  let tokens = tokensByPiece.get(piece);
  if (tokens === undefined) {
    tokens = estimatePieceTokens(piece);
    if (tokensByPiece.size === MAX_CACHED_PIECES) tokensByPiece.clear();
    if (piece.length <= MAX_CACHED_PIECE_LENGTH) tokensByPiece.set(piece, tokens);
  }
  return tokens;
}

/**
 * Estimates o200k tokens, erring high, since a budget is a ceiling. The real tokenizer would add its 200,000-entry
 * vocabulary to the start-up time and memory of every process.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const piece of text.match(getPiecePattern()) ?? []) tokens += getPieceTokens(piece);
  for (const run of text.match(LONG_RUN) ?? []) if (/\d\D+\d/.test(run)) tokens += run.length * 0.14;
  return tokens * 1.07;
}

// Limits a reply of 2,000 tokens to 8 KB, the lowest size at which an editor truncates tool output.
export const BYTES_PER_TOKEN = 4;

/** Returns the most that `TokenBudget.take` deducts for `text`, in tokens. */
export function countBudgetTokens(text: string): number {
  return Math.max(estimateTokens(`${text}\n`), (Buffer.byteLength(text) + 1) / BYTES_PER_TOKEN);
}

/** The remaining size of a reply, in tokens and in bytes. Each text is counted with a line end. */
export class TokenBudget {
  private bytes: number;
  private tokens: number;

  constructor(tokens: number) {
    this.tokens = tokens;
    this.bytes = tokens * BYTES_PER_TOKEN;
  }

  get remaining(): number {
    return Math.min(this.tokens, this.bytes / BYTES_PER_TOKEN);
  }

  /** Deducts `text` if it fits with `reserve` tokens to spare. Returns whether it fitted. */
  take(text: string, reserve = 0): boolean {
    const bytes = Buffer.byteLength(text) + 1;
    if (bytes > this.bytes - reserve * BYTES_PER_TOKEN) return false;
    const tokens = estimateTokens(`${text}\n`);
    if (tokens > this.tokens - reserve) return false;
    this.bytes -= bytes;
    this.tokens -= tokens;
    return true;
  }

  /** Deducts and returns the longest prefix of `lines` that fits. */
  takeLines(lines: Iterable<string>, reserve = 0): string[] {
    const taken: string[] = [];
    for (const line of lines) {
      if (!this.take(line, reserve)) break;
      taken.push(line);
    }
    return taken;
  }
}
