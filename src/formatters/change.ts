import type {
  ChangeList,
  ChangePlan,
  FileChange,
  NewSyntaxError,
  RecordedChange,
  SignatureChange,
  UndoResult,
} from '../code/index.ts';
import type { ChangeResult, VerdictEffects } from '../session/index.ts';
import { countBudgetTokens, formatList, TokenBudget, truncateText } from '../text/index.ts';
import { formatEditReports } from './code/edit-reports.ts';
import { formatFileDiff, formatFileSummaries } from './code/file-changes.ts';
import { formatRefactorReports } from './code/refactor-reports.ts';
import { createListSection, fitSections } from './code/sections.ts';
import { formatShipResult } from './ship.ts';
import { formatRunResult, toRunJson } from './verify.ts';

const PREVIEW_TOKENS = 1800;
const MAX_LISTED_CALLERS = 20;

const formatReferenceLocations = (locations: readonly { path: string; line: number }[]) =>
  formatList([...new Set(locations.map(({ path, line }) => `${path}:${line}`))], MAX_LISTED_CALLERS);

function formatSyntaxError({ path, line, column, detail }: NewSyntaxError): string {
  const prefix = `SYNTAX ERROR ${path}:${line}:${column}`;
  return detail ? `${prefix} ${detail.message}\n  ${truncateText(detail.lineText.trim(), 160)}`.trimEnd() : prefix;
}

function formatSignatureChange({ qualifiedName, callers }: SignatureChange): string {
  const resolvedCallers = callers.filter(({ resolved }) => resolved);
  const nameOnlyCallers = callers.filter(({ resolved }) => !resolved);
  const parts = [
    resolvedCallers.length > 0 && formatReferenceLocations(resolvedCallers),
    nameOnlyCallers.length > 0 && `by name only ${formatReferenceLocations(nameOnlyCallers)}`,
  ];
  return `${qualifiedName} has a new signature. Callers: ${parts.filter(Boolean).join('; ')}`;
}

async function formatBudgetedDiff(
  heading: readonly string[],
  changes: readonly FileChange[],
  maxTokens: number,
  truncationHint: string,
): Promise<string> {
  const budget = new TokenBudget(maxTokens);
  const sections = changes.map((change) => createListSection(formatFileDiff(change), undefined, truncationHint));
  return [...budget.takeLines(heading), ...(await fitSections(sections, budget))].join('\n');
}

export function formatChangePreview({
  changes,
  syntaxErrors,
  refactorReports,
  maxReportTokens,
}: ChangePlan): Promise<string> {
  const reportLines = formatRefactorReports(refactorReports, maxReportTokens);
  const heading = [
    `DRY RUN, nothing written${changes.length === 0 ? ': no changes' : ''}`,
    ...syntaxErrors.map(formatSyntaxError),
    ...reportLines,
  ];
  const reportTokens = reportLines.reduce((sum, line) => sum + countBudgetTokens(line), 0);
  const diffTokens = Math.max(PREVIEW_TOKENS / 3, PREVIEW_TOKENS - reportTokens);
  return formatBudgetedDiff(heading, changes, reportTokens + diffTokens, 'preview fewer edits');
}

const formatNoChanges = ({ editCount }: ChangePlan) =>
  editCount === 0 ? 'No edits.' : 'No changes: the edits match the current file contents.';

export function formatChangeResult(result: ChangeResult): string {
  const { id, changes, run, runError } = result;
  const lines = [
    id ? `Applied ${id}: ${formatFileSummaries(changes)}` : formatNoChanges(result),
    ...formatEditReports(result.editReports),
    ...result.syntaxErrors.map(formatSyntaxError),
    ...formatRefactorReports(result.refactorReports, result.maxReportTokens),
    ...result.signatureChanges.map(formatSignatureChange),
    ...result.warnings,
  ];
  if (run) lines.push(formatRunResult(run));
  if (runError !== undefined) lines.push(`FAIL: ${runError}`);
  return lines.join('\n');
}

export function toChangeJson({ id, changes, syntaxErrors, run }: ChangeResult) {
  return {
    id,
    files: changes.map(({ path }) => path),
    syntaxErrors: syntaxErrors.map(formatSyntaxError),
    verify: run && toRunJson(run),
  };
}

export function formatVerdictEffects({ pendingOutcome, shipment }: VerdictEffects): string {
  if (pendingOutcome?.state === 'revert-failed')
    return `${pendingOutcome.id} was NOT reverted: ${pendingOutcome.reason}`;
  if (pendingOutcome?.state === 'reverted') {
    const { id, warnings, rewrite } = pendingOutcome;
    const rewriteNote = rewrite ? `, and the command's rewrite of ${formatList(rewrite.paths, 3)} (${rewrite.id})` : '';
    return [`Reverted ${id}${rewriteNote}. To build on it, start edits with {reapply:"${id}"}.`, ...warnings].join(
      '\n',
    );
  }
  return shipment ? formatShipResult(shipment) : '';
}

export function formatChangeList({ entries, omittedCount }: ChangeList): string {
  const lines = entries.map(
    ({ id, state, time, files }) => `${id} ${state} ${time.slice(0, 16)}Z ${formatList(files, 4)}`,
  );
  if (omittedCount > 0) lines.push(`… ${omittedCount} older: raise limit`);
  return lines.join('\n') || 'No changes yet.';
}

export function formatRecordedChange({ id, state, changes }: RecordedChange, maxTokens: number): Promise<string> {
  return formatBudgetedDiff([`${id} ${state}`], changes, maxTokens, 'pass path, or raise budget');
}

export function toRecordedChangeJson({ id, state, changes }: RecordedChange) {
  return {
    id,
    state,
    files: changes.map((change) => ({ path: change.path, diff: formatFileDiff(change).join('\n') })),
  };
}

export function formatUndoResult({ id, changes, warnings }: UndoResult): string {
  if (changes.length === 0)
    return `Nothing to undo: the edits of ${id} are not in the files. The undo can be repeated, as after \`git stash pop\`.`;
  return [`Undid ${id}: ${formatFileSummaries(changes)}`, ...warnings].join('\n');
}
