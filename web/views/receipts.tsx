import { DialogButton } from '../components/dialog.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { SplitView } from '../components/split-view.tsx';
import { ReceiptDetails, RunTags } from '../receipts/receipt-details.tsx';
import { buildRouteHash, useQuery, useRoute, useStableSelection } from '../state.ts';

const EMPTY_MESSAGE = 'Each command that an agent runs through ctxos leaves a signed receipt here.';

/** Opens run `id` in a dialog. The dialog keeps its run if `id` changes while it is open. */
export const ReceiptButton = ({ id }: { id: string }) => (
  <DialogButton label={`Receipt ${id}`} title="Receipt">
    {() => <OpenedReceipt id={id} />}
  </DialogButton>
);

function OpenedReceipt({ id }: { id: string }) {
  return <ReceiptDetails id={useStableSelection(undefined, id) ?? id} />;
}

function useRunPage() {
  const paging = usePaging();
  const query = useQuery('screen.runs', { offset: paging.offset, limit: paging.limit }, { keepsPreviousData: true });
  return { paging, query };
}

export function ReceiptsView() {
  const [, routeId] = useRoute();
  const { paging, query } = useRunPage();
  const selectedId = useStableSelection(routeId, query.data?.runs[0]?.id);
  return (
    <QueryResult query={query}>
      {({ runs, total }) =>
        selectedId ? (
          <SplitView
            items={runs.map((run) => ({
              href: buildRouteHash('receipts', run.id),
              title: run.command,
              note: (
                <>
                  {run.id} <RunTags run={run} />
                </>
              ),
            }))}
            selectedHref={buildRouteHash('receipts', selectedId)}
            server={{ paging, total }}
          >
            <h1>Receipt {selectedId}</h1>
            <ReceiptDetails id={selectedId} />
          </SplitView>
        ) : (
          <EmptyState title="No receipts yet">
            <p>{EMPTY_MESSAGE}</p>
          </EmptyState>
        )
      }
    </QueryResult>
  );
}
