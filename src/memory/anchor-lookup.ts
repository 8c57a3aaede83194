import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  type AnchorPathMatcher,
  type AnchorResolution,
  applyAnchorMove,
  createAnchorPathMatcher,
  formatAnchor,
  getCodeView,
  getUnqualifiedName,
  isGlobPattern,
  recordAnchorMoves,
} from '../anchors/index.ts';
import { CtxosError } from '../platform/index.ts';
import { isBrowsing, type Move, type OperationContext, recordUsageEvent } from '../workspace/index.ts';
import { formatMemoryLine, isAnchorInBase, resolveMemoryAnchors } from './anchor-status.ts';
import { openRefreshedMemoryService, refreshDerivedState } from './maintenance.ts';
import type { StoredMemory } from './memory.ts';
import type { MemoryService } from './service.ts';
import { hasMemoryStore } from './store-presence.ts';

const MAX_MOVED_CANDIDATES = 60;

/** A file, or some of its symbols, that a reply shows. */
export interface DisplayedCode {
  readonly path: string;
  /** Qualified names. Undefined if the whole file is shown. */
  readonly symbols?: readonly string[] | undefined;
}

const isNestedSymbol = (a: string, b: string) => a.startsWith(`${b}.`) || b.startsWith(`${a}.`);

/** Returns 4 for the same symbol, 3 for an enclosing or nested one, 2 for the file, 1 for a directory or glob, else 0. */
function scoreAnchorRelevance(
  { anchor, state }: AnchorResolution,
  { path, symbols }: DisplayedCode,
  matchesPath: AnchorPathMatcher,
): number {
  if (anchor.path !== path) return !anchor.symbol && matchesPath(anchor.path, path) ? 1 : 0;
  const { symbol } = anchor;
  if (!symbol || !symbols || state === 'gone') return 2;
  return symbols.includes(symbol) ? 4 : symbols.some((other) => isNestedSymbol(other, symbol)) ? 3 : 0;
}

/** Lists the memories anchored to `displayedCode`, then those whose targets may have moved into it. */
function findCandidateMemories(
  context: OperationContext,
  memoryService: MemoryService,
  displayedCode: readonly DisplayedCode[],
  anchoredPaths: string[],
  matchesPath: AnchorPathMatcher,
) {
  const paths = displayedCode.map(({ path }) => path);
  const symbols = displayedCode.flatMap((item) => item.symbols ?? []);
  const matchingPaths = anchoredPaths.filter((anchor) => paths.some((path) => matchesPath(anchor, path)));
  const missingPaths = anchoredPaths.filter(
    (path) => !isGlobPattern(path) && !existsSync(join(context.base.root, path)),
  );
  const wholeFiles = displayedCode.filter((item) => !item.symbols).slice(0, 20);
  const words = new Set(
    wholeFiles.flatMap(
      ({ path }) =>
        getCodeView(context)
          .readText(path)
          ?.match(/[\p{L}\p{N}_$]+/gu) ?? [],
    ),
  );
  const groups = memoryService.stores.map(({ catalog }) => {
    const matchingSymbols = catalog
      .listAnchoredSymbols()
      .filter(
        (name) =>
          words.has(getUnqualifiedName(name)) || symbols.some((other) => other === name || isNestedSymbol(other, name)),
      );
    return {
      direct: catalog.findByAnchor(matchingPaths),
      moved: [...catalog.findByAnchor([], matchingSymbols), ...catalog.findByAnchor(missingPaths)],
    };
  });
  const retrieveCurrent = (memories: StoredMemory[]) =>
    [...new Set(memories.map(({ id }) => id))].flatMap((id) => memoryService.retrieve(id) ?? []);
  const directMemories = retrieveCurrent(groups.flatMap((group) => group.direct));
  const ids = new Set(directMemories.map(({ id }) => id));
  return [
    ...directMemories,
    ...retrieveCurrent(groups.flatMap(({ moved }) => moved).filter(({ id }) => !ids.has(id))).slice(
      0,
      MAX_MOVED_CANDIDATES,
    ),
  ];
}

