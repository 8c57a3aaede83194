import { toCtxosError } from '../../platform/index.ts';
import { getMaxReplyTokens, type OperationContext } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { resolveProjectPath } from '../targets/project-path.ts';
import { createSlotStore, openFreshIndex, throwMissingFile } from '../targets/resolve-targets.ts';
import { publishFileChanges } from './change-events.ts';
import { formatChangeId } from './change-journal.ts';
import type { Edit } from './edit.ts';
import type { EditReport } from './edit-reports.ts';
import { type FileChange, toFileChanges } from './file-change.ts';
import { discardHeldEdits, expandHeldEdits, throwBatchFailure } from './held-edits.ts';
import { listChangeMoves } from './moves.ts';
import { EditPlanner } from './planner.ts';
import { listRefactorReports, type RefactorReport } from './refactoring.ts';
import type { SignatureChange } from './signature-change.ts';
import { findSignatureChanges } from './signature-changes.ts';
import type { StagedChanges } from './staged-changes.ts';
import { findNewSyntaxErrors, type NewSyntaxError } from './syntax-check.ts';
import { type TransactionManager, withTransactionManager } from './transactions.ts';
import type { PendingChange } from './undo.ts';

export interface ChangePlan {
  readonly editCount: number;
  readonly changes: readonly FileChange[];
  readonly syntaxErrors: readonly NewSyntaxError[];
  /** What the renames, moves and deletions left behind. */
  readonly refactorReports: readonly RefactorReport[];
  /** The share of the client's reply limit that `refactorReports` may take. */
  readonly maxReportTokens: number;
  /** The results that the caller cannot infer from its edits. */
  readonly editReports: readonly EditReport[];
}

export interface AppliedChange extends ChangePlan {
  /** Undefined if the edits match the current file contents. */
  readonly id?: string;
  readonly signatureChanges: readonly SignatureChange[];
  /** Failures of the updates that follow the write. */
  readonly warnings: readonly string[];
  /** Set if `isPending` was requested. The caller must pass it to `commitOrRollBack`. */
  readonly pending?: PendingChange;
}

const MAX_SYNTAX_ERRORS = 5;
const MAX_REPORT_TOKENS = 6000;
/** Leaves the rest of a reply to the result of `verify`. */
const REPORT_SHARE = 0.6;

async function planChange(
  context: OperationContext,
  transactionManager: TransactionManager,
  requestedEdits: readonly Edit[],
): Promise<{ staged: StagedChanges; plan: ChangePlan; edits: readonly Edit[]; newNames: Map<string, string> }> {
  const { edits, omittedNumbers } = expandHeldEdits(context.base, requestedEdits);
  let indexPromise: Promise<CodeIndex> | undefined;
  const openIndex = () => (indexPromise ??= openFreshIndex(context));
  const planner = new EditPlanner(context.base, {
    slots: createSlotStore(context),
    reapplyChange: (staged, id) => transactionManager.stageReapply(staged, transactionManager.journal.getRecord(id)),
    throwMissingFile: (path) => throwMissingFile(context, path),
    async assertWritable(inputPath) {
      const { absolute } = resolveProjectPath(context.base, inputPath, { keepLastLink: true });
      await context.services.assertStoreFileAccess(context, absolute, 'write');
    },
    openIndex,
  });
  const failures = await planner.addEdits(edits);
  if (failures.length > 0) throwBatchFailure(context.base, edits, failures);
  const { staged } = planner;
  const changes = toFileChanges(staged.listTransitions(), staged.moves);
  const syntaxErrors: NewSyntaxError[] = [];
  for (const change of changes) {
    if (syntaxErrors.length < MAX_SYNTAX_ERRORS) syntaxErrors.push(...(await findNewSyntaxErrors(change)));
  }
  const editReports = planner.reports.listReports(staged);
  if (omittedNumbers.length > 0) editReports.unshift({ kind: 'omitted', editNumbers: omittedNumbers });
  if (planner.importerCount > 0) editReports.push({ kind: 'imports', fileCount: planner.importerCount });
  // A syntax error hides declarations, which would be reported as removed.
  const parsableChanges = changes.filter((change) => !syntaxErrors.some(({ path }) => path === change.path));
  const refactorReports = await listRefactorReports(context, planner, parsableChanges, openIndex);
  const maxReportTokens = Math.min(MAX_REPORT_TOKENS, getMaxReplyTokens(context.caller) * REPORT_SHARE);
  const newNames = new Map([
    ...planner.renamedWords,
    ...planner.renames.map(({ oldName, newName }) => [oldName, newName] as const),
  ]);
  const plan = { editCount: edits.length, changes, syntaxErrors, refactorReports, maxReportTokens, editReports };
  return { staged, edits, plan, newNames };
}

/** Computes the result of `edits` without writing. */
export async function previewEdits(context: OperationContext, edits: readonly Edit[]): Promise<ChangePlan> {
  return (await withTransactionManager(context, (manager) => planChange(context, manager, edits))).plan;
}

/** Writes `edits` atomically. If `isPending` is true, recovery reverts them unless they are committed. */
export async function applyEdits(
  context: OperationContext,
  requestedEdits: readonly Edit[],
  { isPending }: { isPending: boolean },
): Promise<AppliedChange> {
  let renamedNames = new Map<string, string>();
  const applied = await withTransactionManager<AppliedChange>(context, async (transactionManager) => {
    const { staged, plan, edits, newNames } = await planChange(context, transactionManager, requestedEdits);
    renamedNames = newNames;
    if (staged.listTransitions().length === 0)
      return { ...plan, refactorReports: [], signatureChanges: [], warnings: [] };
    const { agent } = context.caller;
    const pending = isPending ? transactionManager.applyPendingChange(staged, agent) : undefined;
    const number = pending?.number ?? transactionManager.applyChange(staged, agent);
    discardHeldEdits(context.base, requestedEdits);
    const cause = edits.some(({ reapply }) => reapply !== undefined) ? 'reapply' : 'apply';
    const moves = listChangeMoves(plan.changes, staged.renames);
    const warnings = await publishFileChanges(context, cause, { changes: plan.changes, moves });
    return { ...plan, id: formatChangeId({ number }), signatureChanges: [], warnings, pending };
  });
  try {
    return { ...applied, signatureChanges: await findSignatureChanges(context, applied.changes, renamedNames) };
  } catch (error) {
    // The files are already written, so this must not be reported as a rejected change.
    return { ...applied, warnings: [...applied.warnings, `Callers were not checked: ${toCtxosError(error).message}`] };
  }
}
