import {
  extractTextParts,
  findContentProblem,
  findTextProblem,
  toIsoTimestamp,
  UNKNOWN_RECORD_REASON,
  UNKNOWN_SPEAKER_REASON,
} from '../../memory/index.ts';
import { computeSha256 } from '../../platform/index.ts';
import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { streamJsonItems } from '../source/json.ts';
import { hasAnyKey, listHeadItems } from '../source/json-head.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import { createSkippedItem, type Importer, type ImportItem, reportProblem } from './importer.ts';
import { extractEmbeddedNotes } from './notes.ts';
import { createTurnItem, findTimeProblem } from './turns.ts';

/** Returns the messages of the current branch: the ancestors of the selected message, or else of the newest leaf. */
function findCurrentBranch(messages: readonly JsonFields[], leafId: unknown): Set<JsonFields> {
  const messagesById = new Map(messages.map((message) => [message.uuid, message]));
  const getParent = (message: JsonFields) =>
    message.parent_message_uuid ? messagesById.get(message.parent_message_uuid) : undefined;
  const parents = new Set(messages.map(getParent));
  const leaves = messages.filter((message) => !parents.has(message));
  if (leaves.length === messages.length) return new Set(messages);
  const getTime = ({ created_at }: JsonFields) => toIsoTimestamp(created_at) ?? '';
  const newestLeaf = leaves.sort((a, b) => getTime(a).localeCompare(getTime(b))).at(-1);
  const branch = new Set<JsonFields>();
  let message = (leafId ? messagesById.get(leafId) : undefined) ?? newestLeaf;
  for (; message && !branch.has(message); message = getParent(message)) branch.add(message);
  // Messages that predate the parent links are on every branch.
  const firstLinkedIndex = messages.findIndex(({ parent_message_uuid }) => parent_message_uuid);
  return new Set([
    ...messages.slice(0, firstLinkedIndex).filter((other) => !('parent_message_uuid' in other)),
    ...branch,
  ]);
}

function* parseConversation(chat: JsonFields): Generator<ImportItem> {
  const messages = toJsonArray(chat.chat_messages).map(toJsonFields);
  const conversation = toJsonString(chat.uuid) || computeSha256(JSON.stringify([chat.name, messages[0]])).slice(0, 12);
  const title = toJsonString(chat.name);
  const branch = findCurrentBranch(messages, chat.current_leaf_message_uuid);
  for (const [index, message] of messages.entries()) {
    if (!branch.has(message)) {
      yield createSkippedItem('message on an abandoned branch');
      continue;
    }
    const id = toJsonString(message.uuid) || String(index + 1);
    if (message.sender !== 'human' && message.sender !== 'assistant') {
      yield createSkippedItem(UNKNOWN_SPEAKER_REASON, `${conversation}/${id}`);
      continue;
    }
    const time = message.created_at ?? chat.created_at;
    const blocks = extractTextParts(message.content);
    const speaker = message.sender === 'human' ? 'user' : 'assistant';
    const contentProblem =
      toJsonArray(message.content).length > 0
        ? findContentProblem(message.content)
        : findTextProblem(blocks[0] ?? message.text);
    yield* reportProblem(contentProblem ?? findTimeProblem(time), `${conversation}/${id}`);
    // `text` repeats the blocks, with placeholders for the tool calls.
    yield createTurnItem(
      { conversation, id, speaker, title },
      time,
      blocks.some(Boolean) ? blocks : [toJsonString(message.text)],
    );
    for (const [attachmentIndex, { file_name, extracted_content }] of toJsonArray(message.attachments)
      .map(toJsonFields)
      .entries()) {
      if (!toJsonString(extracted_content)) continue;
      const attachment = {
        conversation,
        id: `${id.slice(-8)}-file${attachmentIndex + 1}`,
        speaker: 'attachment',
        title,
      };
      yield createTurnItem(attachment, time, [toJsonString(file_name), toJsonString(extracted_content)]);
    }
  }
}

function* parseProject(project: JsonFields, label: string): Generator<ImportItem> {
  if (project.is_starter_project) return yield createSkippedItem("vendor's sample project");
  const [conversation, title] = [toJsonString(project.uuid) || toJsonString(project.name), toJsonString(project.name)];
  const options = { isProposal: true, subject: title };
  yield* extractEmbeddedNotes(toJsonString(project.description), label, options);
  yield* extractEmbeddedNotes(toJsonString(project.prompt_template), label, { ...options, fallback: 'preference' });
  for (const doc of toJsonArray(project.docs).map(toJsonFields)) {
    const metadata = {
      conversation,
      id: toJsonString(doc.uuid) || toJsonString(doc.filename),
      speaker: 'document',
      title,
    };
    yield createTurnItem(metadata, doc.created_at, [toJsonString(doc.filename), toJsonString(doc.content)]);
  }
}

const MEMORY_KEYS = ['conversations_memory', 'project_memories', 'memory_files'];

function parseMemories(memory: JsonFields, label: string): ImportItem[] {
  const texts = [
    memory.conversations_memory,
    ...Object.values(toJsonFields(memory.project_memories)),
    ...toJsonArray(memory.memory_files).map(
      (file) => parseSourceDocument(toJsonString(toJsonFields(file).content)).body,
    ),
  ];
  return texts.flatMap((text) => extractEmbeddedNotes(toJsonString(text), label, { isProposal: true }));
}

/** The export of Claude's chat product: conversations, projects and memories. */
export const claudeImporter: Importer = {
  name: 'claude',
  canRead: ({ json }) =>
    listHeadItems(json, 'conversations').some(
      (record) =>
        hasAnyKey(record, 'chat_messages', ...MEMORY_KEYS) ||
        ('uuid' in record && hasAnyKey(record, 'prompt_template', 'is_starter_project')),
    ),
  async *read(file) {
    let itemNumber = 0;
    for await (const record of streamJsonItems(file, 'conversations')) {
      itemNumber++;
      if (Array.isArray(record.chat_messages)) yield* parseConversation(record);
      else if ('docs' in record || 'prompt_template' in record) yield* parseProject(record, file.label);
      else if (hasAnyKey(record, ...MEMORY_KEYS)) yield* parseMemories(record, file.label);
      else yield createSkippedItem(UNKNOWN_RECORD_REASON, `${file.label} item ${itemNumber}`);
    }
  },
};
