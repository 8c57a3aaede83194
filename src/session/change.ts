import {
  type AppliedChange,
  applyEdits,
  type ChangePlan,
  commitOrRollBack,
  type Edit,
  type PendingChangeOutcome,
  previewEdits,
  takeFileSnapshot,
} from '../code/index.ts';
import {
  analyzeCommand,
  isFailure,
  type Receipt,
  type RunOutcome,
  type RunResult,
  validateCommand,
} from '../execution/index.ts';
import { CtxosError, ignoreErrorsAsync, toCtxosError } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { type ShipResult, shipWorkingTree } from './ship.ts';
import { readTaskOriginals } from './task-originals.ts';
import { verifyCommand } from './verify.ts';

/** The fields of `Edit` specify a single edit. With `edits`, only `path` is allowed, as their default path. */
export interface ChangeRequest extends Edit {
  readonly edits?: readonly Edit[];
  readonly verify?: string;
  readonly autoRevert?: boolean;
  /** If true, `verify` also runs without the task's source edits. */
  readonly baseline?: boolean;
  /** The summary to ship with if `verify` passes. */
  readonly ship?: string;
  readonly dryRun?: boolean;
  readonly cwd?: string;
  /** In seconds. */
  readonly timeout?: number;
}

/** What followed the verdict of the `verify` command. */
export interface VerdictEffects {
  /** Set with `autoRevert`. */
  readonly pendingOutcome?: PendingChangeOutcome;
  readonly shipment?: ShipResult;
}

export interface ChangeResult extends AppliedChange {
  readonly kind: 'applied';
  readonly run?: RunResult;
  /** The message of an error that prevented a run result. The edits remain applied. */
  readonly runError?: string;
}

/** Returns whether the edits are kept after the run of `receipt`. It need not be a proof: its command may be `grep`. */
const hasSucceeded = (receipt: Receipt) =>
  receipt.verdict !== 'cancelled' &&
  receipt.noProof !== 'not_started' &&
  !isFailure(receipt) &&
  (receipt.verdict === 'pass' || receipt.baseline !== undefined);

function normalizeEdits({
  edits,
  verify,
  autoRevert,
  baseline,
  ship,
  dryRun,
  cwd,
  timeout,
  ...inlineEdit
}: ChangeRequest): Edit[] {
  if ((autoRevert || ship || baseline) && verify === undefined)
    throw new CtxosError(
      'bad_input',
      `${autoRevert ? 'autoRevert' : ship ? 'ship' : 'baseline'} needs a verify command.`,
    );
  const { path, ...inlineFields } = inlineEdit;
  if (!edits) {
    if (Object.keys(inlineEdit).length === 0)
      throw new CtxosError('bad_input', 'edits is required, such as [{path, find, replace}].');
    return [inlineEdit];
  }
  if (Object.keys(inlineFields).length > 0)
    throw new CtxosError('bad_input', `Put ${Object.keys(inlineFields).join(', ')} inside edits, or omit edits.`);
  return edits.map((edit) => (edit.slot ? edit : { path, ...edit }));
}

export function previewChange(context: OperationContext, request: ChangeRequest): Promise<ChangePlan> {
  return previewEdits(context, normalizeEdits(request));
}

/**
 * Applies the edits, runs `verify`, and then reverts or ships as requested. The command can outlast this call, so the
 * text of `formatEffects` is stored in the run's reply instead of being returned.
 */
export async function applyAndVerifyChange(
  context: OperationContext,
  request: ChangeRequest,
  formatEffects: (effects: VerdictEffects) => string,
): Promise<ChangeResult> {
  const edits = normalizeEdits(request);
  const { verify, cwd, timeout, autoRevert = false, ship } = request;
  const commandRequest = verify === undefined ? undefined : { command: verify, cwd, timeout };
  if (commandRequest) validateCommand(commandRequest, context);
  const applied = { kind: 'applied' as const, ...(await applyEdits(context, edits, { isPending: autoRevert })) };
  if (!commandRequest) return applied;
  const { command } = commandRequest;
  const needsSnapshot = applied.pending && analyzeCommand(command).rewritesSource;
  const snapshot = needsSnapshot ? await ignoreErrorsAsync(() => takeFileSnapshot(context)) : undefined;

  const onFinish = async ({ receipt }: RunOutcome) => {
    const passed = receipt !== undefined && hasSucceeded(receipt);
    const pendingOutcome =
      applied.pending && (await commitOrRollBack(context, applied.pending, passed, { command, snapshot }));
    const shipment = passed && ship ? await shipWorkingTree({ summary: ship }, context) : undefined;
    return formatEffects({ pendingOutcome, shipment });
  };
  try {
    const baseline = request.baseline
      ? { readOriginals: () => readTaskOriginals(context), pendingNumber: applied.pending?.number }
      : undefined;
    return { ...applied, run: await verifyCommand({ ...commandRequest, baseline }, context, { onFinish }) };
  } catch (error) {
    return { ...applied, runError: toCtxosError(error).message };
  }
}
