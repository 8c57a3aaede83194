import { useEffect, useState } from 'preact/hooks';
import type { OperationData, OperationInput } from '../../src/operations/types.ts';
import { MAX_TOKEN_BUDGET } from '../api.ts';
import { ExpandableText, PathList, ReceiptLine, TimelineEntry } from '../chats/timeline-entry.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { PagedList, usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { SplitView } from '../components/split-view.tsx';
import { formatDateTime } from '../format.ts';
import { buildRouteHash, useQuery, useRoute, useStableSelection } from '../state.ts';

const ENTRIES_PER_PAGE = 50;
const SUMMARY_PAGE_SIZE = 3;
const KIND_LABELS = {
  turn: 'Messages',
  context: 'What ctxos added',
  files: 'Changed files',
  receipt: 'Commands',
  nomination: 'Nominated instructions',
};

function ChatSummary({ overview }: { overview: OperationData<'screen.chat'> }) {
  const { prompts, changedPaths, receipts, isInThisWorkTree } = overview;
  return (
    <div class="chat-summary">
      <section class="card" aria-label="Asked">
        <h2>Asked</h2>
        <PagedList items={[...prompts.entries()]} getKey={([index]) => `${index}`} pageSize={SUMMARY_PAGE_SIZE}>
          {([, prompt]) => prompt}
        </PagedList>
      </section>
      <section class="card" aria-label="Changed">
        <h2>Changed</h2>
        {changedPaths.length > 0 ? <PathList paths={changedPaths} /> : <span class="muted">No file changed.</span>}
      </section>
      <section class="card" aria-label="Proved">
        <h2>Proved</h2>
        {receipts.length === 0 && <span class="muted">No command ran through ctxos.</span>}
        <PagedList items={receipts} getKey={({ command }) => command} pageSize={SUMMARY_PAGE_SIZE}>
          {(receipt) => <ReceiptLine receipt={receipt} hasLink={isInThisWorkTree} />}
        </PagedList>
      </section>
    </div>
  );
}

function ChatPage({ id, citation }: { id: string; citation: string | undefined }) {
  const [page, setPage] = useState<Pick<OperationInput<'screen.chat'>, 'kind' | 'offset'>>({});
  const query = useQuery(
    'screen.chat',
    { id, citation, limit: ENTRIES_PER_PAGE, ...page },
    { keepsPreviousData: true },
  );
  const isLoaded = query.data !== undefined;
  useEffect(() => document.querySelector('.timeline-entry[aria-current=true]')?.scrollIntoView(), [isLoaded]);
  return (
    <QueryResult query={query}>
      {(overview) => {
        const { chat, entries, offset, total, contextCount, contextTokens, isInThisWorkTree } = overview;
        const setOffset = (nextOffset: number) => setPage({ ...page, offset: nextOffset });
        return (
          <>
            <h1 class="chat-title">{chat.title}</h1>
            <p class="muted">
              {chat.editor} · {formatDateTime(chat.started)} ·{' '}
              {contextCount > 0
                ? `ctxos added about ${contextTokens.toLocaleString()} tokens to its context`
                : 'ctxos added nothing to its context'}
              {!isInThisWorkTree && ` · in ${chat.root}`}
            </p>
            <ChatSummary overview={overview} />
            <header class="row timeline-header">
              <h2>Timeline</h2>
              <select
                aria-label="Entries to show"
                onChange={({ currentTarget }) =>
                  setPage({ kind: (currentTarget.value || undefined) as typeof page.kind, offset: 0 })
                }
              >
                <option value="">Everything</option>
                {Object.entries(KIND_LABELS).map(([kind, label]) => (
                  <option key={kind} value={kind}>
                    {label}
                  </option>
                ))}
              </select>
            </header>
            {total === 0 && <p class="muted">This chat has no such entry.</p>}
            <PagedList
              items={entries}
              getKey={(entry) => JSON.stringify({ ...entry, status: undefined })}
              server={{ paging: { offset, limit: ENTRIES_PER_PAGE, setOffset }, total }}
            >
              {(entry) => (
                <TimelineEntry
                  entry={entry}
                  isCited={entry.kind === 'turn' && entry.citation === citation}
                  hasReceiptLinks={isInThisWorkTree}
                />
              )}
            </PagedList>
          </>
        );
      }}
    </QueryResult>
  );
}

/** An imported chat has no timeline, so this shows the cited turn. */
const ImportedTurnPage = ({ citation }: { citation: string }) => (
  <QueryResult query={useQuery('recall', { query: citation, budget: MAX_TOKEN_BUDGET })}>
    {({ hits }) => (
      <>
        <h1>From an imported chat</h1>
        {hits.map((hit) => (
          <div key={hit.citation} class="card">
            {'speaker' in hit && <h3>{hit.speaker}</h3>}
            <ExpandableText text={hit.text} />
          </div>
        ))}
      </>
    )}
  </QueryResult>
);

export function ChatsView() {
  const [, routeId, citation] = useRoute();
  const paging = usePaging();
  const query = useQuery('chat.list', { offset: paging.offset, limit: paging.limit }, { keepsPreviousData: true });
  const selectedId = useStableSelection(routeId, query.data?.chats[0]?.id);
  return (
    <QueryResult query={query}>
      {({ chats, total }) =>
        selectedId || citation ? (
          <SplitView
            items={chats.map(({ id, title, editor, updated }) => ({
              href: buildRouteHash('chats', id),
              title: title || id,
              note: `${editor} · ${formatDateTime(updated)}`,
            }))}
            selectedHref={buildRouteHash('chats', selectedId ?? '')}
            server={{ paging, total }}
          >
            {selectedId ? (
              <ChatPage key={citation} id={selectedId} citation={citation} />
            ) : (
              <ImportedTurnPage citation={citation ?? ''} />
            )}
          </SplitView>
        ) : (
          <EmptyState title="No chats yet">
            <p>
              Once an editor is set up in <a href={buildRouteHash('settings')}>Settings</a>, each of its chats appears
              here, with what it was asked, changed and proved, and what ctxos added to its context.
            </p>
          </EmptyState>
        )
      }
    </QueryResult>
  );
}
