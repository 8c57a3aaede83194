import {
  ExcerptBuilder,
  formatMemorySuffix,
  type RecallHit,
  type RecallQueryTerm,
  resolveMemoryAnchors,
  type SearchedBase,
  toSingleLine,
} from '../memory/index.ts';
import { estimateTokens, type TokenBudget } from '../text/index.ts';
import { isRepositoryText } from '../workspace/index.ts';

/** The citation and labels that surround a hit's text. */
type HitAffixes = readonly [prefix: string, suffix: string];

const MIN_EXCERPT_LENGTH = 60;
/** In characters. The caller reads a longer hit by passing its citation. */
const MAX_EXCERPT_LENGTH = 900;

export async function formatHitAffixes(
  { context, memoryService, name }: SearchedBase,
  hit: RecallHit,
): Promise<HitAffixes> {
  const citationPrefix = `[${toSingleLine(hit.citation, 300)}] ${name ? `in ${toSingleLine(name, 200)}: ` : ''}`;
  if (hit.kind === 'memory') {
    const resolutions = await resolveMemoryAnchors(context, hit.memory);
    return [citationPrefix, ` ${formatMemorySuffix(memoryService, hit.memory, resolutions)}`];
  }
  if (hit.kind === 'turn') {
    const speakerLabel = [toSingleLine(hit.turn.speaker, 40), hit.turn.time?.slice(0, 10)].filter(Boolean).join(' ');
    return [`${citationPrefix}${speakerLabel}: `, ''];
  }
  const title = hit.title && !hit.text.slice(0, 400).includes(hit.title) ? `${toSingleLine(hit.title, 60)}: ` : '';
  return [citationPrefix + title, (await isRepositoryText(context.base, hit.path)) ? ' (repository text)' : ''];
}

const estimateLineTokens = (line: string) => Math.max(estimateTokens(`${line}\n`), (Buffer.byteLength(line) + 1) / 4);

/**
 * Formats one line for each leading hit that fits in `budget`. Short hits are shown in full; long hits are excerpted
 * and divide the remaining tokens, weighted by rank.
 */
export function formatHitLines(
  hits: readonly { text: string; affixes: HitAffixes }[],
  terms: readonly RecallQueryTerm[],
  budget: TokenBudget,
): string[] {
  const items = hits.map(({ text, affixes: [prefix, suffix] }, rank) => {
    const excerpt = new ExcerptBuilder(text, terms);
    const formatAtLength = (length: number) => prefix + excerpt.extract(Math.round(length)) + suffix;
    const line = formatAtLength(MIN_EXCERPT_LENGTH);
    const length = Math.min(excerpt.fullText.length, MAX_EXCERPT_LENGTH);
    return { formatAtLength, line, minTokens: estimateLineTokens(line), length, weight: 1 + 2 / (rank + 1) };
  });
  let remainingTokens = budget.remaining - 0.01;
  const displayedItems = [];
  for (const item of items) {
    if (item.minTokens > remainingTokens) break;
    remainingTokens -= item.minTokens;
    displayedItems.push(item);
  }
  let remainingWeight = displayedItems.reduce((sum, { weight }) => sum + weight, 0);
  const getLengthPerWeight = ({ length, weight }: (typeof items)[number]) => (length - MIN_EXCERPT_LENGTH) / weight;
  for (const item of displayedItems.toSorted((a, b) => getLengthPerWeight(a) - getLengthPerWeight(b))) {
    const allowedTokens = item.minTokens + (remainingTokens * item.weight) / remainingWeight;
    remainingWeight -= item.weight;
    for (
      let length = Math.min(item.length, MIN_EXCERPT_LENGTH + 4 * (allowedTokens - item.minTokens));
      length > MIN_EXCERPT_LENGTH;
    ) {
      const line = item.formatAtLength(length);
      const tokenCount = estimateLineTokens(line);
      if (tokenCount <= allowedTokens) {
        [item.line, remainingTokens] = [line, remainingTokens - (tokenCount - item.minTokens)];
        break;
      }
      length *= Math.min(0.95, allowedTokens / tokenCount);
    }
  }
  return budget.takeLines(displayedItems.map(({ line }) => line));
}
