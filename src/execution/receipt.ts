// The receipt format. It has no imports, so that an external verifier can reuse it.

/** Version 2 adds optional fields. A receipt without them has version 1, which every release can check. */
export const RECEIPT_VERSION = 2;

/** `timeout` counts as a failure. `cancelled` counts as neither a pass nor a failure. */
export type Verdict = 'pass' | 'fail' | 'timeout' | 'cancelled';

/**
 * Why the exit status of a check says nothing about the tree. `failed`: it is 0, but part of the command failed.
 * `masked`: the shell discarded a check's status. `other_tree`: the check ran on other files.
 */
export const NO_PROOF_REASONS = ['failed', 'masked', 'background', 'no_tests', 'not_started', 'other_tree'] as const;
export type NoProofReason = (typeof NO_PROOF_REASONS)[number];

/** How a run compares with a run of the same command without the task's source edits. */
export interface BaselineRecord extends Pick<ReceiptPayload, 'tree' | 'verdict' | 'exit'> {
  /** The failures of the receipt's own run that also occur without the task's edits, and those that do not. */
  readonly preExisting: number;
  readonly introduced: number;
  /** The tests that the task added, and how many of them failed without its source edits. */
  readonly newTests: number;
  readonly newTestsFailed: number;
  /**
   * `proof`: the run has only pre-existing failures, and counts as a pass. `excused`: likewise, but they may have stopped
   * it early, so it neither proves nor blocks. `unchanged`: the verdict applies.
   */
  readonly outcome: 'proof' | 'excused' | 'unchanged';
}

export interface ReceiptPayload {
  readonly version: number;
  readonly id: string;
  /** With its secrets masked. */
  readonly command: string;
  /** Relative to the base; empty for the base itself. */
  readonly cwd: string;
  readonly verdict: Verdict;
  readonly exit: number | null;
  /** SHA-256 of the sanitized log. */
  readonly log: string;
  /** The hash of the working tree when the run started; empty outside a project. */
  readonly tree: string;
  /** False if source files changed during the run. Such a pass is not valid for any tree. */
  readonly steady: boolean;
  readonly startedAt: string;
  readonly durationMs: number;
  readonly noProof?: NoProofReason | undefined;
  readonly baseline?: BaselineRecord | undefined;
}

export interface Receipt extends ReceiptPayload {
  /** The Ed25519 signature of `serializeReceiptPayload`. It and `publicKey` are base64url-encoded. */
  readonly signature: string;
  readonly publicKey: string;
}

const BASELINE_KEYS = [
  'tree',
  'verdict',
  'exit',
  'preExisting',
  'introduced',
  'newTests',
  'newTestsFailed',
  'outcome',
] as const;

export function serializeReceiptPayload(payload: ReceiptPayload): string {
  const { version, id, command, cwd, verdict, exit, log, tree, steady, startedAt, durationMs } = payload;
  const fields = [version, id, command, cwd, verdict, exit, log, tree, steady, startedAt, durationMs];
  const { noProof, baseline } = payload;
  const baselineFields = baseline && BASELINE_KEYS.map((key) => baseline[key]);
  const optionalFields = noProof || baseline ? [noProof ?? null, baselineFields ?? null] : [];
  return `ctxos receipt\n${JSON.stringify([...fields, ...optionalFields])}`;
}

/** Returns whether the command passed, or had only failures that were there before the task. */
export const countsAsPass = ({ verdict, noProof, baseline }: ReceiptPayload): boolean =>
  baseline?.outcome === 'proof' || (verdict === 'pass' && !noProof);

/** Returns whether `receipt` records a pass for `tree`. It does not check the signature. */
export function isPassForTree(receipt: ReceiptPayload, tree: string): boolean {
  return countsAsPass(receipt) && receipt.steady && receipt.tree === tree && tree !== '';
}

/** Returns whether `receipt` shows that its command failed on its tree, even if the exit status is 0. */
export function isFailure({ verdict, noProof, baseline }: ReceiptPayload): boolean {
  if (baseline && baseline.outcome !== 'unchanged') return false;
  return noProof ? noProof === 'failed' : verdict === 'fail' || verdict === 'timeout';
}
