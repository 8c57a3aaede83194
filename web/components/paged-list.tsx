import './paged-list.css';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { openDialogCount } from '../state.ts';
import { Button } from './button.tsx';

const DEFAULT_PAGE_SIZE = 50;

export interface Paging {
  readonly offset: number;
  readonly limit: number;
  setOffset(offset: number): void;
}

/** The state of a pager. `offset` returns to 0 when `resetKey`, such as a filter, changes. */
export function usePaging(limit = DEFAULT_PAGE_SIZE, resetKey = ''): Paging {
  const [state, setState] = useState({ offset: 0, resetKey });
  const offset = state.resetKey === resetKey ? state.offset : 0;
  return { offset, limit, setOffset: (nextOffset) => setState({ offset: nextOffset, resetKey }) };
}

/** The previous and next buttons for `total` rows. Renders nothing if there is one page. */
export function Pager({ paging: { offset, limit, setOffset }, total }: { paging: Paging; total: number }) {
  useLayoutEffect(() => {
    if (offset > 0 && offset >= total) setOffset(Math.max(0, Math.ceil(total / limit) - 1) * limit);
  }, [offset, total]);
  if (total <= limit && offset === 0) return null;
  return (
    <div class="row pager">
      <Button
        label="Previous page"
        isRepeatable
        isDisabled={offset === 0}
        onClick={() => setOffset(Math.max(0, offset - limit))}
      >
        ‹
      </Button>
      <small role="status">
        {(offset + 1).toLocaleString()}–{Math.min(offset + limit, total).toLocaleString()} of {total.toLocaleString()}
      </small>
      <Button
        label="Next page"
        isRepeatable
        isDisabled={offset + limit >= total}
        onClick={() => setOffset(offset + limit)}
      >
        ›
      </Button>
    </div>
  );
}

interface PagedListProps<Item> {
  items: readonly Item[];
  getKey(item: Item): string;
  pageSize?: number;
  /** For paging on the server: `items` is the page at `paging.offset`, of `total` rows. */
  server?: { paging: Paging; total: number };
  /** The key of an item on the page to show first. */
  initialKey?: string;
  children(item: Item, previousItem: Item | undefined): ComponentChildren;
}

/**
 * Renders one page of `items`. A live update keeps the focused item on the page, and cannot reorder or remove rows while
 * one has an open dialog. If the focused row is removed, the row that replaces it takes the focus.
 */
export function PagedList<Item>({ items, getKey, pageSize, server, initialKey, children }: PagedListProps<Item>) {
  // Subscribes, so that the rows are updated when a dialog closes.
  openDialogCount.useValue();
  const localPaging = usePaging(pageSize);
  const paging = server?.paging ?? localPaging;
  const container = useRef<HTMLDivElement>(null);
  const previous = useRef<{ rows: readonly Item[]; offset: number }>({ rows: [], offset: 0 });
  const { rows: previousRows, offset: previousOffset } = previous.current;
  const focusedElement = document.activeElement as HTMLElement | null;
  const focusedIndex = [...(container.current?.children ?? [])].findIndex((row) => row.contains(focusedElement));
  const focusedItem = previousOffset === paging.offset ? previousRows[focusedIndex] : undefined;

  let rows = server ? items : items.slice(paging.offset, paging.offset + paging.limit);
  const findCurrent = (row: Item) => items.find((item) => getKey(item) === getKey(row));
  if (container.current?.querySelector('dialog')) rows = previousRows.map((row) => findCurrent(row) ?? row);
  else if (focusedItem !== undefined && !rows.some((row) => getKey(row) === getKey(focusedItem))) {
    const displacedItem =
      server && server.total > paging.offset + paging.limit && !isRemoval(previousRows, rows, focusedIndex, getKey)
        ? focusedItem
        : findCurrent(focusedItem);
    if (displacedItem !== undefined) rows = [...rows, displacedItem];
  }

  useLayoutEffect(() => {
    const index = server ? -1 : items.findIndex((item) => getKey(item) === initialKey);
    if (index >= 0 && !rows.includes(items[index] as Item)) paging.setOffset(index - (index % paging.limit));
  }, [initialKey]);
  useLayoutEffect(() => {
    previous.current = { rows, offset: paging.offset };
    const { current: element } = container;
    if (previousOffset !== paging.offset && element && element.getBoundingClientRect().top < 0)
      element.scrollIntoView();
    if (focusedIndex < 0 || document.activeElement !== document.body) return;
    const nextRow = element?.children[Math.min(focusedIndex, rows.length - 1)] as HTMLElement | undefined;
    (focusedElement?.isConnected ? focusedElement : (nextRow ?? element))?.focus({ preventScroll: true });
  });
  return (
    <>
      <div ref={container} class="paged-list" tabIndex={-1}>
        {rows.map((row, index) => (
          <div key={getKey(row)} class="paged-item" tabIndex={-1}>
            {children(row, rows[index - 1])}
          </div>
        ))}
      </div>
      <Pager paging={paging} total={server?.total ?? items.length} />
    </>
  );
}

/** Returns whether the row at `index` was removed from the data, as opposed to displaced by rows inserted before it. */
function isRemoval<Item>(
  previousRows: readonly Item[],
  rows: readonly Item[],
  index: number,
  getKey: (item: Item) => string,
): boolean {
  const previousKeys = previousRows.map(getKey);
  const [firstRow] = rows;
  const hasInsertion = firstRow !== undefined && !previousKeys.includes(getKey(firstRow));
  return !hasInsertion || rows.some((row) => previousKeys.indexOf(getKey(row)) > index);
}
