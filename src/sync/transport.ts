// HTTP requests to a hub. It builds no schemas, because every server loads it for the background poll.
import { CtxosError, fetchWithProxy, getErrorCode, getErrorMessage } from '../platform/index.ts';
import { decodeText } from '../text/index.ts';
import type { HubConnection } from './connection.ts';
import { SYNC_LIMITS } from './limits.ts';

export type HubEndpoint = Pick<HubConnection, 'url' | 'project' | 'token'>;

/** Pulls after the largest sequence number, so the page has `head` but no items. */
export const HEAD_ROUTE = `changes?after=${2 ** 31 - 1}`;

const REQUEST_TIMEOUT_MS = 60_000;
const MAX_RESPONSE_BYTES = 2 * SYNC_LIMITS.requestBytes;

/** Retries once if the hub closed a keep-alive connection during a long merge. Sync requests are idempotent. */
const fetchWithRetry = (url: string, request: RequestInit) =>
  fetchWithProxy(url, request).catch((error) => {
    if (!/^(UND_ERR_SOCKET|ECONNRESET|EPIPE)$/.test(getErrorCode(error.cause) ?? '')) throw error;
    return fetchWithProxy(url, request);
  });

async function readResponseBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of response.body ?? []) {
    byteCount += chunk.length;
    if (byteCount > MAX_RESPONSE_BYTES) throw new Error(`the response exceeds ${MAX_RESPONSE_BYTES} bytes`);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

function parseJsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Sends `body` as JSON to `route` of the project. `json` is unvalidated, and undefined if the response is not JSON. */
export async function sendHubRequest(
  { url, project, token }: HubEndpoint,
  method: string,
  route: string,
  body?: unknown,
): Promise<{ status: number; json: unknown }> {
  try {
    const response = await fetchWithRetry(`${url}/v1/projects/${project}/${route}`, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      redirect: 'error',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    return { status: response.status, json: parseJsonOrUndefined(await readResponseBody(response)) };
  } catch (error) {
    const cause = getErrorMessage((error instanceof Error && error.cause) || error);
    throw new CtxosError(
      'hub_unreachable',
      `No response from ${url} (${cause}). Local changes are kept for the next sync.`,
    );
  }
}
