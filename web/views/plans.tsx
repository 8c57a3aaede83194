import './plans.css';
import { ConfirmButton } from '../components/confirm-button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EditForm } from '../components/edit-form.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ActionForm, Field, type FormValues, splitLines } from '../components/form.tsx';
import { PagedList } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { SplitView } from '../components/split-view.tsx';
import { Markdown } from '../markdown.tsx';
import {
  buildRouteHash,
  type RemovalRunner,
  resetView,
  runAction,
  useQuery,
  useRemovableQuery,
  useRoute,
  useStableSelection,
} from '../state.ts';
import { NewTaskButton, type Plan, type Task, TaskCard, useMoveControls } from './plan-task.tsx';

type Phase = Plan['phases'][number];

function PhaseHeader({ phase, phases }: { phase: Phase; phases: readonly Phase[] }) {
  const index = phases.findIndex(({ id }) => id === phase.id);
  const [previousPhase, nextPhase] = [phases[index - 1], phases[index + 1]];
  const moveBefore = ({ id }: Phase, before: Phase) => runAction('phase.edit', { phase: id, before: before.id }, '');
  const { buttons, handleKeyDown } = useMoveControls({
    moveUp: previousPhase && (() => moveBefore(phase, previousPhase)),
    moveDown: nextPhase && (() => moveBefore(nextPhase, phase)),
  });
  return (
    <section class="row phase" aria-label={`Phase ${phase.title}`} onKeyDown={handleKeyDown}>
      <h2>{phase.title}</h2>
      <div class="actions">
        {buttons}
        <DialogButton label="Rename" title="Rename phase">
          {(closeDialog) => (
            <EditForm
              values={{ title: phase.title }}
              onSave={(changes) => runAction('phase.edit', { phase: phase.id, ...changes }, 'Saved.')}
              onClose={closeDialog}
            >
              <Field name="title" label="Title" initialValue={phase.title} isRequired />
            </EditForm>
          )}
        </DialogButton>
      </div>
    </section>
  );
}

const PlanFields = ({ values: { title, goal } }: { values: FormValues }) => (
  <>
    <Field name="title" label="Title" initialValue={title} isRequired />
    <Field name="goal" label="Goal" initialValue={goal} />
  </>
);

function PlanDetails({ plan, runRemoval }: { plan: Plan; runRemoval: RemovalRunner }) {
  const { id, title, goal = '', doc, done, total, phases, tasks } = plan;
  const listTasks = (phaseId?: string) => tasks.filter(({ phase }) => phase === phaseId);
  const rows: (Task | Phase)[] = [...listTasks(), ...phases.flatMap((phase) => [phase, ...listTasks(phase.id)])];
  async function removePlan() {
    const reply = await runRemoval(() => runAction('plan.remove', { plan: id }, 'Plan deleted.'));
    if (reply) resetView('plans');
    return reply;
  }
  return (
    <>
      <header class="row">
        <h1 class="plan-title">{title}</h1>
        <div class="row">
          <NewTaskButton plan={plan} />
          <DialogButton label="Edit plan">
            {(closeDialog) => (
              <EditForm
                values={{ title, goal }}
                onSave={(changes) => runAction('plan.edit', { plan: id, ...changes }, 'Saved.')}
                onClose={closeDialog}
              >
                <PlanFields values={{ title, goal }} />
              </EditForm>
            )}
          </DialogButton>
          <ConfirmButton label="Delete" confirmLabel="Delete plan" onConfirm={removePlan}>
            This deletes “{title}” with its tasks and checkpoints. Its document and receipts stay.
          </ConfirmButton>
        </div>
      </header>
      {goal && <Markdown text={goal} />}
      <p class="row">
        <progress value={done} max={total || 1} aria-label="Tasks done" />
        <span class="grow">
          {done} of {total} done
        </span>
        {doc && <a href={buildRouteHash('knowledge', 'doc', doc)}>Read the proposal</a>}
      </p>
      <PagedList items={rows} getKey={(row) => row.id}>
        {(row) => ('status' in row ? <TaskCard plan={plan} task={row} /> : <PhaseHeader phase={row} phases={phases} />)}
      </PagedList>
      {tasks.length > 1 && <small>Alt+↑ and Alt+↓ move the task or phase that has the focus.</small>}
    </>
  );
}

function PlanPage({ id }: { id: string }) {
  const { query, runRemoval } = useRemovableQuery('plan.show', { plan: id });
  return (
    <QueryResult query={query}>{(plan) => plan && <PlanDetails plan={plan} runRemoval={runRemoval} />}</QueryResult>
  );
}

function NewPlanButton() {
  async function addPlan({ title = '', goal, tasks }: FormValues) {
    const taskDrafts = splitLines(tasks)?.map((taskTitle) => ({ title: taskTitle }));
    const reply = await runAction('plan.add', { title, goal: goal || undefined, tasks: taskDrafts }, 'Plan added.');
    if (reply) location.assign(buildRouteHash('plans', reply.data.id));
    return reply;
  }
  return (
    <DialogButton label="New plan" variant="primary">
      {(closeDialog) => (
        <ActionForm layout="stack" submitLabel="Save" onSubmit={addPlan} onSuccess={closeDialog} onCancel={closeDialog}>
          <PlanFields values={{}} />
          <Field name="tasks" label="Tasks" rows={6} hint="One a line, in order." />
        </ActionForm>
      )}
    </DialogButton>
  );
}

export function PlansView() {
  const [, routeId] = useRoute();
  const query = useQuery('plan.list', {});
  const selectedId = useStableSelection(routeId, (query.data?.find(({ active }) => active) ?? query.data?.[0])?.id);
  return (
    <QueryResult query={query}>
      {(plans) => {
        const items = plans.map(({ id, title, done, total }) => ({
          href: buildRouteHash('plans', id),
          title,
          note: `${done} of ${total} done`,
        }));
        return (
          <SplitView header={<NewPlanButton />} items={items} selectedHref={buildRouteHash('plans', selectedId ?? '')}>
            {selectedId ? (
              <PlanPage key={selectedId} id={selectedId} />
            ) : (
              <EmptyState title="No plans yet">
                <p>
                  Make one here, or tell your agent: “Write this proposal into ctxos and start.” Each checkpoint passes
                  only by a signed receipt.
                </p>
              </EmptyState>
            )}
          </SplitView>
        );
      }}
    </QueryResult>
  );
}
