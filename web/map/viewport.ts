// The pan and zoom state of the map.

const [MIN_SCALE, MAX_SCALE, MAX_FIT_SCALE] = [0.05, 3, 1.25];
/** At this scale, the map's 14-pixel labels are 12 pixels high. */
export const LEGIBLE_SCALE = 12 / 14;

/** Transforms the `svg` element inside the element that `getContainer` returns. */
export class MapViewport {
  private x = 0;
  private y = 0;
  private scale = 1;
  /** True after the user has panned or zoomed. */
  isAdjusted = false;
  /** The view that `restoreView` returns to. `panBy`, `zoomBy` and `fitMap` discard it. */
  private savedView: { x: number; y: number; scale: number; isAdjusted: boolean } | undefined;
  private readonly getContainer: () => HTMLElement | null;

  constructor(getContainer: () => HTMLElement | null) {
    this.getContainer = getContainer;
  }

  getBounds(): DOMRect {
    return this.getContainer()?.getBoundingClientRect() ?? new DOMRect();
  }

  applyTransform(): void {
    const transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
    this.getContainer()?.querySelector('svg')?.style.setProperty('transform', transform);
  }

  saveView(): void {
    this.savedView = { x: this.x, y: this.y, scale: this.scale, isAdjusted: this.isAdjusted };
  }

  restoreView(): void {
    Object.assign(this, this.savedView);
    this.savedView = undefined;
    this.applyTransform();
  }

  panBy(dx: number, dy: number): void {
    this.savedView = undefined;
    [this.x, this.y, this.isAdjusted] = [this.x + dx, this.y + dy, true];
    this.applyTransform();
  }

  /** Zooms around the point (`x`, `y`) of the container, by default its center. */
  zoomBy(factor: number, x = this.getBounds().width / 2, y = this.getBounds().height / 2): void {
    const ratio = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor)) / this.scale;
    this.scale *= ratio;
    this.panBy((this.x - x) * (ratio - 1), (this.y - y) * (ratio - 1));
  }

  /** Centers the whole map or, if that would need a scale below `minScale`, shows its top left part. */
  fitMap(minScale = MIN_SCALE): void {
    this.savedView = undefined;
    const { width = 1, height = 1 } = this.getContainer()?.querySelector('svg')?.viewBox.baseVal ?? {};
    const bounds = this.getBounds();
    this.scale = Math.max(minScale, Math.min(MAX_FIT_SCALE, bounds.width / width, bounds.height / height));
    this.x = Math.max(0, (bounds.width - width * this.scale) / 2);
    this.y = Math.max(0, (bounds.height - height * this.scale) / 2);
    this.applyTransform();
  }

  /** Zooms in until labels are legible, and centers `element` on each axis on which it is out of view. */
  revealElement(element: Element | null | undefined): void {
    if (!element) return;
    const { savedView } = this;
    if (this.scale < LEGIBLE_SCALE) this.zoomBy(LEGIBLE_SCALE / this.scale);
    const [box, bounds] = [element.getBoundingClientRect(), this.getBounds()];
    const dx = box.left < bounds.left || box.right > bounds.right ? bounds.x + bounds.width / 2 - box.x : 0;
    const dy = box.top < bounds.top || box.bottom > bounds.bottom ? bounds.y + bounds.height / 2 - box.y : 0;
    if (dx || dy) this.panBy(dx, dy);
    this.savedView = savedView;
  }
}
