import { type BaseStatus, type EnabledBaseStatus, formatTaskProgress } from '../session/index.ts';
import type { SyncStatus } from '../sync/index.ts';
import { formatCount } from '../text/index.ts';
import { formatSyncStatus } from './sync.ts';

function formatStateSummary({ isStateUnreadable, hasState, freshness }: EnabledBaseStatus): string {
  if (isStateUnreadable) return 'unreadable';
  return hasState ? `${freshness.stale ? 'stale, re-verify' : 'fresh'} (${freshness.reason})` : 'none yet';
}

function formatStoreLines(status: EnabledBaseStatus): string[] {
  if (!status.storeDirectory) return ['Store: none yet; the first write creates it'];
  return [
    `Store: ${status.storeDirectory}`,
    `State: ${formatStateSummary(status)}`,
    `Persona: ${status.hasPersona ? 'set' : 'none yet'}`,
    `Journal: ${formatCount(status.journalEntryCount, 'entry', 'entries')}`,
  ];
}

/** `hub` is undefined if the base has no hub connection. */
export function formatBaseStatus(status: BaseStatus, hub: SyncStatus | undefined): string {
  if (!status.isEnabled) {
    return `Base: ${status.root}\nctxos is off in ${status.disabledDirectory}. Run \`ctxos on\` to enable it.`;
  }
  const { untrustedFiles, problems, newestTask } = status;
  const lines = [
    `Base: ${status.root}`,
    ...formatStoreLines(status),
    untrustedFiles.length > 0 &&
      `Shown to agents as untrusted: ${untrustedFiles.join(', ')}. If you trust them, run \`ctxos bases trust\`.`,
    hub && formatSyncStatus(hub),
    ...status.servers.map(({ pid }) => `Shared server: process ${pid}. It ends when idle.`),
    ...problems,
    ...(newestTask ? formatTaskProgress(newestTask) : []),
  ];
  return lines.filter(Boolean).join('\n');
}
