import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ChatFact, ChatFacts, FactQuery } from '../memory/index.ts';
import { ignoreErrors, toCtxosError } from '../platform/index.ts';
import { formatCount, TokenBudget } from '../text/index.ts';
import {
  type Base,
  type Caller,
  hasStore,
  recordAuditEvent,
  UNTRUSTED_ORIGIN_NOTICES,
  writeStateJson,
} from '../workspace/index.ts';
import { type ActiveTask, isActiveTaskOpen } from './active-task.ts';
import { type BriefBlock, fitBlocksWithFooter } from './brief-blocks.ts';
import { createChatBlocks, INSTRUCTIONS_LABEL } from './brief-chats.ts';
import { readCoreFileBlocks } from './brief-core-files.ts';
import { formatEditorName, toSanitizedLine } from './escape-markdown.ts';
import { type FittedBlock, RESERVED_PRIORITY } from './fit-blocks.ts';
import { recordReadVersions } from './read-versions.ts';
import { formatTaskWithinTokens, MAX_TASK_TOKENS } from './task-summary.ts';

interface BriefRequest {
  readonly base: Base;
  readonly caller: Caller;
  readonly writable: boolean;
  readonly maxTokens: number;
  readonly task: ActiveTask | undefined;
  readonly tasks: readonly ActiveTask[];
  /** The result of `BRIEF_FACT_QUERY` for the caller. */
  readonly chatFacts: ChatFacts;
  /** Lines from other modules, shown after the task. */
  readonly notices?: readonly string[];
}

interface Brief {
  /** Empty if there is nothing to resume. */
  readonly text: string;
  readonly stale: boolean;
  /** The keys of the memories, instructions and turns that `text` shows. */
  readonly deliveryKeys: readonly string[];
  readonly omitsInstructions: boolean;
}

/** Every editor accepts this much from a hook. */
export const MAX_BRIEF_TOKENS = 2000;
export const BRIEF_FACT_QUERY: FactQuery = { kind: 'brief', maxCharacters: 6500 };

const ESTIMATE_MARGIN = 0.96;
const OFFLOAD_REQUEST = 'Check it against the work, then remember {state, journal, offload: true}.';
const PERSONA_REQUEST = 'No persona yet: remember {persona} with your role, scope and voice here.';

/** Returns true only on the first call for `base`. */
function claimPersonaRequest(base: Base): boolean {
  const path = join(base.sharedDir, 'persona-asked.json');
  if (existsSync(path)) return false;
  writeStateJson(path, {});
  return true;
}

/** Prefixes untrusted text with `>`, so that it cannot impersonate ctxos or the user. */
export const formatChatFact = ({ line, isUntrusted }: ChatFact) => (isUntrusted ? `> ${line}` : line);

function createFactBlock({ facts, omittedCounts }: ChatFacts, isPinned: boolean): BriefBlock {
  const blockFacts = facts.filter((fact) => fact.isPinned === isPinned);
  return {
    label: isPinned ? 'Pinned:' : 'Memory:',
    weight: 6,
    hasAtomicItems: true,
    items: blockFacts.map((fact) => ({
      line: formatChatFact(fact),
      // A clone's pins must not displace the user's own text.
      priority: isPinned && !fact.isUntrusted ? RESERVED_PRIORITY : 1,
      deliveryKey: fact.deliveryKey,
      memoryId: fact.id,
    })),
    untrustedOrigin: blockFacts.some(({ isUntrusted }) => isUntrusted) ? 'repository' : undefined,
    unloadedCount: isPinned ? omittedCounts.pinned : omittedCounts.other,
    describeOmission: (count) =>
      isPinned ? formatCount(count, 'pinned fact') : formatCount(count, 'memory', 'memories'),
  };
}

/**
 * Composes the brief from which an agent resumes, within `maxTokens`: pinned facts, persona, task, last chat,
 * instructions, state, other facts and journal.
 */
