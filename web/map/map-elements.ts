// The interactive elements of the map's SVG: its stations and the badges of its chains.
import { MAP_STYLE } from '../../src/map/svg-style.ts';

const ITEM_SELECTOR = '[data-station], [data-chain]:not([data-chain=""])';
/** In a vertical move, a row further away costs this many times more than a horizontal offset. */
const VERTICAL_COST = 4;

const styleSheet = new CSSStyleSheet();
styleSheet.replaceSync(MAP_STYLE);
document.adoptedStyleSheets = [styleSheet];

export const getItemId = ({ dataset }: SVGElement) => dataset.station ?? dataset.chain;
export const listItems = (root: Element | null) => [...(root?.querySelectorAll<SVGElement>(ITEM_SELECTOR) ?? [])];
export const findClosestItem = (target: EventTarget | null) =>
  target instanceof Element ? target.closest<SVGElement>(ITEM_SELECTOR) : null;

export function parseMapSvg(svg: string): SVGSVGElement {
  const parsed = new DOMParser().parseFromString(svg.replace(/<title>.*?<\/style>/s, ''), 'image/svg+xml');
  const svgElement = parsed.querySelector('svg') as SVGSVGElement;
  svgElement.setAttribute('role', 'group');
  for (const item of listItems(svgElement)) {
    const name = item.querySelector('text')?.textContent ?? '';
    item.setAttribute('tabindex', '-1');
    item.setAttribute('role', 'button');
    item.setAttribute('aria-label', item.dataset.chain ? `Chain ${name}` : name);
  }
  return svgElement;
}

function getItemCenter(item: Element): [x: number, y: number] {
  const { x, y, width, height } = (item.querySelector('rect') ?? item).getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** Finds the nearest of `items` from `origin` in the direction of the unit vector (`dx`, `dy`). */
export function findAdjacentItem(items: readonly SVGElement[], origin: Element, [dx, dy]: readonly [number, number]) {
  const [originX, originY] = getItemCenter(origin);
  const candidates = items.flatMap((item) => {
    const [x, y] = getItemCenter(item);
    const along = (x - originX) * dx + (y - originY) * dy;
    const across = Math.abs((x - originX) * dy + (y - originY) * dx);
    const isInRow = dx === 0 || across < 1;
    return along > 1 && isInRow ? { item, cost: dx === 0 ? along * VERTICAL_COST + across : along } : [];
  });
  return candidates.sort((a, b) => a.cost - b.cost)[0]?.item;
}
