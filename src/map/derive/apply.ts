// Updates the derived records to match the code, preserving manual edits, additions and removals.
import { createBlockFinder, getLinkKey, isOverflowBlock } from '../blocks.ts';
import { deriveRecordId, type MapGraph } from '../graph.ts';
import { optimizeStationOrder } from '../layout/station-order.ts';
import { buildMapNetwork } from '../network.ts';
import {
  type Block,
  type Chain,
  formatBlockAnchor,
  haveSameAnchorTargets,
  type Link,
  type LiveRecord,
} from '../records.ts';
import { type BlockSpec, type ChainSpec, deriveChainSpecs } from './chain-specs.ts';
import type { DependencyGraph } from './dependency-graph.ts';

const isUneditedDerived = ({ derived, edits }: LiveRecord) => derived && !edits;

function refreshDerivedFields<R extends LiveRecord>(existing: R, derivedFields: Partial<R>): R {
  return existing.derived
    ? {
        ...existing,
        ...Object.fromEntries(Object.entries(derivedFields).filter(([field]) => !existing.edits?.[field])),
      }
    : existing;
}

const getBlockKey = ({ anchors }: Pick<Block, 'anchors'>) => (anchors[0] ? formatBlockAnchor(anchors[0]) : '');

/** Creates or updates a block for each spec, and returns their ids. A spec whose block has a tombstone is skipped. */
function applyBlocks(graph: MapGraph, specs: readonly BlockSpec[]): Map<BlockSpec, string> {
  const byKey = new Map(
    graph
      .list('block')
      .toSorted((a, b) => Number(!!a.derived) - Number(!!b.derived))
      .map((block) => [getBlockKey(block), block]),
  );
  const usedIds = new Set(specs.flatMap((spec) => byKey.get(getBlockKey(spec))?.id ?? []));
  const ids = new Map<BlockSpec, string>();
  for (const spec of specs) {
    let id = byKey.get(getBlockKey(spec))?.id;
    if (!id) {
      // A moved block retains the id derived from its old path, so rehash until the id is unused.
      for (id = deriveRecordId('block', getBlockKey(spec)); usedIds.has(id);) id = deriveRecordId('block', id);
      usedIds.add(id);
    }
    const existing = graph.get('block', id);
    if (!existing && graph.records.has(id)) continue;
    // Existing anchors are reused if their targets are equal, because they can have fingerprints.
    const derivedFields = {
      name: spec.name,
      summary: spec.summary,
      anchors: existing && haveSameAnchorTargets(existing.anchors, spec.anchors) ? existing.anchors : spec.anchors,
    };
    graph.put(
      existing ? refreshDerivedFields(existing, derivedFields) : { id, kind: 'block', derived: true, ...derivedFields },
    );
    ids.set(spec, id);
  }
  return ids;
}

function applyChains(
  graph: MapGraph,
  specs: readonly ChainSpec[],
  ids: Map<BlockSpec, string>,
  existingIds: ReadonlySet<string>,
): void {
  const previousChains = graph.list('chain');
  const appliedChainIds = new Set<string>();
  const expectedChains = specs.map((spec) => ({
    ...spec,
    id: deriveRecordId('chain', spec.key),
    blocks: spec.blocks.flatMap((block) => ids.get(block) ?? []),
  }));
  const derivedBlockIds = new Set(ids.values());
  expectedChains.forEach(({ id: derivedId, name, color, blocks, isOrdered }, order) => {
    // A chain whose directory moved is matched by a majority of its blocks.
    const isMovedChain = (chain: Chain) =>
      chain.derived &&
      !appliedChainIds.has(chain.id) &&
      !expectedChains.some(({ id }) => id === chain.id) &&
      chain.blocks.filter((id) => blocks.includes(id)).length * 2 > chain.blocks.length;
    const existing = graph.get('chain', derivedId) ?? previousChains.find(isMovedChain);
    const id = existing?.id ?? derivedId;
    appliedChainIds.add(id);
    if (!existing) {
      if (!graph.records.has(id)) graph.put({ id, kind: 'chain', derived: true, name, color, blocks, order });
      return;
    }
    const liveBlocks = existing.blocks.filter((block) => graph.get('block', block));
    // Existing blocks retain their order, which keeps the layout stable and the diff small.
    const retainedBlocks = liveBlocks.filter(
      (block) => existing.edits?.blocks || blocks.includes(block) || !derivedBlockIds.has(block),
    );
    const addedBlocks = blocks.filter(
      (block) => !retainedBlocks.includes(block) && !(existing.edits?.blocks && existingIds.has(block)),
    );
    const last = graph.get('block', retainedBlocks.at(-1));
    const orderedBlocks = retainedBlocks.toSpliced(
      last && isOverflowBlock(last) ? -1 : retainedBlocks.length,
      0,
      ...addedBlocks,
    );
    if (isOrdered && !existing.edits?.blocks) orderedBlocks.sort((a, b) => blocks.indexOf(a) - blocks.indexOf(b));
    graph.put({ ...refreshDerivedFields(existing, { name, color, order }), blocks: orderedBlocks });
  });
  for (const chain of previousChains.filter((candidate) => candidate.derived && !appliedChainIds.has(candidate.id))) {
    const blocks = chain.blocks.filter(
      (id) => graph.get('block', id) && (chain.edits?.blocks || !derivedBlockIds.has(id)),
    );
    if (blocks.length === 0 && isUneditedDerived(chain)) graph.drop(chain);
    else graph.put({ ...chain, blocks });
  }
}