export async function composeBrief(request: BriefRequest): Promise<Brief> {
  const { base, caller, writable, chatFacts } = request;
  const isTaskReadable = ({ client }: ActiveTask) => chatFacts.canReadCoreFiles || client === caller.client;
  const task = request.task && isTaskReadable(request.task) ? request.task : undefined;
  const notices = [...(request.notices ?? []), ...chatFacts.warnings];
  const { state, plannedStep, personaBlock, blackboardBlock, stateBlocks, trailingBlocks } = await readCoreFileBlocks(
    base,
    task,
    notices,
    chatFacts.canReadCoreFiles,
  );
  let chatBlocks: BriefBlock[] = [];
  try {
    if (chatFacts.canReadChats) chatBlocks = createChatBlocks(base, caller, task);
  } catch (error) {
    notices.push(`Earlier chats were skipped: ${toCtxosError(error).message}`);
  }

  const budget = new TokenBudget(request.maxTokens * ESTIMATE_MARGIN);
  const nextSteps = state?.sections.next.trim();
  // The agent's own next steps replace the task's derived step, unless they are exactly that step.
  const isNextStepInTask = plannedStep !== undefined && plannedStep === nextSteps;
  const taskLines = task
    ? formatTaskWithinTokens(task, plannedStep, Math.min(MAX_TASK_TOKENS, budget.remaining - 4))
    : [];
  const hasPlannedStepLine = isNextStepInTask && taskLines.includes(`Next: ${nextSteps}`);
  const headerLines = budget.takeLines(
    taskLines.filter((line) => !nextSteps || hasPlannedStepLine || !line.startsWith('Next: ')),
  );

  const leadingBlocks = [createFactBlock(chatFacts, true), personaBlock];
  const blocks: BriefBlock[] = [
    ...leadingBlocks,
    blackboardBlock,
    ...chatBlocks,
    ...stateBlocks,
    createFactBlock(chatFacts, false),
    ...trailingBlocks,
  ];
  const origin = blocks.find(({ untrustedOrigin }) => untrustedOrigin)?.untrustedOrigin;
  const warnings = budget.takeLines(origin ? [UNTRUSTED_ORIGIN_NOTICES[origin]] : []);
  const { stale = false, reason } = state?.freshness ?? {};
  if (stale) notices.push(`State is stale (${reason}): re-verify. ${writable ? OFFLOAD_REQUEST : ''}`.trim());
  const otherOpenTask = request.tasks
    .filter(isTaskReadable)
    .find((otherTask) => otherTask.id !== task?.id && otherTask.intent && isActiveTaskOpen(otherTask));
  if (otherOpenTask)
    notices.push(
      `Also open (${formatEditorName(otherOpenTask.client)}): ${toSanitizedLine(otherOpenTask.intent ?? '', 60)}`,
    );
  headerLines.push(...notices.filter((notice) => budget.take(notice)));
  const needsPersona = writable && state?.exists && personaBlock.items.length === 0 && budget.remaining > 60;
  if (needsPersona && ignoreErrors(() => claimPersonaRequest(base)))
    headerLines.push(...budget.takeLines([PERSONA_REQUEST]));

  // Untrusted text is never shown without its warning.
  const withoutUnlabelledText = (block: BriefBlock) =>
    block.untrustedOrigin && warnings.length === 0 ? { ...block, items: [], unloadedCount: block.items.length } : block;
  const { fittedBlocks, footer } = fitBlocksWithFooter(blocks.map(withoutUnlabelledText), budget.remaining);
  const shownItems = fittedBlocks.flatMap((fitted) => fitted.shownItems);
  const memoryIds = shownItems.flatMap(({ memoryId }) => memoryId ?? []);
  if (memoryIds.length > 0) await recordAuditEvent({ base, caller }, 'read', memoryIds);
  if (writable && hasStore(base)) {
    const shownSections = fittedBlocks.flatMap(({ block, whole }) =>
      block.section ? [{ ...block.section, whole: whole && !block.unloadedCount }] : [],
    );
    ignoreErrors(() => recordReadVersions(base, caller, shownSections));
  }
  const toLines = ({ block, lines }: FittedBlock<BriefBlock>) =>
    hasPlannedStepLine && block.section?.key === 'next' ? [] : lines;
  const lines = [
    ...warnings,
    ...fittedBlocks.slice(0, leadingBlocks.length).flatMap(toLines),
    ...headerLines,
    ...fittedBlocks.slice(leadingBlocks.length).flatMap(toLines),
    ...(footer ? [footer] : []),
  ];
  return {
    text: lines.join('\n'),
    stale,
    deliveryKeys: shownItems.flatMap(({ deliveryKey }) => deliveryKey ?? []),
    omitsInstructions: fittedBlocks.some(({ block, whole }) => block.label === INSTRUCTIONS_LABEL && !whole),
  };
}
