import {
  type BaselineRecord,
  countsAsPass,
  explainNoProof,
  formatCheckName,
  formatVerdictLine,
  type ReceiptCheck,
  type RunSummary,
} from '../execution/index.ts';

const formatBaselineRecord = ({ verdict, preExisting, introduced, newTests, newTestsFailed }: BaselineRecord) =>
  `Baseline: ${verdict.toUpperCase()}. Failures: ${preExisting} from before, ${introduced} new.` +
  (newTests > 0 ? ` New tests that fail without the fix: ${newTestsFailed} of ${newTests}.` : '');

export function formatReceiptCheck(check: ReceiptCheck): string {
  const { receipt } = check;
  if (check.signature !== 'valid') {
    return check.signature === 'other_key'
      ? `INVALID: another key signed it, ${receipt.publicKey}. If you trust that key, pass it as key.`
      : 'INVALID: it was altered after it was signed.';
  }
  const filesStatus = check.current ? 'as they are now' : `changed ${receipt.steady ? 'since' : 'during the run'}`;
  return [
    `${check.valid ? 'VALID' : 'INVALID'}: ${formatVerdictLine(receipt)} ${formatCheckName(receipt)}`,
    `Log ${check.log}. Files ${filesStatus}.`,
    ...(receipt.baseline ? [formatBaselineRecord(receipt.baseline)] : []),
    ...(receipt.noProof && !countsAsPass(receipt) ? [`Proves nothing: ${explainNoProof(receipt.noProof)}.`] : []),
  ].join('\n');
}

function formatRunSummary(run: RunSummary): string {
  const verdict = run.receipt ? formatVerdictLine(run.receipt) : `${run.verdict.toUpperCase()} ${run.id}`;
  const proofNote = run.verdict === 'pass' && run.receipt?.noProof ? ', no proof' : '';
  return `${verdict} ${formatCheckName(run)}${proofNote}${run.current === false ? ', outdated' : ''}${run.shipped ? ', shipped' : ''}`;
}

export const formatRunList = (runs: readonly RunSummary[]): string =>
  runs.map(formatRunSummary).join('\n') || 'No command has run here.';