async function findAnchoredMemoryLines(
  context: OperationContext,
  displayedCode: readonly DisplayedCode[],
  limit: number,
) {
  const memoryService = await openRefreshedMemoryService(context);
  const anchoredPaths = memoryService.stores.flatMap(({ catalog }) => catalog.listAnchoredPaths());
  if (anchoredPaths.length === 0) return [];
  const matchesPath = createAnchorPathMatcher(anchoredPaths);
  const matches: { memory: StoredMemory; resolutions: AnchorResolution[]; score: number }[] = [];
  for (const memory of findCandidateMemories(context, memoryService, displayedCode, anchoredPaths, matchesPath)) {
    const resolutions = await resolveMemoryAnchors(context, memory);
    const scores = displayedCode.map((item) =>
      Math.max(0, ...resolutions.map((resolution) => scoreAnchorRelevance(resolution, item, matchesPath))),
    );
    const maxScore = Math.max(...scores);
    if (maxScore > 0)
      matches.push({ memory, resolutions, score: maxScore - scores.indexOf(maxScore) / displayedCode.length });
  }
  const topMatches = matches.sort((a, b) => b.score - a.score).slice(0, limit);
  await memoryService.recordAudit(
    'read',
    topMatches.map(({ memory }) => memory.id),
  );
  for (const { memory, resolutions } of context.writable && !isBrowsing(context.caller) ? topMatches : []) {
    if (resolutions.some(({ state }) => state !== 'same'))
      recordUsageEvent(context.base, { kind: 'risk', risk: 'stale', ids: [memory.id] });
  }
  const lines = topMatches.map(({ memory, resolutions }) => ({
    id: memory.id,
    line: formatMemoryLine(memoryService, memory, resolutions),
  }));
  const nextPath = matches[limit]?.resolutions[0]?.anchor.path;
  return nextPath
    ? [...lines, { id: '', line: `+${matches.length - limit} memories: ops memory.list {about: "${nextPath}"}` }]
    : lines;
}

/**
 * Returns reply lines for up to `limit` memories anchored to `displayedCode`. A final line with an empty `id` counts the
 * omitted ones, or reports an error: an invalid manifest must not prevent reading the code.
 */
export async function findAnchoredMemories(
  context: OperationContext,
  displayedCode: readonly DisplayedCode[],
  limit = 5,
): Promise<{ id: string; line: string }[]> {
  if (displayedCode.length === 0 || !hasMemoryStore(context)) return [];
  try {
    return await findAnchoredMemoryLines(context, displayedCode, limit);
  } catch (error) {
    if (error instanceof CtxosError) return [{ id: '', line: `No memories shown: ${error.message}` }];
    throw error;
  }
}

/** Rewrites the anchors that `moves` affect. If the store cannot be updated, it records the moves for this work tree. */
export async function updateMovedAnchors(context: OperationContext, moves: readonly Move[]): Promise<void> {
  // Work trees share one store, so a move in a linked work tree must not change the stored anchors.
  if (context.base.root !== context.base.mainRoot) return recordAnchorMoves(context, moves);
  const memoryService = await openRefreshedMemoryService(context).catch(() => undefined);
  if (!memoryService) return recordAnchorMoves(context, moves);
  const isMoved = (path: string) => moves.some(({ from }) => path === from || path.startsWith(`${from}/`));
  const findAffectedMemories = () =>
    memoryService.stores.flatMap(({ catalog }) => catalog.findByAnchor(catalog.listAnchoredPaths().filter(isMoved)));
  if (findAffectedMemories().length === 0) return;
  await memoryService.write('follow', (writer) => {
    for (const memory of findAffectedMemories()) {
      const anchors = memory.anchors.map((anchor) =>
        isAnchorInBase(context, memory, anchor) ? moves.reduce(applyAnchorMove, anchor) : anchor,
      );
      const hasMoved = anchors.map(formatAnchor).join() !== memory.anchors.map(formatAnchor).join();
      if (hasMoved) writer.saveUnchecked({ ...memory, anchors }, memory.fromRepository);
    }
  });
  await refreshDerivedState(context, memoryService);
}
