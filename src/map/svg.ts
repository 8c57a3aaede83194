import type { MapGraph } from './graph.ts';
import { type Box, buildRoundedPath, type Label, type Layout, type RouteShape } from './layout/geometry.ts';
import { formatBlockAnchor } from './records.ts';
import { MAP_STYLE } from './svg-style.ts';

/** XML allows no control characters and no lone surrogates, even escaped. */
const escapeXml = (text: string) =>
  text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ').replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

const renderRoundedRect = ({ x, y, width, height }: Box, attributes: string) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="${height / 2}" ${attributes}/>`;

const renderText = (x: number, { y, height, text }: Label, className: string) =>
  `<text x="${x}" y="${y + height / 2 + 4.5}"${className && ` class="${className}"`}>${escapeXml(text)}</text>`;

function renderArrowhead({ points, color }: RouteShape): string {
  const [[, previousY] = [0, 0], [x, y] = [0, 0]] = points.slice(-2);
  const direction = Math.sign(previousY - y);
  return `<path d="M${x} ${y + direction}l-4 ${direction * 8}h8z" fill="${color}"/>`;
}

/** Renders a self-contained SVG, with no scripts or external resources, that follows `prefers-color-scheme`. */
export function renderMapSvg(graph: MapGraph, { width, height, lines, stops, routes }: Layout, title: string): string {
  const getBlockName = (id: string) => graph.get('block', id)?.name ?? id;
  const routeElements = routes.map((route) => {
    const pathData = buildRoundedPath(route.points, 8);
    const link = graph.get('link', route.link);
    if (!link)
      return `<path class="route ink passage" d="${pathData}"/><path class="casing" stroke-width="2" d="${pathData}"/>`;
    const tooltip = escapeXml(`${getBlockName(link.from)} ${link.type} ${getBlockName(link.to)}`);
    return `<g data-from="${link.from}" data-to="${link.to}"><title>${tooltip}</title><path class="casing" stroke-width="6" d="${pathData}"/><path class="route" stroke="${route.color}" d="${pathData}"/>${renderArrowhead(route)}</g>`;
  });
  const lineElements = lines.map(({ id, points, color, badge }) => {
    const [[x, y] = [0, 0], ...remainingPoints] = points;
    const pathData = buildRoundedPath([[x - 4, y], ...remainingPoints], 22);
    const badgeElement =
      renderRoundedRect(badge, `fill="${color}"`) + renderText(badge.x + badge.width / 2, badge, 'badge');
    return `<path class="casing" stroke-width="13" d="${pathData}"/><path class="line" stroke="${color}" d="${pathData}"/><g data-chain="${id}">${badgeElement}</g>`;
  });
  const stopElements = stops.map((stop) => {
    const block = graph.get('block', stop.station);
    const tooltip = escapeXml(block?.summary ?? block?.anchors.slice(0, 3).map(formatBlockAnchor).join(', ') ?? '');
    const marker = renderRoundedRect(
      stop,
      stop.isTransfer ? 'class="stop paper ink"' : `class="stop paper" stroke="${stop.color}"`,
    );
    return `<g data-station="${stop.station}"><title>${tooltip}</title>${marker}${renderText(stop.label.x, stop.label, stop.isTransfer ? 'strong' : '')}</g>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" class="metro" role="img">`,
    `<title>${escapeXml(title)}</title><style>${MAP_STYLE}</style>`,
    `<rect class="paper" width="${width}" height="${height}" rx="12"/>`,
    ...routeElements,
    ...lineElements,
    ...stopElements,
    '</svg>\n',
  ].join('\n');
}
