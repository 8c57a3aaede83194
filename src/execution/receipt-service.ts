// Lists, loads and checks receipts.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { assertSupportedVersion, CtxosError, resolveContainedPath } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, isPerson, type OperationContext } from '../workspace/index.ts';
import { getLogPath } from './logs.ts';
import { isCheckRun } from './proof/open-checks.ts';
import { isPassForTree, NO_PROOF_REASONS, RECEIPT_VERSION, type Receipt, type Verdict } from './receipt.ts';
import { getRun, hasValidSignature, isRunning, listLatestRuns, type Run, requireRun } from './run-store.ts';
import { getTreeState, isReceiptCurrent } from './tree-state.ts';

type LogStatus = 'intact' | 'altered' | 'not kept';

export type ReceiptCheck = { readonly receipt: Receipt; readonly valid: boolean } & (
  | { readonly signature: 'other_key' | 'altered' }
  | {
      readonly signature: 'valid';
      /** The receipt's tree hash equals the current one, and no file changed during the run. */
      readonly current: boolean;
      /** The receipt is a valid pass of a check for the current tree. */
      readonly proves: boolean;
      readonly log: LogStatus;
    }
);

export interface RunSummary extends Pick<Run, 'id' | 'command' | 'cwd' | 'receipt' | 'reply'> {
  readonly verdict: Verdict | 'running' | 'interrupted';
  /** As in `ReceiptCheck`. Undefined if the run has no receipt. */
  readonly current: boolean | undefined;
  readonly shipped: boolean;
}

const verdictSchema = z.enum(['pass', 'fail', 'timeout', 'cancelled']);
export const receiptSchema = z.object({
  version: z.number(),
  id: z.string(),
  command: z.string(),
  cwd: z.string(),
  verdict: verdictSchema,
  exit: z.number().nullable(),
  log: z.string(),
  tree: z.string(),
  steady: z.boolean(),
  startedAt: z.string(),
  durationMs: z.number(),
  noProof: z.enum(NO_PROOF_REASONS).optional(),
  baseline: z
    .object({
      tree: z.string(),
      verdict: verdictSchema,
      exit: z.number().nullable(),
      preExisting: z.number(),
      introduced: z.number(),
      newTests: z.number(),
      newTestsFailed: z.number(),
      outcome: z.enum(['proof', 'excused', 'unchanged']),
    })
    .optional(),
  signature: z.string(),
  publicKey: z.string(),
}) satisfies z.ZodType<Receipt>;

/** Loads the receipt of run `id`, or the latest receipt if `id` is undefined. */
export function loadStoredReceipt({ base }: OperationContext, id: string | undefined): Receipt {
  const run = id ? requireRun(base, id) : listLatestRuns(base, 50).find(({ receipt }) => receipt);
  if (run?.receipt) return run.receipt;
  throw new CtxosError(
    'not_found',
    id ? `${id} has not finished, so it has no receipt.` : 'There is no receipt yet. Run verify.',
  );
}

function readReceiptFile({ base, caller, cwd }: OperationContext, file: string): Receipt {
  const text = readText(isPerson(caller) ? resolve(cwd, file) : resolveContainedPath(base.root, file).absolute);
  if (text === undefined) throw new CtxosError('not_found', `${file} is neither a file nor an id such as r3.`);
  try {
    const value = JSON.parse(text);
    const receipt = value.receipt ?? value;
    if (typeof receipt.version === 'number') assertSupportedVersion(file, receipt.version, RECEIPT_VERSION);
    return receiptSchema.parse(receipt);
  } catch (error) {
    if (error instanceof CtxosError) throw error;
    throw new CtxosError('damaged_file', `${file} is not a receipt. Save one with \`ctxos receipt get ID\`.`);
  }
}

async function checkLogIntegrity({ base }: OperationContext, { id, log, signature }: Receipt): Promise<LogStatus> {
  if (getRun(base, id)?.receipt?.signature !== signature || !existsSync(getLogPath(base, id))) return 'not kept';
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(getLogPath(base, id))) hash.update(chunk);
  return hash.digest('hex') === log ? 'intact' : 'altered';
}

/** Checks the receipt `idOrPath` (default: the latest) against `publicKey` (default: the user's), its log and the tree. */
export async function checkReceipt(
  context: OperationContext,
  idOrPath: string | undefined,
  publicKey: string | undefined,
): Promise<ReceiptCheck> {
  const receipt =
    idOrPath && !/^r\d+$/.test(idOrPath) ? readReceiptFile(context, idOrPath) : loadStoredReceipt(context, idOrPath);
  if (!hasValidSignature(receipt, publicKey))
    return {
      receipt,
      valid: false,
      signature: hasValidSignature(receipt, receipt.publicKey) ? 'other_key' : 'altered',
    };
  const log = await checkLogIntegrity(context, receipt);
  const tree = await getTreeState(context);
  const valid = log !== 'altered';
  const current = receipt.steady && isReceiptCurrent(receipt, tree);
  const proves = valid && current && isPassForTree(receipt, tree.hash) && isCheckRun(receipt);
  return { signature: 'valid', valid, current, proves, log, receipt };
}

function toRunSummary(base: Base, run: Run, tree: Awaited<ReturnType<typeof getTreeState>>): RunSummary {
  const { id, command, cwd, receipt, reply, isShipped } = run;
  return {
    id,
    command,
    cwd,
    verdict: receipt?.verdict ?? (isRunning(base, id) ? 'running' : 'interrupted'),
    current: receipt?.steady && isReceiptCurrent(receipt, tree),
    shipped: isShipped,
    receipt,
    reply,
  };
}

/** Lists the latest `limit` runs after the first `offset`, newest first. */
export async function listRunSummaries(context: OperationContext, limit: number, offset = 0): Promise<RunSummary[]> {
  const runs = listLatestRuns(context.base, limit, offset);
  if (runs.length === 0) return [];
  const tree = await getTreeState(context);
  return runs.map((run) => toRunSummary(context.base, run, tree));
}

export async function getRunSummary(context: OperationContext, id: string): Promise<RunSummary> {
  return toRunSummary(context.base, requireRun(context.base, id), await getTreeState(context));
}
