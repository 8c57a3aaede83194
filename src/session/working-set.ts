// The working set of an intent, for `explore` and for hooks.
import {
  buildWorkingSet,
  type CodeBlock,
  type CodeFinding,
  collectEvidence,
  createSlotStore,
  getContextIndex,
  isQuestion,
  loadCommitHistory,
  rankRelevantFiles,
  type WorkingSet,
} from '../code/index.ts';
import { listPassedCommands } from '../execution/index.ts';
import { getMapContextLines } from '../map/index.ts';
import { findAnchoredMemories, findRelevantMemories } from '../memory/index.ts';
import { countBudgetTokens } from '../text/index.ts';
import { isPerson, type OperationContext } from '../workspace/index.ts';
import { findSentCode, recordSentCode } from './sent-code.ts';

export interface WorkingSetRequest {
  readonly intent: string;
  /** The maximum size of the formatted reply, in tokens. */
  readonly budget: number;
  readonly pathFilter?: (path: string) => boolean;
}

export interface IntentWorkingSet extends WorkingSet {
  readonly intent: string;
  readonly budget: number;
  /** The map context, rules and memories of the findings. */
  readonly memoryLines: readonly string[];
  /** The `blocks` that this chat has already received unchanged, and that the intent does not name. */
  readonly sentBlocks: ReadonlySet<CodeBlock>;
}

/** For the first line of the reply, which quotes the intent. */
const TITLE_TOKENS = 25;
/** The note that replaces omitted code has about this many tokens, so less code is sent again. */
const MIN_OMITTED_TOKENS = 120;
const MAX_PASSED_COMMANDS = 30;

/** Returns the map context of `findings`, their anchored memories, and then other memories relevant to `intent`. */
export async function findContextLines(
  context: OperationContext,
  intent: string,
  findings: readonly CodeFinding[],
): Promise<string[]> {
  // A warm-up discards its result, so its reads must not count as uses or enter the audit log.
  if (context.caller.via === 'system') return [];
  const locations = findings.map(({ file, declaration }) => ({
    path: file.path,
    symbols: declaration && [declaration.qualifiedName],
  }));
  const anchored = await findAnchoredMemories(context, locations);
  const relevantLines = await findRelevantMemories(context, intent, { except: new Set(anchored.map(({ id }) => id)) });
  return [...(await getMapContextLines(context, locations)), ...anchored.map(({ line }) => line), ...relevantLines];
}

function findOmissibleBlocks(
  context: OperationContext,
  intent: string,
  intentNames: ReadonlySet<string>,
  blocks: readonly CodeBlock[],
): Set<CodeBlock> {
  const isNamed = ({ file, first, last }: CodeBlock) =>
    intent.includes(file.path) ||
    file.declarations.some(({ name, line }) => first <= line && line <= last && intentNames.has(name));
  const sentBlocks = findSentCode(context, blocks).filter((block) => !isNamed(block));
  const savedTokens = sentBlocks.reduce((sum, { tokens }) => sum + tokens, 0);
  return new Set(savedTokens < MIN_OMITTED_TOKENS ? [] : sentBlocks);
}

/** Finds the working set of an intent. It records nothing, so a caller may discard a result of low `confidence`. */
export async function findWorkingSet(
  context: OperationContext,
  { intent, budget, pathFilter }: WorkingSetRequest,
): Promise<IntentWorkingSet> {
  const ranked = await rankRelevantFiles(context, intent, pathFilter);
  const index = await getContextIndex(context);
  const evidence = await collectEvidence(index, await loadCommitHistory(context.base), intent, ranked, pathFilter);
  const memoryLines = await findContextLines(context, intent, evidence.findings);
  const workingSet = await buildWorkingSet(index, evidence, {
    budget: budget - TITLE_TOKENS - countBudgetTokens(memoryLines.join('\n')),
    needsTestExample: !isQuestion(intent),
    isCompact: context.caller.via === 'hook',
    passedCommands: listPassedCommands(context.base, MAX_PASSED_COMMANDS),
  });
  const sentBlocks = findOmissibleBlocks(context, intent, evidence.intentNames, workingSet.blocks);
  return { ...workingSet, intent, budget, memoryLines, sentBlocks };
}

export type SlotNumbers = ReadonlyMap<CodeFinding, number | undefined>;

/**
 * Allocates a slot for each symbol among the findings, formats the working set, and records the blocks that the reply
 * shows as sent. `format` is `formatWorkingSet`, which this module cannot import.
 */
export function deliverWorkingSet<Reply extends { readonly shownBlocks: readonly CodeBlock[] }>(
  context: OperationContext,
  workingSet: IntentWorkingSet,
  format: (workingSet: IntentWorkingSet, slotNumbers: SlotNumbers) => Reply,
): Reply {
  const symbols = workingSet.findings.flatMap((finding) =>
    finding.declaration ? [{ file: finding.file, declaration: finding.declaration, finding }] : [],
  );
  // All CLI calls share one agent id, so slot numbers are not reused there.
  const numbers = symbols.length > 0 ? createSlotStore(context).allocate(symbols, !isPerson(context.caller)) : [];
  const reply = format(workingSet, new Map(symbols.map(({ finding }, index) => [finding, numbers[index]])));
  recordSentCode(context, reply.shownBlocks);
  return reply;
}
