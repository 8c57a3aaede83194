import { extractTextParts, findContentProblem, UNKNOWN_SPEAKER_REASON } from '../../memory/index.ts';
import { computeSha256 } from '../../platform/index.ts';
import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { parseSourceJson, readEntryJson } from '../source/json.ts';
import { hasAnyKey } from '../source/json-head.ts';
import { createSkippedItem, type Importer, type ImportItem, reportProblem } from './importer.ts';
import { extractEmbeddedNotes } from './notes.ts';
import { createTurnItem, findTimeProblem } from './turns.ts';

function tryParseJsonObject(text: string): JsonFields | undefined {
  try {
    return text.startsWith('{') ? toJsonFields(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

/** Older agents wrap the user's words in JSON, and answer through the `send_message` tool. */
function extractMessageTexts(message: JsonFields): string[] {
  const parts = extractTextParts(message.content);
  if (message.role === 'user') {
    return parts.map((text) => {
      const event = tryParseJsonObject(text);
      return event?.type ? toJsonString(event.type === 'user_message' && event.message) : text;
    });
  }
  if (message.role !== 'assistant') return [];
  const calls = toJsonArray(message.tool_calls).map((call) => toJsonFields(toJsonFields(call).function));
  const sendMessageCalls = calls.filter(({ name }) => name === 'send_message');
  return sendMessageCalls.length > 0
    ? sendMessageCalls.map((call) => toJsonString(tryParseJsonObject(toJsonString(call.arguments))?.message))
    : parts;
}

function findMessageProblem({ role, content, tool_calls, created_at }: JsonFields): string | undefined {
  if (role === 'user' || role === 'assistant')
    return (!content && tool_calls ? undefined : findContentProblem(content)) ?? findTimeProblem(created_at);
  return /^(system|tool|approval|summary)$/.test(toJsonString(role)) ? undefined : UNKNOWN_SPEAKER_REASON;
}

function* extractTurns(agent: JsonFields, label: string): Generator<ImportItem> {
  const title = toJsonString(agent.name);
  for (const [index, message] of toJsonArray(agent.messages).map(toJsonFields).entries()) {
    yield* reportProblem(findMessageProblem(message), `${label}#${title} message ${index + 1}`);
    // Message ids differ between exports, so they cannot be used for deduplication.
    const id = computeSha256(JSON.stringify([message.created_at, message.role, extractMessageTexts(message)])).slice(
      0,
      8,
    );
    const metadata = {
      conversation: `letta-${title.replace(/\s+/g, '-')}`,
      id,
      speaker: toJsonString(message.role),
      title,
    };
    yield createTurnItem(metadata, message.created_at, extractMessageTexts(message));
  }
}

/** Imports the memory blocks and messages of an agent file. Its tools are code, and are never read. */
export const lettaImporter: Importer = {
  name: 'letta',
  canRead: ({ path, json }) =>
    /\.af$/i.test(path) ||
    toJsonArray(toJsonFields(json.value).agents).some((agent) =>
      hasAnyKey(toJsonFields(agent), 'block_ids', 'memory_blocks'),
    ),
  async *read(file) {
    const parsed = await readEntryJson(file);
    const agentFile = toJsonFields(typeof parsed === 'string' ? parseSourceJson(parsed) : parsed);
    for (const block of toJsonArray(agentFile.blocks ?? agentFile.core_memory).map(toJsonFields)) {
      const subject = toJsonString(block.label);
      if (typeof block.value !== 'string') yield createSkippedItem('memory with no text', `${file.label}#${subject}`);
      const type = subject === 'human' || subject === 'persona' ? 'identity' : undefined;
      yield* extractEmbeddedNotes(toJsonString(block.value), `${file.label}#${subject}`, { subject, type });
    }
    for (const agent of toJsonArray(agentFile.agents ?? [agentFile]))
      yield* extractTurns(toJsonFields(agent), file.label);
  },
};
