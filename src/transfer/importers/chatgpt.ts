import {
  createTurnReference,
  extractTextParts,
  findContentProblem,
  UNKNOWN_RECORD_REASON,
  UNKNOWN_SPEAKER_REASON,
} from '../../memory/index.ts';
import { computeSha256 } from '../../platform/index.ts';
import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { streamJsonItems } from '../source/json.ts';
import { listHeadItems } from '../source/json-head.ts';
import { createSkippedItem, formatChatSource, type Importer, type ImportItem, reportProblem } from './importer.ts';
import { extractEmbeddedNotes } from './notes.ts';
import { createTurnItem, findTimeProblem } from './turns.ts';

/** Reasoning, tool traffic and the model's context, which have no `parts`. */
const OMITTED_CONTENT_TYPE =
  /^(thoughts|reasoning_recap|(user|model)_editable_context|code|execution_output|tether_\w+|sonic_webpage|system_error)$/;

const getMessage = (mapping: JsonFields, id: string) => toJsonFields(toJsonFields(mapping[id]).message);

function findNewestLeaf(mapping: JsonFields): string {
  const parents = new Set(Object.values(mapping).map((node) => toJsonFields(node).parent));
  const getCreateTime = (id: string) => Number(getMessage(mapping, id).create_time) || 0;
  const leaves = Object.keys(mapping).filter((id) => !parents.has(id));
  return leaves.sort((a, b) => getCreateTime(a) - getCreateTime(b)).at(-1) ?? Object.keys(mapping).at(-1) ?? '';
}

/** Returns the nodes of the conversation's current branch, oldest first. Other branches are abandoned edits. */
function getCurrentBranch(mapping: JsonFields, currentNodeId: string): string[] {
  if (Object.values(mapping).every((node) => !toJsonFields(node).parent)) return Object.keys(mapping);
  const branch = new Set<string>();
  let id = Object.hasOwn(mapping, currentNodeId) ? currentNodeId : findNewestLeaf(mapping);
  for (; Object.hasOwn(mapping, id) && !branch.has(id); id = toJsonString(toJsonFields(mapping[id]).parent))
    branch.add(id);
  return [...branch].reverse();
}

const isWebUrl = (value: unknown) => /^https?:\/\//.test(toJsonString(value));

