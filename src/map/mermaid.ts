import type { MapGraph } from './graph.ts';
import type { Network } from './layout/geometry.ts';

/** Escapes special characters as Mermaid entities such as `#35;`, so that a name is never parsed as syntax or HTML. */
const quoteLabel = (text: string) =>
  `"${text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[^\p{L}\p{N} ./+_-]/gu, (character) => `#${character.codePointAt(0)};`) || ' '}"`;

/** Renders a flowchart with one subgraph per chain. A block in several chains is drawn in the first. */
export function renderMapMermaid(graph: MapGraph, { stations, lines, links }: Network): string {
  // Stored ids are untrusted and could be keywords such as `end`, so node ids are generated.
  const nodeIds = new Map(stations.map(({ id }, index) => [id, `b${index}`]));
  const undeclared = new Map(stations.map(({ id, name }) => [id, `${nodeIds.get(id)}(${quoteLabel(name)})`]));
  const outputLines = ['flowchart LR'];
  lines.forEach((line, index) => {
    const ids = line.stations.filter((id) => nodeIds.has(id));
    const undeclaredIds = ids.filter((id) => undeclared.has(id));
    if (undeclaredIds.length > 0)
      outputLines.push(
        `  subgraph c${index}[${quoteLabel(line.name)}]`,
        ...undeclaredIds.map((id) => `    ${undeclared.get(id)}`),
        '  end',
      );
    for (const id of undeclaredIds) undeclared.delete(id);
    if (ids.length > 1) outputLines.push(`  ${ids.map((id) => nodeIds.get(id)).join(' === ')}`);
  });
  for (const declaration of undeclared.values()) outputLines.push(`  ${declaration}`);
  for (const { id, from, to } of links)
    outputLines.push(`  ${nodeIds.get(from)} -->|${graph.get('link', id)?.type}| ${nodeIds.get(to)}`);
  return `${outputLines.join('\n')}\n`;
}
