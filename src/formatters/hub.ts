import type { HubAuditEntry, HubConnectResult, HubTokenInfo, PersonalLinkResult } from '../sync/index.ts';
import { formatCount } from '../text/index.ts';
import { formatSyncResult } from './sync.ts';

export const formatHubConnection = ({ url, project, sync }: HubConnectResult): string =>
  `Shared mode: ${project} at ${url}.${sync ? `\n${formatSyncResult(sync)}` : ''}`;

export const formatHubTokens = (tokens: readonly HubTokenInfo[]): string =>
  tokens
    .map(
      ({ id, role, user, created, revoked }) =>
        `${id} ${role} ${user}, created ${created.slice(0, 10)}${revoked ? ', revoked' : ''}`,
    )
    .join('\n') || 'No tokens.';

/** The entries come from the hub, so control characters are removed before they reach a terminal. */
export const formatHubAudit = (entries: readonly HubAuditEntry[]): string =>
  entries
    .map(({ at, user, event, detail }) => `${at} ${user} ${event} ${detail.slice(0, 200)}`.replace(/\p{Cc}/gu, ' '))
    .join('\n');

export const formatPersonalLink = ({ url, baseCount, sync, code }: PersonalLinkResult & { code?: string }): string =>
  [
    `Linked through ${url}: your vault and ${formatCount(baseCount, 'base')}.`,
    formatSyncResult(sync),
    ...(code
      ? [
          `On your other machine, run \`ctxos hub join ${url}\` and enter this code. It opens all your data, so keep it secret.`,
          code,
        ]
      : []),
  ].join('\n');
