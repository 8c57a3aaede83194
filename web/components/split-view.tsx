import './split-view.css';
import type { ComponentChildren } from 'preact';
import { ErrorBoundary } from './error-boundary.tsx';
import { PagedList, type Paging } from './paged-list.tsx';

interface NavigationItem {
  readonly href: string;
  readonly title: string;
  readonly note?: ComponentChildren;
  readonly group?: string;
}

interface SplitViewProps {
  items: readonly NavigationItem[];
  selectedHref: string;
  /** Controls above the list. */
  header?: ComponentChildren;
  /** See `PagedList`. */
  server?: { paging: Paging; total: number };
  children?: ComponentChildren;
}

/** A master-detail layout: `items` as paged links, and `children` as the detail pane, remounted for each selection. */
export const SplitView = ({ items, selectedHref, header, server, children }: SplitViewProps) => (
  <div class="split">
    <nav class="item-list" aria-label="Items">
      {header && <div class="row item-list-header">{header}</div>}
      <PagedList items={items} getKey={({ href }) => href} initialKey={selectedHref} server={server}>
        {({ href, title, note, group }, previousItem) => (
          <>
            {group && group !== previousItem?.group && <h3>{group}</h3>}
            <a href={href} aria-current={href === selectedHref}>
              <span title={title}>
                {title.split(/(?<=\/)/).map((part, index) => [index > 0 && <wbr key={index} />, part])}
              </span>
              {note && <small>{note}</small>}
            </a>
          </>
        )}
      </PagedList>
    </nav>
    {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be reachable by keyboard. */}
    <section class="page" key={selectedHref} tabIndex={0} aria-label="Details">
      <ErrorBoundary>{children}</ErrorBoundary>
    </section>
  </div>
);
