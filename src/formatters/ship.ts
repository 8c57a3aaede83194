import { formatCheckList } from '../execution/index.ts';
import type { ShipResult } from '../session/index.ts';

export function formatShipResult({ unverified, blockers, receipts, taskNotices }: ShipResult): string {
  const heading = unverified
    ? `Shipped UNVERIFIED${blockers.length > 0 ? `: ${blockers.join('; ')}` : ''}.`
    : 'Shipped.';
  return [heading + (receipts.length > 0 ? ` Passed: ${formatCheckList(receipts)}` : ''), ...taskNotices].join('\n');
}
