import { SplitView } from '../components/split-view.tsx';
import { buildRouteHash, useQuery, useRoute } from '../state.ts';
import { AuditTrailPage } from './audit-trail.tsx';
import { InstructionsPage } from './instructions.tsx';
import { MemoryList } from './memory-list.tsx';
import { ScorecardPage } from './scorecard.tsx';
import { TransferPage } from './transfer.tsx';

const PAGES = {
  search: ['Memories', () => <MemoryList filter="all" />],
  pinned: ['Pinned', () => <MemoryList filter="pinned" />],
  review: ['Review queue', () => <MemoryList filter="review" />],
  instructions: ['Instructions', InstructionsPage],
  conflicts: ['Conflicts', () => <MemoryList filter="conflicts" />],
  stale: ['To re-verify', () => <MemoryList filter="stale" />],
  inactive: ['Inactive', () => <MemoryList filter="inactive" />],
  deleted: ['Deleted', () => <MemoryList filter="deleted" />],
  trail: ['Audit trail', AuditTrailPage],
  scorecard: ['Scorecard', ScorecardPage],
  transfer: ['Import and export', TransferPage],
} as const;

export function MemoryView() {
  const [, name = 'search'] = useRoute();
  const [title, Page] = Object.entries(PAGES).find(([key]) => key === name)?.[1] ?? PAGES.search;
  const reviewCount = useQuery('screen.memories', { filter: 'review', limit: 1 }).data?.total;
  const instructionCount = useQuery('instruction.list', { limit: 1 }).data?.total;
  const counts: Record<string, number | undefined> = { review: reviewCount, instructions: instructionCount };
  const items = Object.entries(PAGES).map(([key, [label]]) => ({
    href: buildRouteHash('memory', key),
    title: counts[key] ? `${label} (${counts[key]})` : label,
  }));
  return (
    <SplitView items={items} selectedHref={buildRouteHash('memory', name)}>
      <h1>{title}</h1>
      <Page />
    </SplitView>
  );
}
