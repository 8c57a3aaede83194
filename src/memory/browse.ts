// Pages through memories for a person. Only the rows of the page are redacted and checked against the code.
import { LRUCache } from 'lru-cache';
import type { OperationContext } from '../workspace/index.ts';
import { resolveMemoryAnchors } from './anchor-status.ts';
import { formatAuthor } from './attribution.ts';
import { computeMemoryVersion } from './edit-versions.ts';
import { getMemoryLabels } from './fact-line.ts';
import { openRefreshedMemoryService } from './maintenance.ts';
import type { StoredMemory } from './memory.ts';
import { applyPolicy } from './policy.ts';
import { isAwaitingReview } from './review.ts';
import type { MemoryService } from './service.ts';

export const MEMORY_FILTERS = ['all', 'pinned', 'review', 'conflicts', 'stale', 'inactive', 'deleted'] as const;

/** Beyond this many newest memories, `conflicts` lists only those that were already compared with the store. */
const MAX_CONFLICT_CHECKS = 500;

interface BrowseRequest {
  readonly filter: (typeof MEMORY_FILTERS)[number];
  /** Words that must each occur in the id, type, text, tags or anchors, ignoring case. */
  readonly search: string;
  readonly offset: number;
  readonly limit: number;
}

interface SearchableMemory {
  readonly memory: StoredMemory;
  readonly updatedMs: number;
  readonly searchedText: string;
}

/** A policy makes memories expire as time passes, so a listing is reused for at most this long. */
const LISTING_TTL_MS = 30_000;
const listingCache = new LRUCache<string, SearchableMemory[]>({ max: 1, ttl: LISTING_TTL_MS });

function toSearchableMemory(memory: StoredMemory): SearchableMemory {
  const { id, type, text, tags, anchors, updated } = memory;
  const fields = [id, type, text, ...tags, ...anchors.map(({ path, symbol = '' }) => `${path}#${symbol}`)];
  return { memory, updatedMs: Date.parse(updated), searchedText: fields.join(' ').toLowerCase() };
}

/** Lists the readable memories without redacting them, newest first. It is cached until a catalog or policy changes. */
function listSearchableMemories(memoryService: MemoryService): SearchableMemory[] {
  const { stores, access, policy: basePolicy } = memoryService;
  const storeKeys = stores.map(({ directory, catalog: { clock }, policy }) => [
    directory,
    clock.epoch,
    clock.seq,
    policy,
  ]);
  const cacheKey = JSON.stringify([access.caller, basePolicy, storeKeys]);
  const cachedListing = listingCache.get(cacheKey);
  if (cachedListing) return cachedListing;
  const listing = stores
    .flatMap(({ catalog, policy }) => catalog.listAll().map((stored) => applyPolicy(policy, stored)))
    .filter((memory) => memoryService.isAllowed('read', memory))
    .map(toSearchableMemory)
    .sort((a, b) => b.updatedMs - a.updatedMs);
  listingCache.set(cacheKey, listing);
  return listing;
}

/** Selects the newer side of each conflict. */
function selectConflicting(memoryService: MemoryService, memories: StoredMemory[]): StoredMemory[] {
  const indexedIds = new Set(memoryService.stores.flatMap(({ catalog }) => catalog.conflicts.listConflictingIds()));
  return memories.filter(
    (memory, index) =>
      (index < MAX_CONFLICT_CHECKS || indexedIds.has(memory.id)) &&
      memoryService.listConflicts(memory).some(({ updated }) => Date.parse(updated) < Date.parse(memory.updated)),
  );
}

async function selectStale(context: OperationContext, memoryService: MemoryService, memories: StoredMemory[]) {
  const staleMemories: StoredMemory[] = [];
  for (const memory of memories) {
    const isStale =
      memoryService.getLabels(memory).includes('re-verify') ||
      (await resolveMemoryAnchors(context, memory)).some(({ state }) => state !== 'same');
    if (isStale && memoryService.isCurrent(memory)) staleMemories.push(memory);
  }
  return staleMemories;
}

async function describeMemory(context: OperationContext, memoryService: MemoryService, memory: StoredMemory) {
  const resolutions = await resolveMemoryAnchors(context, memory);
  const { id, type, text, status, sensitivity, updated, expires } = memory;
  return {
    ...{ id, type, text, status, sensitivity, updated, expires },
    version: computeMemoryVersion(memory),
    author: formatAuthor(memory),
    sources: memory.sources.map(({ resource }) => resource),
    anchors: resolutions.map(({ anchor: { path, symbol }, state }) => ({ path, symbol, state })),
    labels: getMemoryLabels(memoryService, memory, resolutions),
    isAwaitingReview: isAwaitingReview(memoryService, memory),
    supersedes: memory.supersedes.map((otherId) => ({ id: otherId, text: memoryService.get(otherId)?.text })),
  };
}

/** Returns one page of the memories that match `filter` and `search`. The review queue is oldest first. */
export async function browseMemories(context: OperationContext, { filter, search, offset, limit }: BrowseRequest) {
  const memoryService = await openRefreshedMemoryService(context);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const memories = listSearchableMemories(memoryService)
    .filter(({ searchedText }) => words.every((word) => searchedText.includes(word)))
    .map(({ memory }) => memory);
  const isLive = ({ status }: StoredMemory) => status === 'active' || status === 'pending';
  const selectors = {
    // A link to one memory searches for its id, whatever its status.
    all: () => memories.filter((memory) => isLive(memory) || words.includes(memory.id)),
    pinned: () => memories.filter((memory) => memory.pinned && isLive(memory)),
    review: () =>
      memories
        .filter((memory) => isAwaitingReview(memoryService, memory))
        .sort((a, b) => Date.parse(a.created) - Date.parse(b.created)),
    conflicts: () => selectConflicting(memoryService, memories),
    stale: () => selectStale(context, memoryService, memories),
    inactive: () => memories.filter((memory) => !isLive(memory) && memory.status !== 'deleted'),
    deleted: () => memories.filter(({ status }) => status === 'deleted'),
  };
  const matches = await selectors[filter]();
  const rows = [];
  for (const memory of matches.slice(offset, offset + limit).flatMap(({ id }) => memoryService.get(id) ?? [])) {
    const conflicts = memoryService.listConflicts(memory).map((other) => describeMemory(context, memoryService, other));
    rows.push({ conflicts: await Promise.all(conflicts), ...(await describeMemory(context, memoryService, memory)) });
  }
  await memoryService.recordAudit(
    'read',
    rows.map(({ id }) => id),
  );
  return { total: matches.length, memories: rows };
}
