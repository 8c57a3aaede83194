import './receipts.css';
import type { OperationData } from '../../src/operations/types.ts';
import { QueryResult } from '../components/query-result.tsx';
import { Tag } from '../components/tag.tsx';
import { formatDateTime } from '../format.ts';
import { useQuery } from '../state.ts';
import { LogViewer } from './log-viewer.tsx';

type Run = OperationData<'screen.run'>;
type Receipt = NonNullable<Run['receipt']>;

const NO_PROOF_EXPLANATIONS: Record<NonNullable<Receipt['noProof']>, string> = {
  failed: 'part of the command failed, although its exit status is 0',
  masked: "the shell discarded the check's exit status",
  background: 'the check ran in the background',
  no_tests: 'no test ran',
  not_started: 'the check did not start',
  other_tree: 'the check ran on other files',
};

function describeCheck(check: OperationData<'receipt.check'>): string {
  if (!('log' in check)) return 'The signature is not valid: the receipt was altered, or another key signed it.';
  if (check.log === 'altered') return 'The log was altered after the receipt was signed.';
  if (check.current) return 'Signed, for the files as they are now.';
  return `Signed. The files changed ${check.receipt.steady ? 'after' : 'during'} this run.`;
}

function ReceiptStatus({ receipt: { id, noProof, baseline } }: { receipt: Receipt }) {
  return (
    <QueryResult query={useQuery('receipt.check', { receipt: id })}>
      {(check) => (
        <p class={check.valid ? 'muted' : 'error'}>
          {describeCheck(check)}
          {noProof && ` It proves nothing: ${NO_PROOF_EXPLANATIONS[noProof]}.`}
          {baseline && ` Failures: ${baseline.preExisting} from before the task, ${baseline.introduced} new.`}
        </p>
      )}
    </QueryResult>
  );
}

const hasFailed = ({ verdict, receipt }: Run) =>
  verdict === 'fail' || verdict === 'timeout' || receipt?.noProof === 'failed';

export const RunTags = ({ run: { verdict, receipt, current, shipped } }: { run: Run }) => (
  <>
    <Tag>{verdict}</Tag> {shipped ? <Tag>shipped</Tag> : receipt && !current && <Tag>outdated</Tag>}
  </>
);

/** Shows run `id`: its verdict, then its failures as the agent received them, then its log. */
export const ReceiptDetails = ({ id }: { id: string }) => (
  <QueryResult query={useQuery('screen.run', { id })}>
    {(run) => (
      <div class="receipt">
        <p class="row">
          <RunTags run={run} />
          <code class="grow">{run.cwd ? `${run.command} (in ${run.cwd})` : run.command}</code>
          {run.receipt && (
            <small>
              {run.receipt.exit !== null && `exit ${run.receipt.exit} · `}
              {(run.receipt.durationMs / 1000).toFixed(1)} s · {formatDateTime(run.receipt.startedAt)}
            </small>
          )}
        </p>
        {run.receipt && <ReceiptStatus receipt={run.receipt} />}
        <LogViewer id={id} reply={run.reply} hasFailed={hasFailed(run)} isRunning={run.verdict === 'running'} />
      </div>
    )}
  </QueryResult>
);
