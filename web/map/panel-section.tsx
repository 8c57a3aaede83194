import type { ComponentChildren } from 'preact';
import { PagedList } from '../components/paged-list.tsx';

const ITEMS_PER_PAGE = 8;

interface PanelSectionProps<Item> {
  title: string;
  items: readonly Item[];
  getKey(item: Item): string;
  pageSize?: number;
  /** A control beside the title. A section without one is hidden while it is empty. */
  action?: ComponentChildren;
  children(item: Item): ComponentChildren;
}

/** A titled, paged list in the map's side panel. */
export function PanelSection<Item>({ title, action, pageSize = ITEMS_PER_PAGE, ...list }: PanelSectionProps<Item>) {
  if (list.items.length === 0 && !action) return null;
  return (
    <section class="panel-section" aria-label={title}>
      <header class="row">
        <h3 class="grow">{title}</h3>
        {action}
      </header>
      <PagedList items={list.items} getKey={list.getKey} pageSize={pageSize}>
        {(item) => <div class="panel-row">{list.children(item)}</div>}
      </PagedList>
    </section>
  );
}
