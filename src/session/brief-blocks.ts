// The labelled parts of the brief, and the line that names what does not fit.
import { countBudgetTokens } from '../text/index.ts';
import type { FileOrigin } from '../workspace/index.ts';
import { type BlockItem, type FittedBlock, fitBlocks, type WeightedBlock } from './fit-blocks.ts';
import type { SectionKey } from './read-versions.ts';

export interface BriefItem extends BlockItem {
  /** Identifies the item in the chat's record of delivered context. */
  readonly deliveryKey?: string;
  readonly memoryId?: string;
}

export interface BriefBlock extends WeightedBlock {
  readonly items: readonly BriefItem[];
  /** Set if any item is not the user's own text. Such items start with `>`. */
  readonly untrustedOrigin?: Exclude<FileOrigin, 'own'> | undefined;
  /** The section that `remember` can replace, and its full text. */
  readonly section?: { readonly key: SectionKey; readonly text: string };
  /** Describes the omitted part for the last line of the brief. The default is "part of" and the label. */
  readonly describeOmission?: (omittedItemCount: number) => string;
  /** The call that returns the omitted items. The default is `recall`. */
  readonly omissionHint?: string;
  /** The number of further items that were never loaded. */
  readonly unloadedCount?: number;
}

/** Formats the line that names what `fittedBlocks` omit, or returns undefined if they omit nothing. */
function formatOmissions(fittedBlocks: readonly FittedBlock<BriefBlock>[]): string | undefined {
  const descriptionsByHint = new Map<string, string[]>();
  const truncatedLabels: string[] = [];
  for (const { block, shownItems } of fittedBlocks) {
    const omittedCount = block.items.length - shownItems.length + (block.unloadedCount ?? 0);
    if (omittedCount === 0) continue;
    if (block.describeOmission)
      descriptionsByHint.getOrInsert(block.omissionHint ?? 'recall', []).push(block.describeOmission(omittedCount));
    else truncatedLabels.push(block.label.replace(/^Also in |:$/g, ''));
  }
  const parts = [
    ...Array.from(descriptionsByHint, ([hint, descriptions]) => `${descriptions.join(', ')} (use ${hint})`),
    ...(truncatedLabels.length > 0 ? [`part of ${truncatedLabels.join(', ')} (use ops state.show {section})`] : []),
  ];
  return parts.length > 0 ? `Left out: ${parts.join('; ')}.` : undefined;
}

/** Fits `blocks`, and the line that names the omissions, in `maxTokens`. */
export function fitBlocksWithFooter(blocks: readonly BriefBlock[], maxTokens: number) {
  let reservedTokens = 0;
  for (;;) {
    const fittedBlocks = fitBlocks(blocks, maxTokens - reservedTokens);
    const omissions = formatOmissions(fittedBlocks);
    // In a very small brief, the list would displace the content.
    const footer = omissions && countBudgetTokens(omissions) > maxTokens / 2 ? 'Truncated: raise budget.' : omissions;
    const footerTokens = footer ? countBudgetTokens(footer) : 0;
    if (footerTokens <= reservedTokens) return { fittedBlocks, footer };
    if (footerTokens > maxTokens) return { fittedBlocks, footer: undefined };
    reservedTokens = footerTokens + 2;
  }
}
