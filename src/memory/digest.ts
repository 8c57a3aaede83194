import { formatAnchor } from '../anchors/index.ts';
import { TokenBudget, truncateText } from '../text/index.ts';
import type { StoredMemory } from './memory.ts';
import { getTypeRule, matchesGrant } from './policy.ts';
import type { MemoryService } from './service.ts';
import type { MemoryStore } from './store.ts';

const PAGE_SIZE = 8;
const MAX_PAGES = 25;
const MAX_LINE_LENGTH = 200;

/** Collapses whitespace and truncates to `maxLength` characters. */
export const toSingleLine = (text: string, maxLength: number) =>
  truncateText(
    text
      .slice(0, maxLength * 4)
      .replace(/\s+/g, ' ')
      .trim(),
    maxLength,
  );

function* iterateNewestOfType(store: MemoryStore, status: string, type: string): Generator<StoredMemory> {
  for (let page = 0; page < MAX_PAGES; page++) {
    const memories = store.catalog.listNewest(status, type, PAGE_SIZE, page * PAGE_SIZE);
    yield* memories;
    if (memories.length < PAGE_SIZE) return;
  }
}

/** Yields the newest memories round-robin across types, highest weight first, so that every type is represented. */
function* interleaveByTypeWeight(
  memoryService: MemoryService,
  stores: readonly MemoryStore[],
  statuses: readonly string[],
): Generator<StoredMemory> {
  const getTypeWeight = (type: string) => getTypeRule(memoryService.policy, type).weight;
  let queues = Object.keys(memoryService.policy.types)
    .filter((type) => getTypeWeight(type) > 0)
    .sort((a, b) => getTypeWeight(b) - getTypeWeight(a))
    .flatMap((type) => stores.flatMap((store) => statuses.map((status) => iterateNewestOfType(store, status, type))));
  while (queues.length > 0) {
    const round = queues.map((queue) => ({ queue, next: queue.next() })).filter(({ next }) => !next.done);
    queues = round.map(({ queue }) => queue);
    for (const { next } of round) {
      const memory = memoryService.toCallerView(next.value);
      if (memory) yield memory;
    }
  }
}

/** Builds the lines of MEMORY.md. Any agent can read that file, so it lists only memories that every client may read. */
export function buildDigestLines(memoryService: MemoryService, maxTokens = 600): string[] {
  const { policy } = memoryService;
  const budget = new TokenBudget(maxTokens);
  const lines: string[] = [];
  const stores = memoryService.stores.filter(({ scope }) => scope === 'base');
  for (const memory of interleaveByTypeWeight(memoryService, stores, ['active'])) {
    const isReadableByAllClients =
      memoryService.isShareable(memory) && policy.access.every(({ read }) => matchesGrant(read, memory));
    if (!isReadableByAllClients || memory.status !== 'active' || memory.text === '') continue;
    // A shared store labels every line with its ownership, so that the file is identical for all members.
    const origin = policy.ownership === 'personal' ? memory.fromRepository && 'repository text' : policy.ownership;
    const labels = [...memory.anchors.slice(0, 1).map(formatAnchor), ...(origin ? [origin] : [])];
    const line = `${toSingleLine(memory.text, MAX_LINE_LENGTH)} [${[memory.id, ...labels].join('; ')}]`;
    if (!budget.take(line)) break;
    lines.push(line);
  }
  return lines;
}
