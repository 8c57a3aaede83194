import './changes.css';
import type { OperationData } from '../../src/operations/types.ts';
import { DiffViewer } from '../code/diff-viewer.tsx';
import { Button } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { PagedList, usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { SplitView } from '../components/split-view.tsx';
import { Tag } from '../components/tag.tsx';
import { formatDateTime } from '../format.ts';
import { buildCodeHash } from '../links.ts';
import { buildRouteHash, runAction, useQuery, useRoute, useStableSelection } from '../state.ts';

const FILES_PER_PAGE = 10;
const MAX_NAMED_FILES = 3;

function FileDiff({ file, isApplied }: { file: OperationData<'screen.change'>['files'][number]; isApplied: boolean }) {
  const { path, status, movedFrom, lines, note } = file;
  const hasLinks = isApplied && status !== 'deleted';
  const countLines = (marker: string) => lines.filter((line) => line.startsWith(marker)).length;
  const description = {
    created: 'This file was created.',
    deleted: 'This file was deleted.',
    moved: `This file was moved from ${movedFrom}.`,
    modified: '',
  }[status];
  return (
    <article class="file-diff" aria-label={path}>
      <header class="row">
        <h2>{hasLinks ? <a href={buildCodeHash(path)}>{path}</a> : path}</h2>
        {status !== 'modified' && <Tag>{status}</Tag>}
        {lines.length > 0 && (
          <small>
            <span class="success">+{countLines('+')}</span> <span class="failure">−{countLines('-')}</span>
          </small>
        )}
      </header>
      {(description || note) && <p class="muted">{`${description} ${note}`.trim()}</p>}
      {lines.length > 0 && <DiffViewer path={path} lines={lines} hasLinks={hasLinks} />}
    </article>
  );
}

/** Applying change `id` again records a new change, which is then selected. */
async function reapplyChange(id: string): Promise<void> {
  const newId = (await runAction('change', { reapply: id }))?.data?.id;
  if (newId) location.assign(buildRouteHash('changes', newId));
}

function ChangePage({ id }: { id: string }) {
  const paging = usePaging(FILES_PER_PAGE);
  const { offset, limit } = paging;
  return (
    <QueryResult query={useQuery('screen.change', { id, offset, limit }, { keepsPreviousData: true })}>
      {({ state, time, files, total }) => (
        <>
          <header class="row">
            <h1>Change {id}</h1>
            <small>{formatDateTime(time)}</small>
            <Tag>{state}</Tag>
            {(state === 'applied' || state === 'reverted') && (
              <Button onClick={() => (state === 'applied' ? runAction('change.undo', { id }) : reapplyChange(id))}>
                {state === 'applied' ? 'Undo' : 'Apply again'}
              </Button>
            )}
          </header>
          <PagedList items={files} getKey={({ path }) => path} server={{ paging, total }}>
            {(file) => <FileDiff file={file} isApplied={state === 'applied'} />}
          </PagedList>
        </>
      )}
    </QueryResult>
  );
}

function formatFileNames(paths: readonly string[]): string {
  const names = paths.slice(0, MAX_NAMED_FILES).map((path) => path.split('/').at(-1));
  return names.join(', ') + (paths.length > names.length ? ` and ${paths.length - names.length} more` : '');
}

export function ChangesView() {
  const [, routeId] = useRoute();
  const paging = usePaging();
  const query = useQuery('screen.changes', { offset: paging.offset, limit: paging.limit }, { keepsPreviousData: true });
  const selectedId = useStableSelection(routeId, query.data?.entries[0]?.id);
  return (
    <QueryResult query={query}>
      {({ entries, total }) =>
        selectedId ? (
          <SplitView
            items={entries.map(({ id, state, time, files }) => ({
              href: buildRouteHash('changes', id),
              title: formatFileNames(files),
              note: `${id} · ${state} · ${formatDateTime(time)}`,
            }))}
            selectedHref={buildRouteHash('changes', selectedId)}
            server={{ paging, total }}
          >
            <ChangePage id={selectedId} />
          </SplitView>
        ) : (
          <EmptyState title="No changes yet">
            <p>Each edit that an agent makes through ctxos appears here as a diff that you can undo.</p>
          </EmptyState>
        )
      }
    </QueryResult>
  );
}
