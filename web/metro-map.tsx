// Displays the map's SVG, with pan, zoom and the selection of a station or chain.
import './metro-map.css';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from './components/button.tsx';
import { findAdjacentItem, findClosestItem, getItemId, listItems, parseMapSvg } from './map/map-elements.ts';
import { LEGIBLE_SCALE, MapViewport } from './map/viewport.ts';

const DRAG_THRESHOLD_PX = 5;
const PAN_STEP_PX = 80;
const ZOOM_STEP = 1.25;
const ARROW_KEY_DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface MetroMapProps {
  svg: string;
  /** The width for which `svg` was laid out. */
  layoutWidth: number;
  selectedId: string | undefined;
  onSelect(id: string): void;
}

export function MetroMap({ svg, layoutWidth, selectedId, onSelect }: MetroMapProps) {
  const container = useRef<HTMLDivElement>(null);
  const [viewport] = useState(() => new MapViewport(() => container.current));
  const drag = useRef({ distance: 0, x: 0, y: 0 }).current;
  const isRestoringFocus = useRef(false);
  const previousId = useRef<string | undefined>(undefined);
  const previousLayout = useRef({ svg: '', layoutWidth: 0 });
  const findItem = (id: string | undefined) => listItems(container.current).find((item) => getItemId(item) === id);

  /** Makes `activeItem` the map's only tab stop. */
  function setTabStop(activeItem: SVGElement | undefined) {
    for (const item of container.current?.querySelectorAll('[tabindex="0"]') ?? []) item.setAttribute('tabindex', '-1');
    activeItem?.setAttribute('tabindex', '0');
  }

  useLayoutEffect(() => {
    const focusedItem = findClosestItem(document.activeElement);
    container.current?.replaceChildren(parseMapSvg(svg));
    viewport.applyTransform();
    setTabStop(findItem(selectedId) ?? listItems(container.current)[0]);
    if (!focusedItem) return;
    isRestoringFocus.current = true;
    (findItem(getItemId(focusedItem)) ?? container.current)?.focus({ preventScroll: true });
    isRestoringFocus.current = false;
  }, [svg]);
  useLayoutEffect(() => {
    const previous = previousLayout.current;
    previousLayout.current = { svg, layoutWidth };
    // A layout for another width moves every station, so the user's pan could show nothing.
    if (previous.layoutWidth === layoutWidth || (previous.svg === svg && viewport.isAdjusted)) return;
    viewport.fitMap(LEGIBLE_SCALE);
    viewport.saveView();
    viewport.revealElement(findItem(selectedId));
  }, [svg, layoutWidth]);
  useLayoutEffect(() => {
    const isStationSelected = findItem(selectedId)?.dataset.station !== undefined;
    for (const group of container.current?.querySelectorAll<SVGElement>('g') ?? []) {
      const { from, to } = group.dataset;
      group.classList.toggle('dim', isStationSelected && from !== undefined && ![from, to].includes(selectedId));
      group.classList.toggle('selected', selectedId !== undefined && getItemId(group) === selectedId);
    }
  }, [svg, selectedId]);
  useLayoutEffect(() => {
    if (selectedId === undefined) viewport.restoreView();
    else if (previousId.current === undefined) viewport.saveView();
    // A new selection unmounts the panel, which may have had the focus.
    if (previousId.current !== undefined && document.activeElement === document.body)
      (findItem(selectedId ?? previousId.current) ?? container.current)?.focus({ preventScroll: true });
    previousId.current = selectedId;
    viewport.revealElement(findItem(selectedId));
  }, [selectedId]);

  function selectItem({ target }: Event) {
    const item = findClosestItem(target);
    if (item) onSelect(getItemId(item) ?? '');
  }
  function handleKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [direction, item] = [ARROW_KEY_DIRECTIONS[event.key], findClosestItem(event.target)];
    const keyHandlers: Record<string, () => void> = {
      '+': () => viewport.zoomBy(ZOOM_STEP),
      '=': () => viewport.zoomBy(ZOOM_STEP),
      '-': () => viewport.zoomBy(1 / ZOOM_STEP),
      0: () => viewport.fitMap(),
      Enter: () => selectItem(event),
      ' ': () => selectItem(event),
    };
    if (direction && item) findAdjacentItem(listItems(container.current), item, direction)?.focus();
    else if (direction) viewport.panBy(-direction[0] * PAN_STEP_PX, -direction[1] * PAN_STEP_PX);
    else if (keyHandlers[event.key]) keyHandlers[event.key]?.();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  function handleFocus({ target }: Event) {
    const item = findClosestItem(target);
    if (!item) return;
    setTabStop(item);
    if (!isRestoringFocus.current && item.matches(':focus-visible')) viewport.revealElement(item);
  }
  function handlePointerMove({ buttons, clientX, clientY, pointerId }: PointerEvent) {
    if (buttons !== 1) return;
    // Capture lets a drag continue outside the viewport. It starts after the threshold, so a click still targets its station.
    if (drag.distance >= DRAG_THRESHOLD_PX) container.current?.setPointerCapture(pointerId);
    const [dx, dy] = [clientX - drag.x, clientY - drag.y];
    Object.assign(drag, { distance: drag.distance + Math.hypot(dx, dy), x: clientX, y: clientY });
    if (drag.distance >= DRAG_THRESHOLD_PX) viewport.panBy(dx, dy);
  }
  function handleWheel(event: WheelEvent) {
    event.preventDefault();
    const { x, y } = viewport.getBounds();
    // A pinch on a touchpad also sets `ctrlKey`.
    if (event.ctrlKey || event.metaKey)
      viewport.zoomBy(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event.clientX - x, event.clientY - y);
    else viewport.panBy(-event.deltaX, -event.deltaY);
  }
  return (
    <div class="canvas">
      <div
        ref={container}
        class="viewport"
        role="application"
        aria-label="Metro map. Arrow keys pan, plus and minus zoom, and 0 fits it. After Tab, arrow keys move between stations."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the element handles the pan and zoom keys.
        tabIndex={0}
        onKeyDown={handleKeyDown}
        onFocusIn={handleFocus}
        onClick={(event) => drag.distance < DRAG_THRESHOLD_PX && selectItem(event)}
        onPointerDown={({ clientX, clientY }) => Object.assign(drag, { distance: 0, x: clientX, y: clientY })}
        onPointerMove={handlePointerMove}
        onWheel={handleWheel}
      />
      <div class="zoom">
        <Button label="Zoom in" isRepeatable onClick={() => viewport.zoomBy(ZOOM_STEP)}>
          +
        </Button>
        <Button label="Zoom out" isRepeatable onClick={() => viewport.zoomBy(1 / ZOOM_STEP)}>
          −
        </Button>
        <Button onClick={() => viewport.fitMap()}>Fit</Button>
      </div>
    </div>
  );
}
