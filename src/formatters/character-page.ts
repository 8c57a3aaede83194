import type { TokenBudget } from '../text/index.ts';

/** Returns the part of `text` from character offset `from` that fits `budget`, followed by the next page's offset. */
export function formatCharacterPage(text: string, from: number, budget: TokenBudget): string {
  // A chunk is a line or at most 160 code points of one, so a page never splits a surrogate pair.
  const chunks = text.slice(from, from + Math.ceil(budget.remaining) * 4).match(/[^\n]{1,160}\n?|\n/gu) ?? [];
  const page = budget.takeLines(chunks, 20).join('');
  const end = from + page.length;
  return end < text.length ? `${page.trimEnd()}\n+${text.length - end} characters: from ${end}` : page;
}
