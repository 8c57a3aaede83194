import { useEffect, useState } from 'preact/hooks';
import type { OperationInput } from '../../src/operations/types.ts';
import { DialogButton } from '../components/dialog.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ActionForm, Checkbox, Field, splitLines } from '../components/form.tsx';
import { PagedList, usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { useFormOptions } from '../form-options.ts';
import { runAction, useQuery, useRoute } from '../state.ts';
import { ForgetForm, MemoryCard } from './memory-card.tsx';

type MemoryFilter = NonNullable<OperationInput<'screen.memories'>['filter']>;

const PAGE_SIZE = 25;
const EMPTY_MESSAGES: Record<MemoryFilter, string> = {
  all: 'What agents learn is stored here as Markdown that you own. Add a memory, or import your history.',
  pinned: 'A pinned memory starts every brief.',
  review: 'The review queue is empty. Memories that agents and imports propose appear here.',
  conflicts: 'Memories that may contradict each other appear here.',
  stale: 'A memory appears here when the code that it is about changes.',
  inactive: 'Superseded, rejected and expired memories appear here. Agents do not get them.',
  deleted: 'A deleted memory can be restored from here, until you forget it.',
};

function NewMemoryForm({ onClose }: { onClose(): void }) {
  return (
    <QueryResult query={useFormOptions()}>
      {({ memoryTypes }) => (
        <ActionForm
          layout="stack"
          submitLabel="Remember"
          onSubmit={({ text, type, anchors, isPersonal, isPinned }) =>
            runAction('remember', {
              text,
              type,
              about: splitLines(anchors),
              scope: isPersonal ? 'personal' : undefined,
              pinned: isPinned ? true : undefined,
            })
          }
          onSuccess={onClose}
          onCancel={onClose}
        >
          <Field name="text" label="Text" rows={4} hint="One fact that every agent should know." isRequired />
          <Field name="type" label="Type" initialValue="domain" options={memoryTypes} />
          <Field
            name="anchors"
            label="Anchors"
            rows={2}
            hint="The code that it is about, one a line: src/cart.ts#total"
          />
          <Checkbox name="isPinned" label="Pin it, so that every brief starts with it" />
          <Checkbox name="isPersonal" label="Personal: use it in all my bases" />
        </ActionForm>
      )}
    </QueryResult>
  );
}

/** The route's third segment is the initial search, so `#/memory/search/m_x` links to one memory. */
export function MemoryList({ filter }: { filter: MemoryFilter }) {
  const [, , routeSearch = ''] = useRoute();
  const [input, setInput] = useState({ routeSearch, text: routeSearch });
  const text = input.routeSearch === routeSearch ? input.text : routeSearch;
  const search = useDebouncedValue(text.trim());
  const paging = usePaging(PAGE_SIZE, search);
  const query = useQuery(
    'screen.memories',
    { filter, search, offset: paging.offset, limit: PAGE_SIZE },
    { keepsPreviousData: true },
  );
  return (
    <>
      <div class="row">
        <input
          type="search"
          class="grow"
          aria-label="Search memory"
          placeholder="Filter by words, path or id"
          value={text}
          onInput={({ currentTarget }) => setInput({ routeSearch, text: currentTarget.value })}
        />
        {search && (
          <DialogButton label="Forget these words…" title="Forget permanently">
            {(closeDialog) => <ForgetForm selector={{ text: search }} onClose={closeDialog} />}
          </DialogButton>
        )}
        {filter === 'all' && (
          <DialogButton label="New memory" variant="primary">
            {(closeDialog) => <NewMemoryForm onClose={closeDialog} />}
          </DialogButton>
        )}
      </div>
      <QueryResult query={query}>
        {({ memories, total }) => (
          <>
            <p class="muted" role="status" aria-busy={query.isStale || search !== text.trim()}>
              {total > 0 && `${total.toLocaleString()} ${total === 1 ? 'memory' : 'memories'}`}
            </p>
            <PagedList items={memories} getKey={({ id }) => id} server={{ paging, total }}>
              {(memory) => <MemoryCard memory={memory} />}
            </PagedList>
            {total === 0 && (
              <EmptyState title="No memories">
                <p>{search ? 'None in this list contains all of these words.' : EMPTY_MESSAGES[filter]}</p>
              </EmptyState>
            )}
          </>
        )}
      </QueryResult>
    </>
  );
}

const SEARCH_DEBOUNCE_MS = 80;

function useDebouncedValue(value: string): string {
  const [debouncedValue, setDebouncedValue] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebouncedValue(value), SEARCH_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return debouncedValue;
}
