// The steps that `install` and `uninstall` share: confirm the planned changes, apply them and collect the outcomes.
import { type OperationContext, withNamedLock } from '../workspace/index.ts';
import { applyConfigChange } from './config-backups.ts';
import { formatConfigDiff } from './config-diff.ts';
import { formatConfigError } from './config-file.ts';
import type { EditorName } from './editor-names.ts';
import { EDITORS } from './editor-registry.ts';
import type { EditorPlan } from './install-plan.ts';

export interface EditorSetupOptions {
  readonly host?: EditorName[] | undefined;
  readonly yes?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
}

export interface EditorOutcome {
  readonly name: EditorName;
  readonly title: string;
  readonly files: { path: string; diff: string; backup?: string | undefined }[];
  readonly problems: string[];
}

interface SetupResult {
  readonly editors: EditorOutcome[];
  /** True if the confirmation prompt showed the diffs, so the reply omits them. */
  readonly wasPreviewShown: boolean;
}

export interface AppliedSetup extends SetupResult {
  readonly applied: true;
}

/** The result of a dry run, or of changes that were not confirmed. */
export interface UnappliedSetup extends SetupResult {
  readonly applied: false;
  readonly isDryRun: boolean;
  /** The diffs and warnings of the confirmation prompt. */
  readonly preview: string[];
}

export function toEditorOutcome({ name, changes, problems }: EditorPlan): EditorOutcome {
  const files = changes.map((change) => ({ path: change.path, diff: formatConfigDiff(change) }));
  return { name, title: EDITORS[name].title, files, problems: [...problems] };
}

export const collectOutcomeDiffs = (outcomes: readonly EditorOutcome[]) =>
  outcomes.flatMap(({ files }) => files.map(({ diff }) => `${diff}\n`));

export const hasOutcomeProblems = (outcomes: readonly EditorOutcome[]) =>
  outcomes.some(({ problems }) => problems.length > 0);

export function hasSetupFailed(result: AppliedSetup | UnappliedSetup): boolean {
  return (!result.applied && !result.isDryRun) || hasOutcomeProblems(result.editors);
}

/** Shows `preview` and asks `question`. `yes` or an empty `preview` confirms without a prompt; `dryRun` never confirms. */
export async function confirmWithUser(
  { ask }: OperationContext,
  { yes, dryRun }: EditorSetupOptions,
  preview: string[],
  question: string,
): Promise<{ isConfirmed: boolean; wasPreviewShown: boolean }> {
  const isPreconfirmed = yes === true || preview.length === 0;
  if (dryRun || isPreconfirmed || !ask) return { isConfirmed: !dryRun && isPreconfirmed, wasPreviewShown: false };
  const answer = await ask([...preview, `${question} [y/N]`].join('\n'));
  return { isConfirmed: /^y(es)?$/i.test(answer), wasPreviewShown: true };
}

/** Calls `createPlans` under the lock, because a running editor may have rewritten its config during the prompt. */
export function applyPlans(
  context: OperationContext,
  createPlans: () => EditorPlan[],
  direction: 'add' | 'remove',
): Promise<EditorOutcome[]> {
  return withNamedLock(context, 'editors', () =>
    createPlans().map((editorPlan) => {
      const outcome = toEditorOutcome({ ...editorPlan, changes: [] });
      for (const change of editorPlan.changes) {
        try {
          outcome.files.push({
            path: change.path,
            backup: applyConfigChange(change, direction),
            diff: formatConfigDiff(change),
          });
        } catch (error) {
          outcome.problems.push(formatConfigError(change.path, error));
        }
      }
      return outcome;
    }),
  );
}
