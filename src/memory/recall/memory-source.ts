import { formatAnchor } from '../../anchors/index.ts';
import { getLastConfirmedTime, type StoredMemory } from '../memory.ts';
import type { MemoryService } from '../service.ts';
import type { MemoryStore } from '../store.ts';
import type { RecallCorpus } from './corpus.ts';
import { computeDayDistance, getEpochDayYear, parseDayRanges } from './dates.ts';
import { type IndexEntry, IndexSegment } from './segment.ts';
import { SegmentCache } from './segment-cache.ts';
import { type RecallHit, type RecallSource, rankEntries } from './source.ts';
import { countRecallTerms, hashFnv1a } from './terms.ts';

const MEMORY_FIELD = { row: 2, type: 3, confidence: 4, minute: 5 };
/** Each segment indexes `2 ** BLOCK_BITS` memories, and is rewritten when one of them changes. */
const BLOCK_BITS = 8;
const MINUTES_PER_DAY = 1440;
const AGE_HALF_SATURATION_DAYS = 90;
const MAX_SUCCESSOR_DEPTH = 50;

const getSearchableText = ({ title, text, tags, anchors }: StoredMemory) =>
  [title ?? '', text, ...tags, ...anchors.map(formatAnchor)].join('\n');

function toIndexEntry(memory: StoredMemory, row: number): IndexEntry {
  const { counts, length } = countRecallTerms(getSearchableText(memory));
  const minute = Math.max(0, getLastConfirmedTime(memory) / 60_000);
  return {
    counts,
    fields: [
      length,
      hashFnv1a(memory.text),
      row,
      hashFnv1a(memory.type.toLowerCase()),
      memory.confidence * 100,
      minute,
    ],
  };
}

/** Applies the changes in `store` since `cache.cursor`, and advances the cursor. */
function applyStoreChanges(cache: SegmentCache, store: MemoryStore): void {
  const { database } = cache;
  const { cursor, reset, changed, removed } = store.getChangesSince(cache.cursor);
  if (reset) database.connection.exec('DELETE FROM segments; DELETE FROM members');
  const blocks = new Map<number, Map<number, StoredMemory | undefined>>();
  const stageChange = (id: string, memory?: StoredMemory) => {
    const existingRow = database.get<{ row: number }>('SELECT row FROM members WHERE id = ?', id)?.row;
    const row = existingRow ?? database.run('INSERT INTO members (id) VALUES (?)', id).lastId;
    blocks.set(row >> BLOCK_BITS, (blocks.get(row >> BLOCK_BITS) ?? new Map()).set(row, memory));
  };
  for (const id of removed) stageChange(id);
  for (const memory of changed)
    stageChange(memory.id, ['deleted', 'rejected'].includes(memory.status) ? undefined : memory);
  for (const [block, rows] of blocks) {
    const key = String(block).padStart(6, '0');
    const unchangedEntries = (cache.read(key)?.toEntries() ?? []).filter(
      ({ fields }) => !rows.has(fields[MEMORY_FIELD.row] ?? 0),
    );
    const newEntries = [...rows].flatMap(([row, memory]) => (memory ? toIndexEntry(memory, row) : []));
    cache.write(key, IndexSegment.fromEntries([...unchangedEntries, ...newEntries]));
  }
  cache.cursor = cursor;
}

const corpusCache = new WeakMap<SegmentCache, { cursor: string; corpus: RecallCorpus }>();

function getStoreCorpus(cache: SegmentCache, store: MemoryStore): RecallCorpus {
  const indexedCursor = cache.cursor;
  const isCurrent = indexedCursor !== undefined && store.getChangesSince(indexedCursor).cursor === indexedCursor;
  const cached = corpusCache.get(cache);
  if (isCurrent && cached?.cursor === indexedCursor) return cached.corpus;
  return cache.database.transaction(() => {
    applyStoreChanges(cache, store);
    const corpus = cache.getCorpus(cache.listSegments());
    corpusCache.set(cache, { cursor: cache.cursor ?? '', corpus });
    return corpus;
  });
}

/**
 * Returns the hit for `id` or, if it is superseded, for its latest successor. Undefined if that is denied or not
 * current.
 */
export function resolveMemoryHit(memoryService: MemoryService, id: string): RecallHit | undefined {
  let memory = memoryService.get(id);
  for (let depth = 0; memory?.status === 'superseded' && depth < MAX_SUCCESSOR_DEPTH; depth++) {
    memory = memoryService.get(memory.supersededBy ?? '');
  }
  if (!memory || !memoryService.isCurrent(memory)) return undefined;
  return { kind: 'memory', citation: memory.id, text: memory.text, memory, memoryService };
}

export function createMemorySource(
  memoryService: MemoryService,
  store: MemoryStore,
  typeFilter?: string,
): RecallSource {
  const cache = SegmentCache.open(store.cacheDir, 'memories');
  const corpus = getStoreCorpus(cache, store);
  const [rows, types] = [corpus.getColumn(MEMORY_FIELD.row), corpus.getColumn(MEMORY_FIELD.type)];
  const [confidences, minutes] = [corpus.getColumn(MEMORY_FIELD.confidence), corpus.getColumn(MEMORY_FIELD.minute)];
  const typeFilterHash = typeFilter === undefined ? undefined : hashFnv1a(typeFilter);
  const pendingIds = new Set<string>();
  const resolveId = (id: string) => {
    const hit = resolveMemoryHit(memoryService, id);
    if (!hit && memoryService.get(id)?.status === 'pending') pendingIds.add(id);
    return hit?.kind === 'memory' && typeFilter && hit.memory.type.toLowerCase() !== typeFilter ? undefined : hit;
  };
  const loadHit = (entry: number) => {
    const member = cache.database.get<{ id: string }>('SELECT id FROM members WHERE row = ?', rows[entry] ?? 0);
    return member && resolveId(member.id);
  };
  return {
    corpus,
    cache,
    load: loadHit,
    pendingIds,
    resolve: (citation) => (store.catalog.getById(citation) ? resolveId(citation) : undefined),
    rank(query, { weights, ageing: agePenalty, floor: minCoverage }, similarities) {
      const typeWeightEntries = Object.entries(memoryService.policy.types).map(
        ([type, { weight }]): [number, number] => [hashFnv1a(type), weight * (weights[`type.${type}`] ?? 1)],
      );
      const typeWeights = new Map(typeWeightEntries);
      const scopeWeight = weights[store.scope] ?? 1;
      const periods = parseDayRanges(query.text, query.today, [getEpochDayYear(query.today)]);
      const getPriorWeight = (entry: number) => {
        const type = types[entry] ?? 0;
        if (typeFilterHash !== undefined && type !== typeFilterHash) return 0;
        const day = (minutes[entry] ?? 0) / MINUTES_PER_DAY;
        const age = Math.max(0, query.today + 1 - day);
        const freshness = 1 - (agePenalty * age) / (age + AGE_HALF_SATURATION_DAYS);
        const dateBoost =
          periods.length > 0 && computeDayDistance(Math.floor(day), Math.floor(day), periods) === 0 ? 1.5 : 1;
        const confidenceWeight = 0.6 + (0.5 * (confidences[entry] ?? 0)) / 100;
        return (typeWeights.get(type) ?? 1) * scopeWeight * freshness * confidenceWeight * dateBoost;
      };
      return rankEntries(corpus, query, minCoverage, getPriorWeight, loadHit, similarities);
    },
  };
}
