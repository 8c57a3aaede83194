// The client of a personal space. The hub receives only ciphertext, keyed hashes and the ids of memories.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { CtxosError, computeSha256 } from '../../platform/index.ts';
import { HubClient } from '../client.ts';
import { type ItemChange, type PushRequest, type SyncItem, toPersonalSpaceId } from '../protocol.ts';
import { hashItemBody } from '../replica.ts';
import type { PersonalLink } from './link.ts';

const [NONCE_BYTES, TAG_BYTES] = [12, 16];

const deriveKey = ({ secret }: PersonalLink, purpose: string) => createHmac('sha256', secret).update(purpose).digest();

export const deriveSpaceToken = (link: PersonalLink) => deriveKey(link, 'token').toString('hex');

export class SealedHubClient extends HubClient {
  private readonly encryptionKey: Buffer;
  private readonly nameKey: Buffer;

  /** Without `baseId`, it addresses the project of the vault and of the list of bases. */
  constructor(link: PersonalLink, baseId?: string) {
    const token = deriveSpaceToken(link);
    const spaceId = toPersonalSpaceId(computeSha256(`space ${token}`));
    super({ url: link.url, token, project: baseId ? `${spaceId}.${baseId}` : spaceId });
    this.encryptionKey = deriveKey(link, `encryption ${baseId ?? ''}`);
    this.nameKey = deriveKey(link, 'names');
  }

  private hashName(name: string): string {
    return createHmac('sha256', this.nameKey).update(name).digest('hex');
  }

  /** `name` is authenticated, so the hub cannot present one item's ciphertext as another's. */
  private encrypt(name: string, bytes: Buffer): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.encryptionKey, nonce).setAAD(Buffer.from(name));
    return Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
  }

  private decrypt(name: string, bytes: Buffer): Buffer {
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.encryptionKey, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(name)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    } catch {
      throw new CtxosError(
        'bad_hub',
        `Cannot decrypt ${name}: the hub's copy was altered. Restore the hub from a backup.`,
      );
    }
  }

  /** The hub deletes a memory's blobs by its key, and `sealed/<hash>` when it receives `erased/<hash>`. */
  private toHubKey(key: string): string {
    if (key.startsWith('memory/')) return key;
    const erasedHash = key.match(/^erased\/(.+)/)?.[1];
    return `${erasedHash ? 'erased' : 'sealed'}/${this.hashName(erasedHash ?? hashItemBody(key)).slice(0, 32)}`;
  }

  private sealChange(change: ItemChange): ItemChange {
    if (change.state === 'forgotten') return change;
    const { key, body, blob } = change;
    const hubKey = this.toHubKey(key);
    const sealedBody = this.encrypt(hubKey, deflateRawSync(JSON.stringify({ key, body }))).toString('base64');
    return { ...change, key: hubKey, state: 'live', body: sealedBody, blob: blob && this.hashName(blob) };
  }

  private openItem({ withdrawn: _, ...item }: SyncItem): SyncItem {
    if (item.state === 'forgotten' && item.key.startsWith('memory/')) return item;
    const plaintext = inflateRawSync(this.decrypt(item.key, Buffer.from(item.body ?? '', 'base64')));
    const { key, body }: Pick<SyncItem, 'key' | 'body'> = JSON.parse(plaintext.toString());
    return { ...item, key, body, state: body === null ? 'removed' : 'live' };
  }

  override async pull(after: number, limit?: number, revision?: string) {
    const page = await super.pull(after, limit, revision);
    return { ...page, items: page.items.map((item) => this.openItem(item)) };
  }

  override push(request: PushRequest) {
    return super.push({ ...request, changes: request.changes.map((change) => this.sealChange(change)) });
  }

  override upload(id: string, hash: string, bytes: Buffer): Promise<void> {
    return super.upload(id, this.hashName(hash), this.encrypt(id, bytes));
  }

  override async download(id: string, hash: string, size: number): Promise<Buffer> {
    return this.decrypt(id, await super.download(id, this.hashName(hash), size + NONCE_BYTES + TAG_BYTES));
  }
}
