import { CtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { listCitedBlockIds } from '../applicable-rules.ts';
import { type AnchorReport, refreshBlockAnchors, toAnchorReport } from '../block-anchors.ts';
import { listValidLinks } from '../blocks.ts';
import { listDocuments } from '../documents.ts';
import { updateGraph } from '../graph-file.ts';
import { formatBlockAnchor } from '../records.ts';
import { applyDependencyGraph } from './apply.ts';
import { buildDependencyGraph } from './build-dependency-graph.ts';

export interface MapDerivation {
  readonly counts: Readonly<Record<'blocks' | 'chains' | 'links' | 'added' | 'dropped', number>>;
  readonly hadBlocks: boolean;
  readonly chainNames: readonly string[];
  /** The blocks that still have a lost anchor afterwards. */
  readonly unresolvedBlocks: readonly AnchorReport[];
}

/**
 * Builds or refreshes the map from the code. `onRecordsDropped` receives the ids of the records that are deleted
 * without a tombstone. It runs under the map lock, before the graph is written.
 */
export async function deriveMap(
  context: OperationContext,
  onRecordsDropped: (ids: string[]) => void,
): Promise<MapDerivation> {
  const { base } = context;
  const dependencyGraph = await buildDependencyGraph(context);
  if (dependencyGraph.files.length === 0)
    throw new CtxosError('no_files', `Cannot derive a map: ${base.root} contains no files.`);
  return updateGraph(base, async (graph) => {
    const previousBlockIds = new Set(graph.list('block').map(({ id }) => id));
    const previousRecordIds = [...graph.records.keys()];
    const resolutions = await refreshBlockAnchors(context, graph);
    const citedBlockIds = listDocuments(base).flatMap((document) => listCitedBlockIds(graph, document));
    applyDependencyGraph(graph, dependencyGraph, citedBlockIds);
    onRecordsDropped(previousRecordIds.filter((id) => !graph.records.has(id)));

    const [blocks, chains] = [graph.list('block'), graph.list('chain')];
    const added = blocks.filter(({ id }) => !previousBlockIds.has(id)).length;
    const dropped = previousBlockIds.size + added - blocks.length;
    return {
      counts: { blocks: blocks.length, chains: chains.length, links: listValidLinks(graph).length, added, dropped },
      hadBlocks: previousBlockIds.size > 0,
      chainNames: chains.map(({ name }) => name),
      unresolvedBlocks: resolutions
        .filter(({ block, lost }) =>
          graph.get('block', block.id)?.anchors.some((anchor) => lost.includes(formatBlockAnchor(anchor))),
        )
        .map((resolution) => toAnchorReport(graph, resolution)),
    };
  });
}
