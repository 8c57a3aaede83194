import type { ConflictDetails, LinkStatus, SyncResult, SyncStatus } from '../sync/index.ts';
import { formatCount, formatList, TokenBudget, truncateText } from '../text/index.ts';

const formatConflictNotice = (conflictCount: number) =>
  conflictCount > 0 ? [`${formatCount(conflictCount, 'conflict')}: sync.conflicts shows both sides.`] : [];

const PLACEMENT_DESCRIPTIONS = {
  matched: 'merged with the base of your other machine',
  created: 'created',
  'created-without-code': 'created without its code. A clone of its repository gets the same base at its first sync',
};

export function formatSyncResult({
  pulled,
  pushed,
  conflicts,
  problems,
  unsentCount,
  placedBases,
}: SyncResult): string {
  return [
    pulled + pushed > 0 ? `Synced: ${pulled} in, ${pushed} out.` : 'Up to date.',
    ...placedBases.map(({ root, placement }) => `${root}: ${PLACEMENT_DESCRIPTIONS[placement]}`),
    ...(unsentCount > 0 ? [`${formatCount(unsentCount, 'change')} not sent: the token is read-only.`] : []),
    ...formatConflictNotice(conflicts),
    ...(problems.length > 0 ? [formatList(problems, 5)] : []),
  ].join('\n');
}

export const toSyncJson = ({ unsentCount: _, placedBases, ...result }: SyncResult) => ({
  ...result,
  ...(placedBases.length > 0 && { placedBases }),
});

export function formatLinkStatus(status: LinkStatus | undefined): string[] {
  if (!status) return [];
  const { url, syncedAt = 'never', failure } = status;
  return [
    `Your machines: linked through ${url}. Last sync: ${syncedAt}`,
    ...(failure ? [`The last attempt failed: ${failure}`] : []),
  ];
}

export function formatSyncStatus(status: SyncStatus | undefined): string {
  if (!status) return 'Hub: none, local mode';
  const { mode, url, project, user, role, syncedAt, failure, pendingKeys, conflicts, heldCount, deferredNotice } =
    status;
  return [
    `Hub: ${project} at ${url}${user ? ` as ${user} (${role})` : ''}${mode === 'shared' ? '' : '; disconnected, local mode'}`,
    `Pending: ${pendingKeys.length > 0 ? formatList(pendingKeys, 5) : 'nothing'}. Last sync: ${syncedAt ?? 'never'}`,
    ...(heldCount > 0
      ? [
          `Only on this machine: ${formatCount(heldCount, 'unapproved or sensitive memory', 'unapproved or sensitive memories')}. \`ctxos hub link\` syncs those with your own machines.`,
        ]
      : []),
    ...(deferredNotice ? [deferredNotice] : []),
    ...(failure && mode === 'shared' ? [`The last attempt failed: ${failure}`] : []),
    ...formatConflictNotice(conflicts),
  ].join('\n');
}

export function toSyncStatusJson(status: SyncStatus | undefined) {
  if (!status) return { mode: 'local' as const };
  const { pendingKeys, conflicts, heldCount, deferredNotice, ...fields } = status;
  return {
    ...fields,
    pending: pendingKeys.length,
    conflicts,
    held: heldCount,
    ...(deferredNotice && { problems: [deferredNotice] }),
  };
}

export function formatSyncConflicts(conflicts: readonly ConflictDetails[], { budget }: { budget: number }): string {
  if (conflicts.length === 0) return 'No conflicts.';
  const lines = conflicts.flatMap(({ id, subject, by, diff }) => [
    `[${id}] ${subject}: - current, + other (${by})`,
    ...diff.map((line) => truncateText(line, 400)),
  ]);
  const includedLines = new TokenBudget(budget).takeLines(lines, 40);
  return [
    ...includedLines,
    ...(includedLines.length < lines.length ? ['… more: raise budget'] : []),
    'Resolve each with sync.settle {id, keep: current|other}.',
  ].join('\n');
}
