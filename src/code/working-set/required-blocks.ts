// Chooses the code that a working set shows before any other: the likeliest finding, and what the intent names.

import type { CodeIndex } from '../index/code-index.ts';
import type { CodeFinding } from '../query/findings.ts';
import { containsSpan } from '../source-text.ts';
import {
  type CodeBlock,
  createExcerptBlock,
  createFindingBlock,
  estimateBlockTokens,
  overlapsBlock,
  sumBlockTokens,
} from './blocks.ts';
import type { WorkingSetEvidence } from './evidence.ts';
import { isNamedAsCode } from './identifiers.ts';
import { findNamedBlocks } from './named-code.ts';
import { isFunction, type SegmentedFile } from './segments.ts';

/** A type whose members are ranked separately is shown whole only if it is this probable and this short. */
const [MIN_WHOLE_TYPE_PROBABILITY, MAX_WHOLE_TYPE_TOKENS] = [0.3, 1500];
/** The fraction of the budget, and the size, up to which a type that the intent names is shown whole. */
const [NAMED_TYPE_BUDGET_RATIO, MAX_NAMED_TYPE_TOKENS] = [0.7, 1800];
const [EXCERPT_BUDGET_RATIO, MAX_EXCERPT_TOKENS] = [0.6, 2000];
/** The fraction of the budget that the declarations that the intent names may take. */
const NAMED_BUDGET_RATIO = 0.5;

/** Returns the likeliest finding whole or, if it exceeds `maxTokens`, its best lines. */
function createPrimaryBlock(finding: CodeFinding, file: SegmentedFile, maxTokens: number): CodeBlock | undefined {
  const { declaration, probability } = finding;
  const block = createFindingBlock(file, finding);
  const isSplitType =
    declaration && !isFunction(declaration) && !file.segments.some((part) => containsSpan(part, finding));
  if (isSplitType && probability < MIN_WHOLE_TYPE_PROBABILITY) return undefined;
  if (estimateBlockTokens(block) <= (isSplitType ? Math.min(maxTokens, MAX_WHOLE_TYPE_TOKENS) : maxTokens))
    return block;
  const excerptTokens = Math.min(maxTokens * EXCERPT_BUDGET_RATIO, MAX_EXCERPT_TOKENS);
  return isSplitType ? undefined : createExcerptBlock(file, finding, excerptTokens);
}

/** Returns the whole type around `topFinding`, if a short intent names that type but not the finding, and it fits. */
function findNamedTypeBlock(
  { query, findings }: WorkingSetEvidence,
  topFinding: CodeFinding,
  file: SegmentedFile,
  budget: number,
) {
  const isNamed = ({ declaration }: CodeFinding) =>
    !!declaration && isNamedAsCode(query.text.slice(0, 300), declaration.name);
  const type = findings.find(
    (finding) =>
      finding.file === file &&
      finding.declaration?.kind === 'class' &&
      containsSpan(finding, topFinding) &&
      isNamed(finding),
  );
  const block = type && (type === topFinding || !isNamed(topFinding)) ? createFindingBlock(file, type) : undefined;
  const maxTokens = Math.min(MAX_NAMED_TYPE_TOKENS, budget * NAMED_TYPE_BUDGET_RATIO);
  return block && estimateBlockTokens(block) <= maxTokens ? block : undefined;
}

/** Returns those of `blocks` that fit in `maxTokens` and overlap no earlier one. */
function takeDisjointBlocks(blocks: readonly CodeBlock[], maxTokens: number): CodeBlock[] {
  const taken: CodeBlock[] = [];
  let remainingTokens = maxTokens;
  for (const block of blocks) {
    const tokens = estimateBlockTokens(block);
    if (tokens > remainingTokens || taken.some((other) => overlapsBlock(other, block.file.path, block))) continue;
    taken.push(block);
    remainingTokens -= tokens;
  }
  return taken;
}

/** `requiredBlocks` starts with `primaryBlock`, and fits in `maxTokens`, the part of `budget` that is left for code. */
export async function selectRequiredBlocks(
  index: CodeIndex,
  evidence: WorkingSetEvidence,
  { topFinding, topFile }: { topFinding: CodeFinding | undefined; topFile: SegmentedFile | undefined },
  budget: number,
  maxTokens: number,
) {
  const namedBlocks = takeDisjointBlocks(
    topFinding ? await findNamedBlocks(index, evidence) : [],
    maxTokens * NAMED_BUDGET_RATIO,
  );
  const otherNamedTokens = sumBlockTokens(
    namedBlocks.filter((block) => !topFile || !topFinding || !overlapsBlock(block, topFile.path, topFinding)),
  );
  const primaryBlock =
    topFinding &&
    topFile &&
    (findNamedTypeBlock(evidence, topFinding, topFile, budget - otherNamedTokens) ??
      createPrimaryBlock(topFinding, topFile, maxTokens - otherNamedTokens));
  const requiredBlocks = takeDisjointBlocks([primaryBlock ?? [], namedBlocks].flat(), maxTokens);
  return { primaryBlock, requiredBlocks, hasNamedCode: namedBlocks.length > 0 };
}
