import * as z from 'zod';
import { formatCaptureSetting, formatChatList, formatChatTimeline } from '../formatters/index.ts';
import { listChats, readChatTimeline } from '../memory/index.ts';
import { isCaptureEnabled, setCaptureEnabled } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { createListPageFields } from './schemas/list-page.ts';

const listOperation = defineOperation({
  name: 'chat.list',
  summary: 'List the chats that hooks captured, latest first.',
  input: z.object(createListPageFields(20)),
  examples: ['chat list'],
  effect: 'read',
  run: (page, context) => listChats(context, page),
  format: formatChatList,
  toJson: toSameJson,
});

const showOperation = defineOperation({
  name: 'chat.show',
  summary: "Show a chat's timeline: turns, what each hook added, nominations, changed files and receipts.",
  input: z.object({
    id: z.string().optional().describe("The chat's id. Default: the latest"),
    full: z.boolean().optional().describe('Show long texts whole'),
    ...createListPageFields(200),
    budget: z.int().min(100).default(3000).describe('Maximum tokens of text'),
  }),
  positional: ['id'],
  examples: ['chat show', 'chat show 3f9c2a7b41de --full'],
  effect: 'read',
  run: (input, context) => readChatTimeline(context, input.id, input),
  format: formatChatTimeline,
  toJson: toSameJson,
});

const captureOperation = defineOperation({
  name: 'chat.capture',
  summary: 'Show whether hooks capture chats, or turn that on or off for every editor and base.',
  input: z.object({ state: z.enum(['on', 'off']).optional().describe('The new setting') }),
  positional: ['state'],
  examples: ['chat capture', 'chat capture off'],
  effect: 'write',
  runsWhenOff: true,
  audience: 'people',
  run({ state }) {
    if (state) setCaptureEnabled(state === 'on');
    return { isEnabled: isCaptureEnabled() };
  },
  format: formatCaptureSetting,
  toJson: toSameJson,
});

export const operations = [listOperation, showOperation, captureOperation];
