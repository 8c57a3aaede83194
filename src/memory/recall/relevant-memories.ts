import { CtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { renderMemoryLine } from '../anchor-status.ts';
import type { StoredMemory } from '../memory.ts';
import { type MemoryService, openMemoryService } from '../service.ts';
import { hasMemoryStore } from '../store-presence.ts';
import { ExcerptBuilder } from './excerpt.ts';
import { recordHitReads } from './hit-records.ts';
import { createMemorySource } from './memory-source.ts';
import { searchSources } from './router.ts';
import { readRouting } from './routing.ts';

const MAX_MEMORIES = 3;
const MAX_EXAMINED_MEMORIES = 8;
const MAX_LINE_LENGTH = 240;
/** Stricter than the thresholds of `recall`, because the caller did not request these memories. */
const [MIN_COVERAGE, MIN_RELATIVE_SCORE] = [0.34, 0.5];

/** Selects the few memories that match `text` best. An excluded memory still sets the score that the others must approach. */
export function selectRelevantMemoryHits(
  memoryService: MemoryService,
  text: string,
  isExcluded: (memory: StoredMemory) => boolean,
) {
  const sources = memoryService.stores.map((store) => createMemorySource(memoryService, store));
  const routing = { ...readRouting(memoryService.access.base), floor: MIN_COVERAGE };
  const { query, hits } = searchSources(text, { sources, routing, limit: MAX_EXAMINED_MEMORIES });
  const minScore = MIN_RELATIVE_SCORE * (hits[0]?.score ?? 0);
  const selectedHits = hits.flatMap((hit) =>
    hit.kind === 'memory' && hit.score >= minScore && !isExcluded(hit.memory) ? hit : [],
  );
  return { query, hits: selectedHits.slice(0, MAX_MEMORIES) };
}

/** Returns reply lines for the memories most relevant to `intent`, omitting the ids in `except`. */
export async function findRelevantMemories(
  context: OperationContext,
  intent: string,
  { except = new Set() }: { except?: ReadonlySet<string> } = {},
): Promise<string[]> {
  if (!hasMemoryStore(context)) return [];
  try {
    const memoryService = await openMemoryService(context);
    const { query, hits: selectedHits } = selectRelevantMemoryHits(memoryService, intent, ({ id }) => except.has(id));
    await recordHitReads(selectedHits);
    const extractExcerpt = (text: string) => new ExcerptBuilder(text, query.terms).extract(MAX_LINE_LENGTH);
    return await Promise.all(
      selectedHits.map(({ memory }) => renderMemoryLine(context, memoryService, memory, extractExcerpt(memory.text))),
    );
  } catch (error) {
    // An invalid manifest disables memory, but must not fail the code tools.
    if (error instanceof CtxosError) return [];
    throw error;
  }
}
