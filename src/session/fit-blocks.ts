// Divides a token budget among the blocks of a brief.
import { countBudgetTokens, redactSecrets, truncateText } from '../text/index.ts';

export interface BlockItem {
  readonly line: string;
  /** Items are kept in ascending order of priority, and shown in their own order. The default is 1. */
  readonly priority?: number;
  /** Scales the line's estimated size. The default is 1. */
  readonly costFactor?: number;
}

export interface WeightedBlock {
  /** Prefixes a single item. Several items start on the line below it. */
  readonly label: string;
  readonly items: readonly BlockItem[];
  /** The block's relative share of the token budget when the blocks exceed it. */
  readonly weight: number;
  /** If true, an item is shown whole or not at all. Otherwise the first item that does not fit is truncated. */
  readonly hasAtomicItems?: boolean;
}

export interface FittedBlock<B extends WeightedBlock> {
  readonly block: B;
  readonly lines: string[];
  /** The items that `lines` shows whole. */
  readonly shownItems: readonly B['items'][number][];
  /** False if an item is omitted or truncated. */
  readonly whole: boolean;
}

/** Items of this priority are funded before any weight applies, in block order. */
export const RESERVED_PRIORITY = 0;
/** The fraction of the budget that the reserved items of one block, and of all blocks, may take. */
const [MAX_BLOCK_RESERVED_FRACTION, MAX_RESERVED_FRACTION] = [0.6, 0.8];
/** More than any block shows, so that a secret at the point of truncation is still redacted. */
const MAX_TEXT_CHARACTERS = 64 * 1024;
const MIN_TRUNCATED_LINE_LENGTH = 24;

/** Redacts `text` and splits it into non-empty lines without control characters. */
export function splitDisplayLines(text: string): string[] {
  return redactSecrets(text)
    .text.split(/[\n\u0085\u2028\u2029]/)
    .map((line) => line.replace(/(?!\t)\p{Cc}/gu, '').trimEnd())
    .filter(Boolean);
}

/** Converts each line of `text` to an item. */
export function toLineItems(text = ''): BlockItem[] {
  return splitDisplayLines(text.slice(0, MAX_TEXT_CHARACTERS)).map((line) => ({ line }));
}

interface MeasuredBlock<B extends WeightedBlock> {
  readonly block: B;
  readonly labelTokens: number;
  /** In order of priority, up to the first item beyond the budget. */
  readonly entries: readonly { index: number; tokens: number }[];
  readonly requiredTokens: number;
  readonly reservedTokens: number;
}

/** A brief is fitted again once the size of its last line is known. */
const tokenCounts = new WeakMap<BlockItem, number>();

function measureBlock<B extends WeightedBlock>(block: B, maxTokens: number): MeasuredBlock<B> {
  const getPriority = (index: number) => block.items[index]?.priority ?? 1;
  const labelTokens = block.items.length > 0 ? countBudgetTokens(block.label) : 0;
  const entries: { index: number; tokens: number }[] = [];
  let [requiredTokens, reservedTokens] = [labelTokens, 0];
  for (const index of [...block.items.keys()].sort((a, b) => getPriority(a) - getPriority(b))) {
    const item: BlockItem = block.items[index] ?? { line: '' };
    const { line } = item;
    const tokens =
      line.length > maxTokens * 4
        ? maxTokens + 1
        : tokenCounts.getOrInsertComputed(item, () => countBudgetTokens(line) * (item.costFactor ?? 1));
    entries.push({ index, tokens });
    requiredTokens += tokens;
    if (getPriority(index) === RESERVED_PRIORITY) reservedTokens = requiredTokens;
    if (requiredTokens > maxTokens) break;
  }
  return { block, labelTokens, entries, requiredTokens, reservedTokens };
}

function truncateLine(line: string, maxTokens: number): string | undefined {
  let length = Math.min(line.length - 1, Math.floor(maxTokens * 4));
  while (length >= MIN_TRUNCATED_LINE_LENGTH && countBudgetTokens(truncateText(line, length)) > maxTokens)
    length = Math.floor(length * 0.85);
  return length >= MIN_TRUNCATED_LINE_LENGTH ? truncateText(line, length) : undefined;
}

function fitBlock<B extends WeightedBlock>(
  { block, labelTokens, entries }: MeasuredBlock<B>,
  maxTokens: number,
): FittedBlock<B> & { usedTokens: number } {
  const linesByIndex = new Map<number, string>();
  let usedTokens = labelTokens;
  for (const { index, tokens } of entries) {
    const line = block.items[index]?.line ?? '';
    const isWhole = usedTokens + tokens <= maxTokens + 1e-6;
    const shownLine = isWhole ? line : block.hasAtomicItems ? undefined : truncateLine(line, maxTokens - usedTokens);
    if (shownLine !== undefined) {
      linesByIndex.set(index, shownLine);
      usedTokens += isWhole ? tokens : countBudgetTokens(shownLine);
    }
    if (!isWhole) break;
  }
  const lines = [...linesByIndex].sort((a, b) => a[0] - b[0]).map(([, line]) => line);
  const shownItems = block.items.filter(({ line }, index) => linesByIndex.get(index) === line);
  return {
    block,
    lines: lines.length === 1 ? [`${block.label} ${lines[0]}`] : lines.length > 0 ? [block.label, ...lines] : [],
    shownItems,
    whole: shownItems.length === block.items.length,
    usedTokens: lines.length > 0 ? usedTokens : 0,
  };
}

/** Funds reserved items, then divides the rest by weight, redistributing the share that a short block does not use. */
export function fitBlocks<B extends WeightedBlock>(blocks: readonly B[], maxTokens: number): FittedBlock<B>[] {
  let remainingTokens = maxTokens;
  const allocations = blocks.map((block) => {
    const measured = measureBlock(block, maxTokens);
    const reservableTokens = remainingTokens - maxTokens * (1 - MAX_RESERVED_FRACTION);
    const floorTokens = Math.max(
      0,
      Math.min(measured.reservedTokens, maxTokens * MAX_BLOCK_RESERVED_FRACTION, reservableTokens),
    );
    remainingTokens -= floorTokens;
    const demand = (measured.requiredTokens - floorTokens) / block.weight;
    return { measured, floorTokens, demand, fitted: fitBlock(measured, 0) };
  });
  let remainingWeight = blocks.reduce((sum, { weight }) => sum + weight, 0);
  for (const allocation of allocations.toSorted((a, b) => a.demand - b.demand)) {
    const { measured, floorTokens } = allocation;
    const shareTokens = (Math.max(0, remainingTokens) * measured.block.weight) / remainingWeight;
    allocation.fitted = fitBlock(measured, floorTokens + shareTokens);
    remainingTokens -= allocation.fitted.usedTokens - floorTokens;
    remainingWeight -= measured.block.weight;
  }
  return allocations.map(({ fitted }) => fitted);
}
