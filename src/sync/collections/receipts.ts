// Syncs each member's latest receipt for each checkpoint, and the public keys that verify them. Logs are never synced.
import * as z from 'zod';
import { hasValidSignature, listRunsByCheck, type Receipt, receiptSchema } from '../../execution/index.ts';
import { type Checkpoint, readGraph } from '../../map/index.ts';
import { getOwnPublicKey } from '../../platform/index.ts';
import { redactSecrets } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';
import { serializeFields } from '../item-body.ts';
import type { Replica } from '../replica.ts';

const sharedReceiptSchema = receiptSchema.extend({
  id: z.string().regex(/^\w{1,20}$/),
  verdict: z.enum(['pass', 'fail', 'timeout']),
  startedAt: z.iso.datetime(),
});
const parseReceipt = (body: string): Receipt => sharedReceiptSchema.parse(JSON.parse(body));
const getRedactedCommand = ({ command }: Checkpoint) => redactSecrets(command.trim()).text;

/** Publishes this user's public key. The hub records the item's author, which binds the key to a user. */
export const signingKeyCollection: SyncCollection = {
  name: 'key',
  read: async () => new Map([getOwnPublicKey() ?? []].flat().map((key) => [`key/${key}`, 'ed25519'])),
  validate() {},
};

export const createReceiptCollection = (base: Base, replica: Replica): SyncCollection => ({
  name: 'receipt',
  async read() {
    const values = new Map<string, string>();
    for (const checkpoint of readGraph(base).list('checkpoint')) {
      const receipt = listRunsByCheck(base, getRedactedCommand(checkpoint), checkpoint.cwd ?? '')
        .map((run) => run.receipt)
        .find((candidate) => candidate && candidate.verdict !== 'cancelled' && hasValidSignature(candidate));
      if (!receipt) continue;
      const key = `receipt/${checkpoint.id}/${receipt.publicKey}`;
      const syncedBody = replica.get(key)?.body;
      // Another work tree on this machine may have pushed a newer receipt.
      if (!syncedBody || parseReceipt(syncedBody).startedAt <= receipt.startedAt)
        values.set(key, serializeFields(receipt));
    }
    return values;
  },
  validate: (_key, body) => void parseReceipt(body),
});
