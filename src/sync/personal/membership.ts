// Links a person's machines through a personal space on a hub.
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { CtxosError, getErrorCode } from '../../platform/index.ts';
import { type OperationContext, withNamedLock } from '../../workspace/index.ts';
import { HubClient } from '../client.ts';
import { parseHubUrl } from '../connection.ts';
import { type HubConnectRequest, resolveConnection } from '../hub-membership.ts';
import { runSync, type SyncResult } from '../sync-service.ts';
import { listPersonalBases } from './base-list.ts';
import { readPersonalLink, removePersonalLink, savePersonalLink } from './link.ts';
import { deriveSpaceToken, SealedHubClient } from './sealed-client.ts';

const JOIN_CODE_PATTERN = /^ctxos_join_([\w-]{43})$/;

export interface PersonalLinkResult {
  readonly url: string;
  readonly baseCount: number;
  readonly sync: SyncResult;
}

/** Creates the user's personal space, sponsored by a project's token, and syncs. A linked machine keeps its secret. */
export async function linkMachine(
  request: HubConnectRequest,
  context: OperationContext,
): Promise<PersonalLinkResult & { code: string }> {
  const sponsor = await resolveConnection(request, context);
  const link = { url: sponsor.url, secret: readPersonalLink()?.secret ?? randomBytes(32).toString('base64url') };
  await new HubClient(sponsor).call('POST', 'space', z.unknown(), { token: deriveSpaceToken(link) }).catch((error) => {
    if (getErrorCode(error) !== 'not_found') throw error;
    throw new CtxosError('bad_hub', `${link.url} has no personal spaces. Ask its operator to upgrade ctxos.`);
  });
  savePersonalLink(link);
  const sync = await runSync(context);
  return { url: link.url, code: `ctxos_join_${link.secret}`, baseCount: listPersonalBases().length, sync };
}

export async function joinMachine(
  { url, into }: { readonly url: string; readonly into?: string | undefined },
  context: OperationContext,
): Promise<PersonalLinkResult> {
  const hubUrl = parseHubUrl(url);
  const code = process.env.CTXOS_JOIN_CODE || (await context.ask?.('Join code:', { secret: true }));
  const secret = code?.trim().match(JOIN_CODE_PATTERN)?.[1];
  if (!secret)
    throw new CtxosError(
      'no_token',
      'The join code is missing or malformed. Enter it at the prompt or set CTXOS_JOIN_CODE. `ctxos hub link` prints it on your other machine.',
    );
  const link = { url: hubUrl, secret };
  // Tests the link first, so that a mistyped URL or code does not replace a working one.
  await new SealedHubClient(link).pullHead();
  savePersonalLink(link);
  const sync = await runSync(context, { into });
  return { url: hubUrl, baseCount: listPersonalBases().length, sync };
}

/** Stops this machine's personal sync. With `shouldErase`, also deletes the space, which invalidates its join code. */
export function unlinkMachine(context: OperationContext, shouldErase: boolean): Promise<void> {
  return withNamedLock(context, 'personalSync', async () => {
    const link = readPersonalLink();
    if (!link) throw new CtxosError('not_connected', 'This machine is not linked. `ctxos hub link` links it.');
    if (shouldErase) await new SealedHubClient(link).call('DELETE', 'space', z.unknown());
    removePersonalLink();
  });
}
