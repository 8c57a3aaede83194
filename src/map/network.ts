import { isOverflowBlock, listValidLinks } from './blocks.ts';
import type { MapGraph } from './graph.ts';
import type { Network } from './layout/geometry.ts';
import { compareCodeUnits, type Link } from './records.ts';

export const LINK_FILTERS = ['main', 'all', 'none'] as const;
export type LinkFilter = (typeof LINK_FILTERS)[number];

const LINKS_PER_CHAIN = 2;
const MAX_LINKS_PER_STATION = 3;
const MAX_LINKS_PER_CHAIN_PAIR = 2;

/** Selects all manual links, and the highest-weight derived links between chains up to the limits above. */
function selectMainLinks(graph: MapGraph): Link[] {
  const chainIdByBlock = new Map(
    graph.list('chain').flatMap(({ id, blocks }) => blocks.map((block) => [block, id] as const)),
  );
  const allLinks = listValidLinks(graph);
  const rankedLinks = allLinks
    .filter(({ derived, from, to }) => derived && chainIdByBlock.get(from) !== chainIdByBlock.get(to))
    .filter(({ from, to }) => !graph.getMany('block', [from, to]).some(isOverflowBlock))
    .sort((a, b) => (b.weight ?? 0) - (a.weight ?? 0) || compareCodeUnits(a.id, b.id));
  const linkCounts = new Map<string, number>();
  const getLinkCount = (key = '') => linkCounts.get(key) ?? 0;
  const selectedLinks = new Set<Link>();
  const trySelectLink = (link: Link) => {
    const [from = '', to = ''] = [chainIdByBlock.get(link.from), chainIdByBlock.get(link.to)];
    const [stationPairKey, chainPairKey] = [[link.from, link.to].sort().join(), [from, to].sort().join()];
    const isAtLimit =
      Math.max(getLinkCount(link.from), getLinkCount(link.to)) >= MAX_LINKS_PER_STATION ||
      getLinkCount(chainPairKey) >= MAX_LINKS_PER_CHAIN_PAIR;
    if (isAtLimit || getLinkCount(stationPairKey) > 0) return;
    for (const key of [link.from, link.to, from, to, stationPairKey, chainPairKey])
      linkCounts.set(key, getLinkCount(key) + 1);
    selectedLinks.add(link);
  };
  // The first pass selects one link per chain, so that a chain with only low-weight links is still connected.
  for (const link of rankedLinks)
    if (getLinkCount(chainIdByBlock.get(link.from)) === 0 || getLinkCount(chainIdByBlock.get(link.to)) === 0)
      trySelectLink(link);
  for (const link of rankedLinks)
    if (selectedLinks.size < graph.list('chain').length * LINKS_PER_CHAIN) trySelectLink(link);
  return allLinks.filter((link) => !link.derived || selectedLinks.has(link));
}

export function buildMapNetwork(graph: MapGraph, linkFilter: LinkFilter): Network {
  return {
    stations: graph.list('block'),
    lines: graph.list('chain').map(({ id, name, color, blocks }) => ({ id, name, color, stations: blocks })),
    links: linkFilter === 'none' ? [] : linkFilter === 'all' ? listValidLinks(graph) : selectMainLinks(graph),
  };
}
