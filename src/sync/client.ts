import * as z from 'zod';
import { CtxosError, isErrorCode } from '../platform/index.ts';
import { truncateText } from '../text/index.ts';
import { SYNC_LIMITS } from './limits.ts';
import { errorResponseSchema, type PushRequest, pullPageSchema, pushResultSchema } from './protocol.ts';
import { HEAD_ROUTE, type HubEndpoint, sendHubRequest } from './transport.ts';

const blobPartSchema = z.object({ base64: z.string() });

/** A gateway rejected or aborted a request, as Cloudflare does at a Worker's CPU limit. A smaller one may succeed. */
export class HubOverloadError extends CtxosError {
  constructor(url: string, status: number) {
    super(
      'bad_hub',
      `${url} could not process the request (HTTP ${status}). Local changes are kept for the next sync.`,
    );
  }
}

/** The API client for one project on a hub. It validates every response. */
export class HubClient {
  private readonly connection: HubEndpoint;

  constructor(connection: HubEndpoint) {
    this.connection = connection;
  }

  async call<T>(method: string, route: string, responseSchema: z.ZodType<T>, body?: unknown): Promise<T> {
    const { status, json } = await sendHubRequest(this.connection, method, route, body);
    const hubError = errorResponseSchema.safeParse(json).data?.error;
    if (hubError)
      throw new CtxosError(
        isErrorCode(hubError.code) ? hubError.code : 'hub_failed',
        `Hub error: ${truncateText(hubError.message.replace(/\p{Cc}+/gu, ' '), 300)}`,
      );
    const parsedResponse = responseSchema.safeParse(json);
    if (status === 200 && parsedResponse.success) return parsedResponse.data;
    if (status === 413 || status >= 500) throw new HubOverloadError(this.connection.url, status);
    throw new CtxosError(
      'bad_hub',
      `${this.connection.url} returned an invalid hub response (HTTP ${status}). Check the URL.`,
    );
  }

  pull(after: number, limit = SYNC_LIMITS.pageItems, revision?: string) {
    const query = `after=${after}&limit=${limit}${revision ? `&revision=${revision}` : ''}`;
    return this.call('GET', `changes?${query}`, pullPageSchema);
  }

  /** Fetches a page that has no items. */
  pullHead() {
    return this.call('GET', HEAD_ROUTE, pullPageSchema);
  }

  push(pushRequest: PushRequest) {
    return this.call('POST', 'changes', pushResultSchema, pushRequest);
  }

  repeatRevocations(revocations: readonly string[]) {
    return this.call('POST', 'revocations', z.unknown(), { revocations: revocations.slice(0, SYNC_LIMITS.pageItems) });
  }

  async upload(id: string, hash: string, bytes: Buffer): Promise<void> {
    for (let partIndex = 0; partIndex * SYNC_LIMITS.partBytes < bytes.length; partIndex++) {
      const base64 = bytes.toString(
        'base64',
        partIndex * SYNC_LIMITS.partBytes,
        (partIndex + 1) * SYNC_LIMITS.partBytes,
      );
      await this.call('PUT', `blobs/${id}/${hash}/${partIndex}`, z.unknown(), { base64 });
    }
  }

  async download(id: string, hash: string, size: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    for (let partIndex = 0; partIndex * SYNC_LIMITS.partBytes < size; partIndex++)
      parts.push(
        Buffer.from((await this.call('GET', `blobs/${id}/${hash}/${partIndex}`, blobPartSchema)).base64, 'base64'),
      );
    return Buffer.concat(parts);
  }
}
