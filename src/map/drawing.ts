import { basename } from 'node:path';
import type { OperationContext } from '../workspace/index.ts';
import { readGraph } from './graph-file.ts';
import { computeLayout } from './layout/layout.ts';
import { buildMapNetwork } from './network.ts';
import { renderMapSvg } from './svg.ts';

/** Below this row length, a map is too tall to read. */
const MIN_ROW_LENGTH = 3;
/** A larger map is panned in any window, so it keeps its default proportions. */
const MAX_FITTED_BLOCKS = 150;

/** Returns the map as SVG, with its blocks and chains. Lines wrap to make it at most `maxWidth` pixels wide, if possible. */
export function drawMap({ base }: OperationContext, maxWidth: number | undefined) {
  const graph = readGraph(base);
  const network = buildMapNetwork(graph, 'main');
  let layout = computeLayout(network);
  if (maxWidth !== undefined && network.stations.length <= MAX_FITTED_BLOCKS)
    for (let rowLength = 9; layout.width > maxWidth && rowLength >= MIN_ROW_LENGTH; rowLength--)
      layout = computeLayout(network, rowLength);
  return {
    svg: renderMapSvg(graph, layout, `Map of ${basename(base.mainRoot)}`),
    blocks: graph.list('block').map(({ id, name }) => ({ id, name })),
    chains: graph.list('chain').map(({ id, name, color, blocks }) => ({
      id,
      name,
      color: color ?? layout.lines.find((line) => line.id === id)?.color,
      blocks: graph.getMany('block', blocks).map((block) => block.id),
    })),
  };
}