/** Returns the visible text of a marker, whose fields are separated by U+E202. A citation has none. */
function renderMarker(marker: string, references: readonly JsonFields[]): string {
  const [kind, label = '', target] = marker.slice(1, -1).split('\ue202');
  if (kind === 'entity' || kind === 'product_entity') return label.match(/^\["[^"]*",\s*"([^"]*)"/)?.[1] ?? '';
  if (!/^(url|link\w*|video)$/.test(kind ?? '')) return '';
  // The target is either the URL or the id of a search result.
  const reference = references.find(({ matched_text }) => matched_text === marker) ?? {};
  const url = [target, toJsonFields(reference.item).url, reference.url, ...toJsonArray(reference.safe_urls)].find(
    isWebUrl,
  );
  return url ? `[${label}](${url})` : label;
}

/** Markers are spans between private-use characters, or 【1†source】. */
function renderMarkers(text: string, message: JsonFields): string {
  const references = toJsonArray(toJsonFields(message.metadata).content_references).map(toJsonFields);
  return text.replace(/\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】|[\ue200-\ue206]/g, (marker) =>
    renderMarker(marker, references),
  );
}

/** Custom instructions are a preamble for the model, followed by the user's text in a code fence. */
const unwrapInstructions = (value: unknown) => toJsonString(value).match(/```([\s\S]*)```/)?.[1] ?? toJsonString(value);

function* extractMemories(message: JsonFields, messageTexts: string[], source: string): Generator<ImportItem> {
  const content = toJsonFields(message.content);
  const isProposal = true;
  yield* extractEmbeddedNotes(unwrapInstructions(content.user_profile), source, { isProposal, fallback: 'identity' });
  yield* extractEmbeddedNotes(unwrapInstructions(content.user_instructions), source, {
    isProposal,
    type: 'preference',
  });
  const savedMemories = toJsonString(content.model_set_context).replace(/^\d+\. (\[[\d-]+\]\.? )?/gm, '\n');
  yield* extractEmbeddedNotes(message.recipient === 'bio' ? messageTexts.join('\n\n') : savedMemories, source, {
    isProposal,
  });
}

function* parseConversation(chat: JsonFields, location: string): Generator<ImportItem> {
  if (!chat.mapping) return yield createSkippedItem(UNKNOWN_RECORD_REASON, location);
  const mapping = toJsonFields(chat.mapping);
  const branch = getCurrentBranch(mapping, toJsonString(chat.current_node));
  if (branch.length === 0) return yield createSkippedItem('conversation with no messages', location);
  const findFirstUserMessage = () =>
    branch.map((id) => getMessage(mapping, id)).find(({ author }) => toJsonFields(author).role === 'user');
  const conversation =
    toJsonString(chat.conversation_id) ||
    toJsonString(chat.id) ||
    computeSha256(JSON.stringify([chat.title, chat.create_time, findFirstUserMessage()])).slice(0, 12);
  const branchIds = new Set(branch);
  for (const [id, node] of Object.entries(mapping)) {
    if (branchIds.has(id) || !toJsonFields(node).message) continue;
    // An abandoned branch shares the root of the current branch.
    const isDetached = !Object.hasOwn(mapping, toJsonString(toJsonFields(node).parent));
    yield isDetached
      ? createSkippedItem('message that is not linked to its conversation', `${conversation}/${id}`)
      : createSkippedItem('message on an abandoned branch');
  }
  let time = chat.create_time ?? chat.update_time;
  for (const id of branch.filter((id) => toJsonFields(mapping[id]).message)) {
    const message = getMessage(mapping, id);
    const speaker = toJsonString(toJsonFields(message.author).role);
    if (!/^(user|assistant|system|tool)$/.test(speaker)) {
      yield createSkippedItem(UNKNOWN_SPEAKER_REASON, `${conversation}/${id}`);
      continue;
    }
    const messageTexts = extractTextParts(toJsonFields(message.content).parts).map((text) =>
      renderMarkers(text, message),
    );
    time = message.create_time ?? time;
    if (!chat.is_do_not_remember)
      yield* extractMemories(message, messageTexts, formatChatSource(createTurnReference(conversation, id)));
    const isVisible =
      (speaker === 'user' || (speaker === 'assistant' && (message.recipient ?? 'all') === 'all')) &&
      !toJsonFields(message.metadata).is_visually_hidden_from_conversation;
    const { content_type, parts } = toJsonFields(message.content);
    if (isVisible && !OMITTED_CONTENT_TYPE.test(toJsonString(content_type)))
      yield* reportProblem(findContentProblem(parts) ?? findTimeProblem(time), `${conversation}/${id}`);
    const item = createTurnItem(
      { conversation, id, speaker, title: toJsonString(chat.title) },
      time,
      isVisible ? messageTexts : [],
    );
    yield item.kind === 'turn' && chat.is_do_not_remember ? { ...item, isOffRecord: true } : item;
  }
}

const isConversation = (chat: JsonFields) =>
  'mapping' in chat &&
  ('current_node' in chat || Object.values(toJsonFields(chat.mapping)).some((node) => 'message' in toJsonFields(node)));

export const chatgptImporter: Importer = {
  name: 'chatgpt',
  canRead: ({ json }) => listHeadItems(json, 'conversations').some(isConversation),
  async *read(file) {
    let itemNumber = 0;
    for await (const chat of streamJsonItems(file, 'conversations'))
      yield* parseConversation(chat, `${file.label} item ${++itemNumber}`);
  },
};
