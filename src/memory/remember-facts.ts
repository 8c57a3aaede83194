import { createAnchors } from '../anchors/index.ts';
import { CtxosError, ignoreErrors, retryOnCacheCorruption } from '../platform/index.ts';
import { isOutsideProjects, type OperationContext, recordUsageEvent } from '../workspace/index.ts';
import { resolveMemoryAnchors } from './anchor-status.ts';
import { toSingleLine } from './digest.ts';
import { formatFactLine } from './fact-line.ts';
import { refreshAfterAdditions, refreshDerivedState } from './maintenance.ts';
import type { Memory } from './memory.ts';
import { markSavedNominations } from './nominations/store.ts';
import { type MemoryService, openMemoryService } from './service.ts';
import { resolveMemoryType } from './type-resolution.ts';
import { type FactInput, type FactWriteResult, isInteractiveCall, writeFacts } from './write-facts.ts';

/** A fact to save. If `type`, `scope` or `about` is omitted, it is inherited from the first superseded memory. */
export interface FactRequest
  extends Partial<Pick<Memory, 'type' | 'scope' | 'sensitivity' | 'confidence' | 'expires' | 'tags' | 'pinned'>> {
  readonly text: string;
  /** Anchor targets, as `createAnchors` accepts them. */
  readonly about?: readonly string[] | undefined;
  readonly supersedes: readonly string[];
  readonly source?: string | undefined;
}

export interface RememberedFacts {
  /** One for each request, in order. */
  readonly results: FactWriteResult[];
  /** The formatted line of each memory in the results' `conflicts` and `nearest`, by id. */
  readonly relatedLines: ReadonlyMap<string, string>;
  /** One line for each anchor target that did not resolve exactly. */
  readonly anchorNotes: string[];
  readonly warnings: string[];
}

const MAX_RELATED_TEXT_LENGTH = 160;

async function resolveFactRequest(
  context: OperationContext,
  memoryService: MemoryService,
  { about, source, type, ...request }: FactRequest,
): Promise<{ fact: FactInput; notes: string[] }> {
  const predecessor = request.supersedes[0] ? memoryService.get(request.supersedes[0]) : undefined;
  const scope = request.scope ?? predecessor?.scope ?? 'base';
  if (scope === 'base' && isOutsideProjects(context.base)) {
    throw new CtxosError(
      'no_project',
      `${context.base.root} is not a project. Pass the project's directory as root, or scope: personal.`,
    );
  }
  const inheritedResolutions =
    predecessor?.scope === scope && !about ? await resolveMemoryAnchors(context, predecessor) : [];
  const { anchors, notes } = await createAnchors(context, about ?? [], scope);
  const fact = {
    ...request,
    type: type ? resolveMemoryType(memoryService.policy, type) : predecessor?.type,
    scope,
    anchors: [...anchors, ...inheritedResolutions.flatMap(({ anchor, state }) => (state === 'gone' ? [] : anchor))],
    sources: source ? [{ resource: source }] : [],
  };
  return { fact, notes };
}

/** The feedback log can be shared, so it names only memories that are shareable themselves. */
function recordContradiction(memoryService: MemoryService, { memory, conflicts }: FactWriteResult): void {
  const ids = [memory, ...conflicts].filter((other) => memoryService.isShareable(other)).map(({ id }) => id);
  if (ids.length > 1) recordUsageEvent(memoryService.access.base, { kind: 'risk', risk: 'contradiction', ids });
}

async function saveFactBatch(context: OperationContext, requests: readonly FactRequest[]): Promise<RememberedFacts> {
  if (requests.length === 0) return { results: [], relatedLines: new Map(), anchorNotes: [], warnings: [] };
  const memoryService = await openMemoryService(context);
  const facts: FactInput[] = [];
  const anchorNotes: string[] = [];
  for (const request of requests) {
    const { fact, notes } = await resolveFactRequest(context, memoryService, request);
    facts.push(fact);
    anchorNotes.push(...notes);
  }
  const results = await memoryService.write('write', (writer) => writeFacts(writer, facts, isInteractiveCall(context)));
  const isAdditive = results.every(({ kind, memory }) => kind === 'new' && memory.supersedes.length === 0);
  await (isAdditive ? refreshAfterAdditions : refreshDerivedState)(context, memoryService);
  ignoreErrors(() => markSavedNominations(context.base, requests));
  for (const result of results) recordContradiction(memoryService, result);
  memoryService.recordUses(results.flatMap(({ kind, memory }) => (kind === 'repeat' ? memory.id : [])));
  const relatedLines = new Map<string, string>();
  for (const memory of results.flatMap(({ conflicts, nearest }) => [...conflicts, ...nearest])) {
    const excerpt = toSingleLine(memory.text, MAX_RELATED_TEXT_LENGTH);
    relatedLines.set(
      memory.id,
      formatFactLine(memoryService, memory, await resolveMemoryAnchors(context, memory), excerpt),
    );
  }
  await memoryService.recordAudit('read', [...relatedLines.keys()]);
  return { results, relatedLines, anchorNotes, warnings: memoryService.warnings };
}

/** Saves `requests` as one batch. If any is invalid, none is written. */
export function rememberFacts(context: OperationContext, requests: readonly FactRequest[]): Promise<RememberedFacts> {
  // A retry is safe, because a fact that was already written is merged as a duplicate.
  return retryOnCacheCorruption(() => saveFactBatch(context, requests));
}
