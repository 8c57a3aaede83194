import type { OperationData } from '../../src/operations/types.ts';
import { Button, usePendingAction } from '../components/button.tsx';
import { ConfirmButton } from '../components/confirm-button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EditForm } from '../components/edit-form.tsx';
import { ActionForm, Field, type FormValues, splitLines } from '../components/form.tsx';
import { Tag } from '../components/tag.tsx';
import { Markdown } from '../markdown.tsx';
import { buildRouteHash, runAction } from '../state.ts';
import { ReceiptButton } from './receipts.tsx';

export type Plan = NonNullable<OperationData<'plan.show'>>;
export type Task = Plan['tasks'][number];

/** Returns the function that moves `task` one row in `direction`, into the adjacent phase if necessary. Undefined if it cannot move. */
function createTaskMover({ phases, tasks }: Plan, task: Task, direction: -1 | 1) {
  const moveBefore = ({ id }: Task, before: Task) => runAction('task.edit', { task: id, before: before.id }, '');
  const neighbor = tasks[tasks.findIndex(({ id }) => id === task.id) + direction];
  if (neighbor && neighbor.phase === task.phase)
    return () => (direction < 0 ? moveBefore(task, neighbor) : moveBefore(neighbor, task));
  const phase = phases[phases.findIndex(({ id }) => id === task.phase) + direction]?.id;
  if (!phase) return undefined;
  const anchor = neighbor?.phase === phase ? neighbor : undefined;
  return async () => {
    const reply = await runAction('task.edit', { task: task.id, phase, before: anchor?.id }, '');
    // `task.edit` only moves a task before another, so moving to the end of a phase takes a second step.
    if (reply && anchor && direction < 0) await moveBefore(anchor, task);
  };
}

interface MoveHandlers {
  moveUp: (() => Promise<unknown>) | undefined;
  moveDown: (() => Promise<unknown>) | undefined;
}

/** Returns the move buttons of a row, and its handler for Alt+ArrowUp and Alt+ArrowDown. */
export function useMoveControls({ moveUp, moveDown }: MoveHandlers) {
  const [isPending, runExclusively] = usePendingAction();
  const renderButton = (label: string, symbol: string, move: MoveHandlers['moveUp']) => (
    <Button label={label} isDisabled={!move || isPending} onClick={() => move && runExclusively(move)}>
      {symbol}
    </Button>
  );
  function handleKeyDown(event: KeyboardEvent) {
    if (!event.altKey || !/^Arrow(Up|Down)$/.test(event.key) || (event.target as Element).closest('dialog')) return;
    event.preventDefault();
    const move = event.key === 'ArrowUp' ? moveUp : moveDown;
    if (move) void runExclusively(move);
  }
  const buttons = (
    <>
      {renderButton('Move up', '↑', moveUp)}
      {renderButton('Move down', '↓', moveDown)}
    </>
  );
  return { buttons, handleKeyDown, isPending };
}

const TaskFields = ({ values }: { values: FormValues }) => (
  <>
    <Field name="title" label="Title" initialValue={values.title} isRequired />
    <Field name="notes" label="Notes" initialValue={values.notes} rows={4} />
    <Field
      name="phase"
      label="Phase"
      initialValue={values.phase}
      isRequired={Boolean(values.phase)}
      hint="A new name creates a phase."
    />
    <Field
      name="dependencies"
      label="Waits for"
      initialValue={values.dependencies}
      rows={2}
      hint="The titles of other tasks, one a line."
    />
  </>
);

export const NewTaskButton = ({ plan }: { plan: Plan }) => (
  <DialogButton label="Add task" variant="primary">
    {(closeDialog) => (
      <ActionForm
        layout="stack"
        submitLabel="Save"
        onSubmit={({ title = '', notes, phase, dependencies, checkpoints }) =>
          runAction(
            'task.add',
            {
              plan: plan.id,
              title,
              notes: notes || undefined,
              phase: phase || undefined,
              after: splitLines(dependencies),
              checkpoints: splitLines(checkpoints),
            },
            'Task added.',
          )
        }
        onSuccess={closeDialog}
        onCancel={closeDialog}
      >
        <TaskFields values={{ phase: plan.phases.at(-1)?.title }} />
        <Field name="checkpoints" label="Checkpoints" rows={2} hint="Commands that must pass, one a line." />
      </ActionForm>
    )}
  </DialogButton>
);

