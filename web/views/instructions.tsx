import type { OperationData } from '../../src/operations/types.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ActionForm, Checkbox, Field } from '../components/form.tsx';
import { PagedList, usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { formatDateTime } from '../format.ts';
import { buildRouteHash, runAction, useQuery } from '../state.ts';

type Instruction = OperationData<'instruction.list'>['instructions'][number];

const SAVED_MESSAGE = 'Saved as an approved memory.';

const InstructionCard = ({ instruction: { id, text, date, chat } }: { instruction: Instruction }) => (
  <article class="card" aria-label={id}>
    <p class="plain-text">“{text}”</p>
    <footer class="row">
      <small class="grow">
        By you · {formatDateTime(date)} · Source: <a href={buildRouteHash('chats', chat)}>chat {chat}</a>
      </small>
      <div class="actions">
        <Button variant="primary" onClick={() => runAction('instruction.confirm', { id: [id] }, SAVED_MESSAGE)}>
          Confirm
        </Button>
        <DialogButton label="Reword" title="Reword and confirm">
          {(closeDialog) => (
            <ActionForm
              layout="stack"
              submitLabel="Save"
              onSubmit={(values) =>
                runAction(
                  'instruction.confirm',
                  { id: [id], text: values.text, scope: values.isPersonal ? 'personal' : 'base' },
                  SAVED_MESSAGE,
                )
              }
              onSuccess={closeDialog}
              onCancel={closeDialog}
            >
              <Field name="text" label="Text" initialValue={text} rows={3} isRequired />
              <Checkbox name="isPersonal" label="Personal: use it in all my bases" />
            </ActionForm>
          )}
        </DialogButton>
        <Button onClick={() => runAction('instruction.dismiss', { id: [id] }, 'Dismissed.')}>Dismiss</Button>
      </div>
    </footer>
  </article>
);

export function InstructionsPage() {
  const paging = usePaging(25);
  return (
    <QueryResult
      query={useQuery('instruction.list', { offset: paging.offset, limit: paging.limit }, { keepsPreviousData: true })}
    >
      {({ instructions, total }) => (
        <>
          <p class="muted">
            Things that you told an agent which read as lasting rules. Confirm one to keep it as a memory.
          </p>
          <PagedList items={instructions} getKey={({ id }) => id} server={{ paging, total }}>
            {(instruction) => (
              <ActionGroup>
                <InstructionCard instruction={instruction} />
              </ActionGroup>
            )}
          </PagedList>
          {total === 0 && <EmptyState title="No instruction awaits review" />}
        </>
      )}
    </QueryResult>
  );
}
