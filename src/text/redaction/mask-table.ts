import type { TextSpan } from './secret.ts';

const MASK = '[REDACTED]';
const MASK_PATTERN = /\[REDACTED(?:-(\d{1,9}))?\]/g;
const MAX_TABLE_SIZE = 50_000;

export const containsMask = (text: string) => text.includes('[REDACTED') && text.search(MASK_PATTERN) >= 0;
export const removeMasks = (text: string) => text.replace(MASK_PATTERN, ' ');
export const countMasks = (text: string) => text.match(MASK_PATTERN)?.length ?? 0;

/**
 * Numbers the distinct values of one output in order of appearance: `[REDACTED]`, `[REDACTED-2]` and so on. A mask is
 * not derived from its value, so it cannot confirm a guess.
 */
export class MaskTable {
  private readonly masksByValue = new Map<string, string>();
  private lastNumber = 0;

  getMask(value: string): string {
    // After an eviction, a repeated value gets a new number. Different values never share one.
    if (this.masksByValue.size >= MAX_TABLE_SIZE) this.masksByValue.clear();
    return (
      this.masksByValue.get(value) ??
      // The clone is a flat string, whereas a slice would keep its whole source text in memory.
      this.masksByValue.getOrInsert(
        structuredClone(value),
        ++this.lastNumber > 1 ? `[REDACTED-${this.lastNumber}]` : MASK,
      )
    );
  }

  /** Masks the sorted, non-overlapping `spans`. Line breaks and indentation inside a span are preserved. */
  maskSpans(text: string, spans: readonly TextSpan[]): string {
    if (spans.length === 0) return text;
    for (const [, number = 1] of text.matchAll(MASK_PATTERN)) this.lastNumber = Math.max(this.lastNumber, +number);
    const parts = spans.map(({ start, end }, index) => {
      const value = text.slice(start, end);
      const mask = this.getMask(value);
      return text.slice(spans[index - 1]?.end ?? 0, start) + value.replace(/\S[^\r\n]*/g, mask);
    });
    return parts.join('') + text.slice(spans.at(-1)?.end);
  }
}