function applyLinks(graph: MapGraph, { uses, packages }: DependencyGraph): void {
  const findBlocks = createBlockFinder(graph.list('block'));
  const findBlockId = (path: string) => findBlocks({ path })[0]?.id;
  const derivedLinks = new Map<string, Pick<Link, 'from' | 'to' | 'type'> & { weight: number }>();
  const addLinkWeight = (from: string | undefined, to: string | undefined, type: Link['type'], nameCount = 1) => {
    if (!from || !to || from === to) return;
    const key = getLinkKey({ from, to, type });
    derivedLinks.set(key, { from, to, type, weight: (derivedLinks.get(key)?.weight ?? 0) + nameCount });
  };
  for (const { from, to, type, names: nameCount } of uses)
    addLinkWeight(findBlockId(from), findBlockId(to), type, nameCount);
  // A package is represented by the first block of its chain, or else by the block that contains its directory.
  const entryBlockByPackage = new Map(
    packages.map(({ name, directory }) => [
      name,
      graph.get('chain', deriveRecordId('chain', directory))?.blocks[0] ?? findBlockId(directory),
    ]),
  );
  for (const { name, dependencies } of packages) {
    for (const dependency of dependencies)
      addLinkWeight(entryBlockByPackage.get(name), entryBlockByPackage.get(dependency), 'depends-on');
  }
  for (const link of graph.list('link')) {
    if (link.derived) graph.drop(link);
    else derivedLinks.delete(getLinkKey(link));
  }
  for (const [key, link] of derivedLinks) {
    const id = deriveRecordId('link', key);
    if (!graph.records.has(id)) graph.put({ id, kind: 'link', derived: true, ...link });
  }
}

/** Updates `graph` from `dependencyGraph`. The blocks in `citedBlockIds` are retained even if their code was deleted. */
export function applyDependencyGraph(
  graph: MapGraph,
  dependencyGraph: DependencyGraph,
  citedBlockIds: Iterable<string>,
): void {
  const specs = deriveChainSpecs(dependencyGraph);
  const existingIds = new Set(graph.records.keys());
  const ids = applyBlocks(
    graph,
    specs.flatMap(({ blocks }) => blocks),
  );
  const referencedIds = new Set([
    ...ids.values(),
    ...citedBlockIds,
    ...graph.list('task').flatMap(({ blocks }) => blocks),
    ...graph.list('chain').flatMap(({ derived, blocks }) => (derived ? [] : blocks)),
    ...graph.list('link').flatMap(({ derived, from, to }) => (derived ? [] : [from, to])),
  ]);
  for (const block of graph.list('block'))
    if (isUneditedDerived(block) && !referencedIds.has(block.id)) graph.drop(block);
  applyChains(graph, specs, ids, existingIds);
  applyLinks(graph, dependencyGraph);
  const endpointIds = new Set([...ids].flatMap(([{ isTerminus }, id]) => (isTerminus ? id : [])));
  const isNewChain = (chain: Chain | undefined) => chain !== undefined && !existingIds.has(chain.id);
  const lines = optimizeStationOrder(
    buildMapNetwork(graph, 'main'),
    (line, block) => isNewChain(graph.get('chain', line)) && !endpointIds.has(block),
  );
  for (const { id, stations } of lines) {
    const chain = graph.get('chain', id);
    if (chain && isNewChain(chain)) graph.put({ ...chain, blocks: [...stations] });
  }
}
