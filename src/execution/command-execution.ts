import { statSync } from 'node:fs';
import { containsPrivateKey, getTreeManifest, isCredentialFile } from '../code/index.ts';
import {
  ignoreErrorsAsync,
  type ResolvedPath,
  readIfExists,
  resolveContainedPath,
  toCtxosError,
} from '../platform/index.ts';
import { decodeText, truncateText } from '../text/index.ts';
import { getMaxReplyTokens, type OperationContext } from '../workspace/index.ts';
import { runCommandProcess } from './command-process.ts';
import type { CommandRequest } from './command-request.ts';
import { buildDiagnosticReport } from './diagnostics/report.ts';
import { buildCommandEnvironment } from './environment.ts';
import { LogWriter } from './log-writer.ts';
import { getLogPath, pruneLogs } from './logs.ts';
import { OutputSanitizer } from './output-sanitizer.ts';
import { isBuildOrTestCheck } from './proof/assessment.ts';
import { type BaselineResult, runBaseline } from './proof/baseline.ts';
import { analyzeCommand } from './proof/command-analysis.ts';
import { countsAsPass, type Receipt } from './receipt.ts';
import { formatReceipt, formatRunDuration } from './receipt-text.ts';
import { evaluateRun } from './run-evaluation.ts';
import { createRun, getRun, issueReceipt, listRunningIds } from './run-store.ts';
import { collectKnownSecrets } from './secrets.ts';
import { watchSourceChanges } from './source-watcher.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;
const DEFAULT_OUTPUT_TOKENS = 4000;
const MAX_SOURCE_BYTES = 4 * 2 ** 20;

interface ExecutionResult {
  readonly receipt: Receipt;
  readonly text: string;
  readonly cause: string | undefined;
  /** False if the command only reads, prints or arranges files. */
  readonly isCheck: boolean;
  /** The size of the output before sanitizing. */
  readonly rawBytes: number;
}

export interface CommandExecution {
  readonly id: string;
  readonly outcome: Promise<ExecutionResult>;
  /** Formats the elapsed time and the latest output line. */
  formatProgress(): string;
  /** Releases the run's lock file, so `isRunning` returns false. */
  release(): void;
}

/** Command output can name any path, so this reads only regular, non-credential files inside `root`. */
function readQuotableSource(root: string, reportedPath: string): string | undefined {
  try {
    const { path, absolute } = resolveContainedPath(root, reportedPath);
    const stats = statSync(absolute);
    const isQuotable = stats.isFile() && stats.size < MAX_SOURCE_BYTES && !isCredentialFile(path);
    const bytes = isQuotable ? readIfExists(absolute) : undefined;
    return bytes && !containsPrivateKey(bytes) ? decodeText(bytes) : undefined;
  } catch {
    return undefined;
  }
}

/** Starts a command. When it exits or `abortSignal` fires, `outcome` resolves with the signed receipt and the report. */
export async function startExecution(
  { command, timeout = DEFAULT_TIMEOUT_SECONDS, budget, baseline: baselineRequest }: CommandRequest,
  workingDirectory: ResolvedPath,
  context: OperationContext,
  abortSignal: AbortSignal,
): Promise<CommandExecution> {
  const { base, longLived } = context;
  const [environment, initialManifest] = await Promise.all([
    buildCommandEnvironment(),
    getTreeManifest(base, { longLived }),
  ]);
  abortSignal.throwIfAborted();
  // Test runners disable watch mode when CI is set.
  const env = { ...environment, CI: environment.CI || 'true' };
  const knownSecrets = collectKnownSecrets(command, env, [base.root, workingDirectory.absolute]);
  let log: LogWriter | undefined;
  const createSanitizer = () => new OutputSanitizer(knownSecrets, (text) => log?.write(text));
  const sanitizer = createSanitizer();
  const check = { command: sanitizer.mask(command.trim()), cwd: workingDirectory.path, tree: initialManifest.hash };
  const { checks } = analyzeCommand(command);
  const isCheck = checks.length > 0;
  const { id, release } = createRun(base, check);
  const createdAtMs = Date.now();
  const readSourceFile = (path: string) => readQuotableSource(base.root, path);
  const project = { root: base.root, cwd: workingDirectory.path, files: initialManifest.files, read: readSourceFile };
  const processOptions = {
    command,
    cwd: workingDirectory.absolute,
    env,
    traceStatuses: checks.some(({ statusFlow }) => statusFlow === 'traced'),
    timeoutMs: timeout * 1000,
    abortSignal,
    isStopRequested: () => getRun(base, id)?.isStopping ?? false,
  };

  /** Each run of the command replaces the log of the previous one. */
  async function runOnce(outputSanitizer: OutputSanitizer) {
    log = new LogWriter(getLogPath(base, id));
    const result = await runCommandProcess(processOptions, outputSanitizer, log);
    return { ...result, checks, output: result.logSummary.excerpt, project };
  }

  /** Returns the baseline, or the reason why there is none. */
  async function tryRunBaseline(): Promise<BaselineResult | string | undefined> {
    if (!baselineRequest) return undefined;
    if (!isCheck) return 'The command is not a check.';
    return runBaseline(context, baselineRequest, () => runOnce(createSanitizer())).catch(
      (error) => toCtxosError(error).message,
    );
  }

  async function runToCompletion(): Promise<ExecutionResult> {
    // The baseline runs first, so that the build artifacts that remain are those of the current files.
    const baseline = await tryRunBaseline();
    const startedAtMs = Date.now();
    const stopWatching = watchSourceChanges(context, initialManifest);
    const run = await runOnce(sanitizer);
    const { verdict, exit, logSummary, rawBytes } = run;
    const timing = { startedAt: new Date(startedAtMs).toISOString(), durationMs: Date.now() - startedAtMs };
    const changedPaths = await stopWatching();
    const { proofFields, tests, subject, notes } = evaluateRun(base, run, baseline);
    const payload = { id, ...check, verdict, exit, log: logSummary.hash, steady: changedPaths.length === 0, ...timing };
    const receipt = issueReceipt(base, { ...payload, ...proofFields }, tests);
    const report = buildDiagnosticReport(run.output, verdict === 'pass' && receipt.noProof !== 'failed', project);
    // The output of a program that is not a test, lint or build command is what the caller asked for.
    const isOutputRequested =
      !isCheck ||
      budget !== undefined ||
      (countsAsPass(receipt) && !tests.runner && !report.summary && !checks.some(isBuildOrTestCheck));
    const outputTokens = isOutputRequested
      ? Math.min(budget ?? DEFAULT_OUTPUT_TOKENS, getMaxReplyTokens(context.caller))
      : undefined;
    await ignoreErrorsAsync(() => pruneLogs(base, listRunningIds(base)));
    // Masked again, because a quoted source line can contain a secret that was removed from the output.
    const text = sanitizer.mask(
      formatReceipt(receipt, report, logSummary, {
        changedPaths: isCheck ? changedPaths : [],
        areChangedPathsNew: !changedPaths.some((path) => initialManifest.files.has(path)),
        subject,
        notes,
        outputTokens,
      }),
    );
    return { receipt, text, cause: verdict === 'timeout' ? 'timed out' : report.cause, isCheck, rawBytes };
  }

  const formatProgress = () => {
    const recentOutput = log?.recentOutput.trimEnd() ?? '';
    const line = truncateText(recentOutput.slice(recentOutput.lastIndexOf('\n') + 1).trim(), 160);
    return `${formatRunDuration(Date.now() - createdAtMs)}${line && `, at: ${line}`}`;
  };
  return { id, outcome: runToCompletion(), formatProgress, release };
}
