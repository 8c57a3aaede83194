// Syncs a base's captured chats and nominations between a person's machines. The replica stores only their hashes, so
// the archive remains the one local copy that retention and `forget` must reach.
import { forgetOwnTurns } from '../../erasure/index.ts';
import {
  addForgottenItems,
  applyChatItems,
  type ChatItem,
  chatItemSchema,
  enforceChatPolicy,
  ensureArchiveId,
  listChatItems,
  openArchive,
  openMemoryService,
} from '../../memory/index.ts';
import { withdrawUserRequests } from '../../session/index.ts';
import { isCaptureEnabled, type OperationContext } from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';
import { CHAT_KEY_PREFIX, hashItemBody, type Replica } from '../replica.ts';

/** Returns the fields that identify `item`. Its other fields can change. */
function listIdentityFields(item: ChatItem): string[] {
  if (item.kind === 'turn') return [item.conversation, item.id, item.time, item.text];
  if (item.kind === 'nomination') return [item.chat, item.time, item.text];
  return [item.kind === 'chat' ? item.name : item.hash];
}

const toItemKey = (item: ChatItem) =>
  `${CHAT_KEY_PREFIX}${item.kind}.${hashItemBody(JSON.stringify(listIdentityFields(item)))}`;
const isForgottenKey = (key: string) => key.startsWith(`${CHAT_KEY_PREFIX}forgotten-`);
const parseBody = (body: string) => chatItemSchema.parse(JSON.parse(body));

/** While capture is off, no chat is sent or received, but erasures and expiry still are. */
export function createOwnChatCollection(context: OperationContext, replica: Replica): SyncCollection {
  const { base } = context;
  const archive = openArchive(base, 'base');
  const [archiveId, hasChats] = [ensureArchiveId(archive), isCaptureEnabled()];
  const isNewArchive = archiveId !== replica.status.archiveId;
  // The items that a deleted archive had are pulled again, and not reported as removed.
  if (isNewArchive) replica.database.run('DELETE FROM known WHERE key GLOB ?', `${CHAT_KEY_PREFIX}*`);
  if (isNewArchive || hasChats !== replica.status.hasChats) replica.updateStatus({ archiveId, hasChats, cursor: 0 });
  const isExchanged = (key: string) => hasChats || isForgottenKey(key);
  const readItems = () => new Map(listChatItems(archive).map((item) => [toItemKey(item), item]));

  async function eraseForgottenText(forgottenItems: readonly ChatItem[]): Promise<void> {
    const turns = addForgottenItems(archive, forgottenItems);
    withdrawUserRequests(base, turns, []);
    await forgetOwnTurns(context, turns);
    archive.compact();
  }

  return {
    name: 'chat',
    async read() {
      enforceChatPolicy(base, (await openMemoryService(context)).policy);
      const items = readItems();
      const values = new Map<string, string | null>();
      // The order is that of the push. What was forgotten precedes its removal, so that a receiver erases its quotations.
      for (const [key, item] of items) if (isForgottenKey(key)) values.set(key, JSON.stringify(item));
      for (const { key, state } of replica.listByPrefix(CHAT_KEY_PREFIX))
        if (state === 'live' && !items.has(key) && !isForgottenKey(key)) values.set(key, null);
      for (const [key, item] of hasChats ? items : []) values.set(key, JSON.stringify(item));
      return values;
    },
    validate(key, body) {
      if (toItemKey(parseBody(body)) !== key) throw new Error(`The body does not match ${key}.`);
    },
    async update(keys, resolveValue) {
      // The archive merges each field, so the local value is not passed.
      const values = keys.map((key) => ({ key, body: resolveValue(key, undefined) }));
      const items = values.flatMap(({ body }) => (body ? parseBody(body) : []));
      const forgottenItems = items.filter(({ kind }) => kind.startsWith('forgotten-'));
      if (forgottenItems.length > 0) await eraseForgottenText(forgottenItems);
      const removedKeys = values.flatMap(({ key, body }) => (body === null ? key : []));
      const localItems = removedKeys.length > 0 ? readItems() : undefined;
      const removedItems = removedKeys.flatMap((key) => localItems?.get(key) ?? []);
      if (keys.length > 0) applyChatItems(archive, base.mainRoot, items, removedItems);
    },
    isIgnored: (key) => !isExchanged(key) && !replica.get(key),
    isErasure: isForgottenKey,
  };
}
