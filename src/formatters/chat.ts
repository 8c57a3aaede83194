import type {
  ChatList,
  ChatSummary,
  ChatTimeline,
  ConfirmedInstruction,
  InstructionList,
  TimelineEntry,
} from '../memory/index.ts';
import { toSanitizedLine } from '../session/index.ts';
import { formatCount, formatList, TokenBudget } from '../text/index.ts';

const MAX_TITLE_LENGTH = 80;
const MAX_ENTRY_LENGTH = 600;
const MAX_LISTED_PATHS = 12;

const formatTime = (time: string) => `${time.slice(0, 16).replace('T', ' ')}Z`;

function formatRemainder({ offset, total }: { offset: number; total: number }, shownCount: number): string[] {
  const end = offset + shownCount;
  return end < total ? [`${total - end} more: pass offset ${end}.`] : [];
}

const formatChatSummary = ({ id, editor, updated, turnCount, title }: ChatSummary) =>
  `${id} ${formatTime(updated)} ${editor}, ${formatCount(turnCount, 'turn')}: ${toSanitizedLine(title, MAX_TITLE_LENGTH)}`;

export function formatChatList(list: ChatList): string {
  if (list.total === 0) return 'No chat has been captured in this base.';
  const heading = `${formatCount(list.total, 'captured chat')}, latest first:`;
  return [heading, ...list.chats.map(formatChatSummary), ...formatRemainder(list, list.chats.length)].join('\n');
}

function formatEntryText(entry: TimelineEntry, isFull: boolean): string {
  const formatText = (text: string) =>
    isFull ? text.replaceAll('\n', '\n  ') : toSanitizedLine(text, MAX_ENTRY_LENGTH);
  switch (entry.kind) {
    case 'turn':
      return `${entry.speaker}: ${formatText(entry.text)}`;
    case 'context':
      return `${entry.hook} hook added: ${formatText(entry.text)}`;
    case 'nomination':
      return `nominated ${entry.id} (${entry.status}): "${entry.text}"`;
    case 'files':
      return `changed: ${formatList(entry.paths, isFull ? Infinity : MAX_LISTED_PATHS)}`;
    case 'receipt':
      return `${entry.passed ? 'PASS' : 'FAIL'} ${entry.id}: ${entry.command}`;
  }
}

export function formatChatTimeline(
  timeline: ChatTimeline,
  { full = false, budget }: { full?: boolean | undefined; budget: number },
): string {
  const allLines = timeline.entries.map((entry) => `${entry.time.slice(11, 16)} ${formatEntryText(entry, full)}`);
  const lines = allLines.slice(0, Math.max(1, new TokenBudget(budget).takeLines(allLines).length));
  const isTruncated = !full && lines.some((line) => line.endsWith('…'));
  return [
    `Chat ${formatChatSummary(timeline.chat)}`,
    ...lines,
    ...formatRemainder(timeline, lines.length),
    ...(isTruncated ? ['Pass full for the text that is cut at ….'] : []),
  ].join('\n');
}

export const formatCaptureSetting = ({ isEnabled }: { isEnabled: boolean }) =>
  isEnabled
    ? 'Capture is on: hooks keep your chats, redacted, in the ctxos home.'
    : 'Capture is off in every editor. Captured chats stay until they expire, or `ctxos memory forget` erases them.';

export function formatInstructionList(list: InstructionList): string {
  if (list.total === 0) return 'No nominated instruction awaits review.';
  return [
    `${formatCount(list.total, 'instruction')} nominated from the user's own words, newest first:`,
    ...list.instructions.map(
      ({ id, date, text }) => `[${id}] ${date.slice(0, 10)} "${toSanitizedLine(text, MAX_ENTRY_LENGTH * 2)}"`,
    ),
    ...formatRemainder(list, list.instructions.length),
  ].join('\n');
}

/** Formats the section of `memory review` for nominated instructions, or returns '' if there are none. */
export const formatInstructionReview = (list: InstructionList) =>
  list.total > 0
    ? `${formatInstructionList(list)}\nSettle each with \`ctxos instruction confirm ID\` or \`ctxos instruction dismiss ID\`.`
    : '';

export const formatConfirmedInstructions = (confirmed: readonly ConfirmedInstruction[]) =>
  confirmed.map(({ id, memory }) => `Confirmed ${id} as [${memory.id}].`).join('\n');

export const formatDismissedInstructions = (ids: readonly string[]) => `Dismissed ${ids.join(', ')}.`;
