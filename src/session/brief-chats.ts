// Renders the last chat and the nominated instructions as blocks of the brief.
import {
  formatLocalDate,
  type LastChat,
  listNominatedInstructions,
  type NominatedInstruction,
  readLastChat,
} from '../memory/index.ts';
import { formatCount } from '../text/index.ts';
import type { Base, Caller } from '../workspace/index.ts';
import type { ActiveTask } from './active-task.ts';
import type { BriefBlock, BriefItem } from './brief-blocks.ts';
import { getTextDeliveryKey } from './delivered-context.ts';
import { formatEditorName, toSanitizedLine } from './escape-markdown.ts';
import { formatRelativeTime } from './freshness.ts';

/** The estimate exceeds the tokens of English prose by 15%. A hook, unlike a tool, may return the 9,000 bytes that result. */
const HOOK_PROSE_COST_FACTOR = 0.87;
export const INSTRUCTIONS_LABEL = "The user's instructions, newest first; a newer one overrides an older one:";
const MAX_INSTRUCTION_LENGTH = 400;
/** It exceeds the number of instructions that fit in a brief. */
const MAX_INSTRUCTIONS = 400;
const MAX_REQUESTS = 4;
const MAX_LENGTH = { earlierRequest: 200, lastRequest: 400, answer: 700 };

/** Keeps the start and the end of a long `text`, because an answer ends with its open question or next step. */
function truncateMiddle(text: string, maxLength: number): string {
  const line = toSanitizedLine(text, Number.POSITIVE_INFINITY);
  if (line.length <= maxLength) return line;
  const tail = line.slice(-Math.floor(maxLength * 0.4)).replace(/^\S{0,20} /, '');
  return `${toSanitizedLine(line, maxLength - tail.length)} ${tail.toWellFormed()}`;
}

/** Returns the part of `date` (YYYY-MM-DD) that a line needs after a line of `previousDate`, with a trailing space. */
function abbreviateDate(date: string, previousDate = ''): string {
  if (date === previousDate) return '';
  return `${previousDate.startsWith(date.slice(0, 5)) ? date.slice(5) : date} `;
}

/**
 * Formats `instructions` (newest first) as quotations. A line without a year or date has that of the line above. The
 * oldest are dropped first, so that no rule is shown without its update. `proseCostFactor` applies to English prose.
 */
export function createInstructionItems(
  instructions: readonly NominatedInstruction[],
  proseCostFactor = 1,
): BriefItem[] {
  const dates = instructions.slice(0, MAX_INSTRUCTIONS).map(({ date }) => formatLocalDate(date));
  return instructions.slice(0, MAX_INSTRUCTIONS).map(({ text }, index) => ({
    line: `${abbreviateDate(dates[index] ?? '', dates[index - 1])}"${toSanitizedLine(text, MAX_INSTRUCTION_LENGTH)}"`,
    deliveryKey: getTextDeliveryKey(text),
    costFactor: Buffer.byteLength(text) === text.length && !/[\d_/]\S*[\d_/]/.test(text) ? proseCostFactor : 1,
  }));
}

/** Formats the chat's latest requests and its last answer. A request that is one of `shownTexts` is omitted. */
function createLastChatItems({ requests, answer }: LastChat, shownTexts: ReadonlySet<string>): BriefItem[] {
  const latestRequests = requests.slice(-MAX_REQUESTS);
  const requestItems = latestRequests.flatMap((text, index) => {
    const age = latestRequests.length - 1 - index;
    const line = truncateMiddle(text, age === 0 ? MAX_LENGTH.lastRequest : MAX_LENGTH.earlierRequest);
    const item = { line: `User: "${line}"`, priority: age === 0 ? 1 : 2 + age, deliveryKey: getTextDeliveryKey(text) };
    return shownTexts.has(line) ? [] : item;
  });
  const answerItem = {
    line: `Assistant: "${truncateMiddle(answer, MAX_LENGTH.answer)}"`,
    priority: 2,
    deliveryKey: getTextDeliveryKey(answer),
  };
  return answer ? [...requestItems, answerItem] : requestItems;
}

export function createChatBlocks(base: Base, caller: Caller, task: ActiveTask | undefined): BriefBlock[] {
  const [instructions, lastChat] = [listNominatedInstructions(base), readLastChat(base, caller)];
  const instructionItems = createInstructionItems(instructions, caller.via === 'hook' ? HOOK_PROSE_COST_FACTOR : 1);
  const instructionBlock: BriefBlock = {
    label: INSTRUCTIONS_LABEL,
    weight: 14,
    hasAtomicItems: true,
    items: instructionItems,
    unloadedCount: instructions.length - instructionItems.length,
    describeOmission: (count) => formatCount(count, 'older instruction'),
    omissionHint: 'ops instruction.list',
  };
  if (!lastChat) return [instructionBlock];
  const shownTexts = new Set([
    ...instructions.map(({ text }) => text),
    ...(task?.intent && !task.shipped ? [task.intent] : []),
  ]);
  const attribution = `${formatEditorName(lastChat.client)}, ${formatRelativeTime(Date.parse(lastChat.date))}`;
  const lastChatBlock: BriefBlock = {
    label: lastChat.isCurrent ? 'Earlier in this chat:' : `Last chat (${attribution}):`,
    weight: 2,
    items: createLastChatItems(lastChat, shownTexts),
    describeOmission: () => 'part of the last chat',
  };
  return [lastChatBlock, instructionBlock];
}
