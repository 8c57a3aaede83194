import type { OperationContext } from '../workspace/index.ts';
import { type AnchorReport, existsInBase, refreshBlockAnchors, toAnchorReport } from './block-anchors.ts';
import { getQualifiedBlockName, listValidLinks } from './blocks.ts';
import type { MapGraph } from './graph.ts';
import { readGraph, updateGraph } from './graph-file.ts';
import { computeLayout } from './layout/layout.ts';
import { buildMapNetwork, type LinkFilter } from './network.ts';
import { formatBlockAnchor } from './records.ts';

export type MapOverview = ReturnType<typeof getMapOverview>;

/** Returns all blocks, chains and links. `request.links` selects the links in `selectedLinks` and in the layout. */
export function getMapOverview(
  { base }: OperationContext,
  request: { readonly links: LinkFilter; readonly layout?: boolean | undefined },
) {
  const graph = readGraph(base);
  const network = buildMapNetwork(graph, request.links);
  const selectedLinkIds = network.links.map(({ id }) => id);
  return {
    blocks: graph.list('block').map(({ id, name, summary, anchors, derived = false }) => ({
      id,
      name,
      summary,
      derived,
      anchors: anchors.map(formatBlockAnchor),
      missing: anchors.filter(({ path }) => !existsInBase(base.root, path)).map(formatBlockAnchor),
    })),
    chains: graph.list('chain').map(({ id, name, color, blocks }) => ({
      id,
      name,
      color,
      blocks: blocks.filter((blockId) => graph.get('block', blockId)),
    })),
    links: listValidLinks(graph).map(({ id, from, to, type, weight, derived = false }) => ({
      id,
      from,
      to,
      type,
      weight,
      derived,
    })),
    layout: request.layout ? computeLayout(network) : undefined,
    selectedLinks: graph.getMany('link', selectedLinkIds).map(({ from, to, type }) => ({
      type,
      endpointNames: graph.getMany('block', [from, to]).map((block) => getQualifiedBlockName(graph, block)),
    })),
  };
}

export interface MapCheck {
  readonly blockCount: number;
  /** The blocks that have a moved or lost anchor. */
  readonly reports: readonly AnchorReport[];
  readonly hasLostAnchors: boolean;
  /** The fields that had two values in graph.json after a git merge. */
  readonly conflicts: MapGraph['conflicts'];
}

/** Resolves every block anchor, and saves the new location of those that moved. */
export function checkMap(context: OperationContext): Promise<MapCheck> {
  // Conflicts are recorded while parsing, so the copy that `updateGraph` passes has none.
  const { conflicts } = readGraph(context.base);
  return updateGraph(context.base, async (graph) => {
    const reports = (await refreshBlockAnchors(context, graph)).map((resolution) => toAnchorReport(graph, resolution));
    const hasLostAnchors = reports.some(({ lost }) => lost.length > 0);
    return { blockCount: graph.list('block').length, reports, hasLostAnchors, conflicts };
  });
}
