// Switches a base between shared and local mode.
import { CtxosError } from '../platform/index.ts';
import { ensureStore, isPerson, type OperationContext, withNamedLock } from '../workspace/index.ts';
import { HubClient } from './client.ts';
import { type HubConnection, parseHubUrl, readConnection, removeConnection, saveConnection } from './connection.ts';
import { readPersonalLink } from './personal/link.ts';
import { runSync, type SyncResult } from './sync-service.ts';

/** Each omitted field defaults to that of the saved connection. */
export interface HubConnectRequest {
  readonly url?: string | undefined;
  readonly project?: string | undefined;
  /** Replaces `CTXOS_HUB_TOKEN` and the prompt. The CLI has no such option, since other users can read its arguments. */
  readonly token?: string | undefined;
}

export interface HubConnectResult {
  readonly url: string;
  readonly project: string;
  /** Undefined for an agent: a tool call never waits for the hub, and the server syncs in the background. */
  readonly sync: SyncResult | undefined;
}

export async function resolveConnection(request: HubConnectRequest, context: OperationContext): Promise<HubConnection> {
  const saved = readConnection(context.base);
  const [url, project] = [
    request.url === undefined ? saved?.url : parseHubUrl(request.url),
    request.project ?? saved?.project,
  ];
  const isSavedHub = saved !== undefined && saved.url === url && saved.project === project;
  if (!isPerson(context.caller)) {
    if (isSavedHub) return saved;
    throw new CtxosError(
      'people_only',
      'Only a person can choose a hub. Ask the user to run `ctxos hub connect URL --project ID`.',
    );
  }
  if (!url || !project) throw new CtxosError('bad_input', "Pass the hub's URL and --project ID.");
  const isReconnect = isSavedHub && request.url === undefined;
  const suppliedToken = isReconnect
    ? saved.token
    : request.token || process.env.CTXOS_HUB_TOKEN || (await context.ask?.('Token:', { secret: true }));
  const token = suppliedToken?.trim() || (isSavedHub ? saved.token : '');
  if (!/^[\w-]{1,200}$/.test(token))
    throw new CtxosError(
      'no_token',
      'The token is missing or malformed. Enter it at the prompt or set CTXOS_HUB_TOKEN. `ctxos hub token` creates one.',
    );
  const connection = {
    url,
    project,
    token,
    isShared: true,
    connectedAt: isReconnect ? saved.connectedAt : new Date().toISOString(),
  };
  // Tests the connection first, so that a mistyped URL or token does not replace a working one.
  if (!isReconnect) await new HubClient(connection).pullHead();
  return connection;
}

export async function connectHub(request: HubConnectRequest, context: OperationContext): Promise<HubConnectResult> {
  const connection = await resolveConnection(request, context);
  ensureStore(context.base);
  saveConnection(context.base, { ...connection, isShared: true });
  const { url, project } = connection;
  return { url, project, sync: isPerson(context.caller) ? await runSync(context, { thisBase: true }) : undefined };
}

/** Switches to local mode. For a person, also waits until any sync in progress has finished. */
export async function disconnectHub(
  context: OperationContext,
  shouldRemoveToken = false,
): Promise<{ isLinked: boolean }> {
  const { base, caller } = context;
  const connection = readConnection(base);
  if (shouldRemoveToken) removeConnection(base);
  else if (connection) saveConnection(base, { ...connection, isShared: false });
  if (connection && isPerson(caller)) await withNamedLock(context, 'sync', () => {});
  return { isLinked: readPersonalLink() !== undefined };
}
