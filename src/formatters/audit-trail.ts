import { toSingleLine } from '../memory/index.ts';
import { formatCount, formatList } from '../text/index.ts';
import type { AuditEntry, AuditLogCheck, AuditLogPage } from '../workspace/index.ts';

function formatAuditEntry({ seq, at, event, code, client, ids }: AuditEntry): string {
  return [seq, at.slice(0, 19), event, code, 'by', toSingleLine(client, 80), formatList(ids, 5)]
    .filter(Boolean)
    .join(' ');
}

export function formatAuditEntries({ entries, omittedCount }: AuditLogPage): string {
  const overflowLines = omittedCount > 0 ? [`+${omittedCount} older: raise --limit`] : [];
  return [...entries.map(formatAuditEntry), ...overflowLines].join('\n') || 'No entries.';
}

export function formatAuditVerification({ entries, head, path, problem }: AuditLogCheck): string {
  return problem
    ? `FAIL ${path}: ${problem}.`
    : `PASS ${formatCount(entries, 'entry', 'entries')}${head && `, head ${head}`}`;
}