const getTaskTitle = ({ tasks }: Plan, id: string) => tasks.find((task) => task.id === id)?.title ?? id;

function TaskEditor({ plan, task, onClose }: { plan: Plan; task: Task; onClose(): void }) {
  const values = {
    title: task.title,
    notes: task.notes ?? '',
    phase: plan.phases.find(({ id }) => id === task.phase)?.title ?? '',
    dependencies: task.after.map((id) => getTaskTitle(plan, id)).join('\n'),
    status: task.status,
  };
  // Only an agent starts a task.
  const statuses = [...new Set([task.status, 'todo', 'done', 'dropped'])];
  return (
    <EditForm
      values={values}
      onSave={({ dependencies, status, ...changes }) =>
        runAction(
          'task.edit',
          {
            task: task.id,
            ...changes,
            after: splitLines(dependencies),
            status: status === 'doing' ? undefined : status,
          },
          'Saved.',
        )
      }
      onClose={onClose}
    >
      <TaskFields values={values} />
      <Field
        name="status"
        label="Status"
        initialValue={task.status}
        options={statuses}
        hint="A task is done only once its checkpoints pass."
      />
    </EditForm>
  );
}

const CheckpointRow = ({
  checkpoint: { id, command, state, receipt, by },
}: {
  checkpoint: Task['checkpoints'][number];
}) => (
  <div class="row actions checkpoint">
    <Tag>{state}</Tag>
    <code class="grow">{command}</code>
    {by ? <small>signed by {by}</small> : receipt && <ReceiptButton id={receipt} />}
    <ConfirmButton
      label="Remove"
      confirmLabel="Remove checkpoint"
      onConfirm={() => runAction('checkpoint.remove', { checkpoint: id }, 'Checkpoint removed.')}
    >
      The task can then be closed without <code>{command}</code>.
    </ConfirmButton>
  </div>
);

export function TaskCard({ plan, task }: { plan: Plan; task: Task }) {
  const { id, title, status, notes, waitsFor, shipped, blocks, checkpoints } = task;
  const { buttons, handleKeyDown, isPending } = useMoveControls({
    moveUp: createTaskMover(plan, task, -1),
    moveDown: createTaskMover(plan, task, 1),
  });
  return (
    <article class="card" aria-label={title} aria-busy={isPending} onKeyDown={handleKeyDown}>
      <header class="row">
        <Tag>{status}</Tag>
        <strong class="task-title">{title}</strong>
        <div class="actions">
          {buttons}
          <DialogButton label="Edit" title="Edit task">
            {(closeDialog) => <TaskEditor plan={plan} task={task} onClose={closeDialog} />}
          </DialogButton>
          <DialogButton label="Add checkpoint">
            {(closeDialog) => (
              <ActionForm
                layout="stack"
                submitLabel="Save"
                onSubmit={({ command = '' }) => runAction('checkpoint.add', { task: id, command }, 'Checkpoint added.')}
                onSuccess={closeDialog}
                onCancel={closeDialog}
              >
                <Field name="command" label="Command" hint="It must pass before the task is closed." isRequired />
              </ActionForm>
            )}
          </DialogButton>
          <ConfirmButton
            label="Delete"
            confirmLabel="Delete task"
            onConfirm={() => runAction('task.remove', { task: id }, 'Task deleted.')}
          >
            This deletes “{title}” and its checkpoints.
          </ConfirmButton>
        </div>
      </header>
      {notes && <Markdown text={notes} />}
      {blocks.length > 0 && (
        <p class="row muted">
          Changes
          {blocks.map((block) => (
            <a key={block.id} href={buildRouteHash('map', block.id)}>
              {block.name}
            </a>
          ))}
        </p>
      )}
      {waitsFor.length > 0 && (
        <p class="muted">Waits for {waitsFor.map((otherId) => getTaskTitle(plan, otherId)).join(', ')}</p>
      )}
      {shipped && (
        <p class="muted">
          Shipped{shipped.unverified && ' unverified'}: {shipped.summary}
        </p>
      )}
      {checkpoints.map((checkpoint) => (
        <CheckpointRow key={checkpoint.id} checkpoint={checkpoint} />
      ))}
    </article>
  );
}
