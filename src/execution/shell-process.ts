import { type ChildProcess, execFile, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { findShell } from './environment.ts';
import { getWindowsProgramPath, ignoreProcessErrors, listProcessTree, type SystemProcess } from './process-table.ts';

// File descriptor 3 is a pipe to ctxos. It carries the exit status, and the watchdog kills the group when it closes, even
// after `kill -9` of ctxos. `cat` gives stdout and stderr one real pipe, which preserves order and lets /dev/stderr open.
const WRAPPER_SCRIPT = `trap : TERM
{ trap '' TERM; read -r line <&3; kill -s KILL 0; } >/dev/null 4>&- &
{ "$0" -o pipefail -c "$1" 2>&1 3>&-; echo $? >&3; } | { trap '' TERM; exec cat 3>&-; }`;

// Before each simple command, bash writes `$?` and that command to file descriptor 4, renumbered to stay out of the
// command's way. The last argument preserves `$_`.
// The prefix adds no line, so that line numbers in error messages are unchanged.
const STATUS_TRACE_PREFIX = `exec 19>&4 4>&-; set -T; trap '{ printf "%s %s %s\\0%.0s" "$?" "\${BASH_SOURCE:+sourced}" "$BASH_COMMAND" "$_" >&19 || :; } 2>/dev/null' DEBUG; `;
/** Output that is still open this long after the command's exit suggests a background process. */
const OUTPUT_CLOSE_TIMEOUT_MS = 100;

/** The simple commands that were executed, each with the last non-zero `$?` that followed it, or else 0. */
export type StatusTrace = ReadonlyMap<string, number>;

const DEFAULT_GRACE_PERIOD_MS = 700;
const isWindows = process.platform === 'win32';

export interface ShellProcessOptions {
  readonly command: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** The time between SIGTERM and SIGKILL. */
  readonly gracePeriodMs?: number;
  /** Connects stdin to an open pipe instead of /dev/null, because many file watchers exit at end of input. */
  readonly keepStdinOpen?: boolean;
  /** Records `statusTrace`, if the shell supports it. */
  readonly traceStatuses?: boolean;
  onOutput(chunk: Buffer): void;
}

function spawnShell({ command, cwd, env, keepStdinOpen, traceStatuses }: ShellProcessOptions): ChildProcess {
  const stdinMode = keepStdinOpen ? 'pipe' : 'ignore';
  const shell = findShell();
  if (!isWindows) {
    const isTraced = traceStatuses && shell?.endsWith('/bash');
    const stdio = [stdinMode, 'pipe', 'ignore', 'pipe', isTraced ? 'pipe' : 'ignore'] as const;
    return spawn('/bin/sh', ['-c', WRAPPER_SCRIPT, shell ?? 'sh', (isTraced ? STATUS_TRACE_PREFIX : '') + command], {
      cwd,
      env,
      detached: true,
      stdio: [...stdio],
    });
  }
  const [program, ...args] = shell ? [shell, '-o', 'pipefail', '-c', command] : [command];
  return spawn(program, args, { cwd, env, shell: !shell, windowsHide: true, stdio: [stdinMode, 'pipe', 'pipe'] });
}

/** Returns a trace that is updated as the output of `STATUS_TRACE_PREFIX` arrives on `stream`. */
function collectStatusTrace(stream: Readable): StatusTrace {
  const trace = new Map<string, number>();
  let [partialRecord, previousCommand] = ['', ''];
  stream.setEncoding('utf8').on('error', () => {});
  stream.on('data', (text: string) => {
    const records = (partialRecord + text).split('\0');
    partialRecord = records.pop() ?? '';
    for (const record of records) {
      const [, statusText, origin, command = ''] = /^(\d+) (\w*) (.*)/s.exec(record) ?? [];
      const status = Number(statusText);
      if (origin === 'sourced') continue;
      if (status > 0) trace.set(previousCommand, status);
      trace.getOrInsert(command, 0);
      previousCommand = command;
    }
  });
  return trace;
}

/** A non-interactive shell command and its descendant processes. */
export class ShellProcess {
  /** The exit status, or null if `stop` came first. Resolves after the output is read and the processes are killed. */
  readonly exitCode: Promise<number | null>;
  /** Undefined if statuses were not traced. */
  readonly statusTrace: StatusTrace | undefined;
  /** True if a process of the command was still attached to its output after it exited. */
  hasLeftProcesses = false;
  private readonly process: ChildProcess;
  private readonly stopController = new AbortController();
  private lastOutputAt = 0;
  private readonly options: ShellProcessOptions;

  constructor(options: ShellProcessOptions) {
    this.options = options;
    this.process = spawnShell(options);
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.on('data', (chunk) => {
        options.onOutput(chunk);
        this.lastOutputAt = Date.now();
      });
    }
    const traceStream = this.process.stdio?.[4];
    this.statusTrace = traceStream ? collectStatusTrace(traceStream as Readable) : undefined;
    const exitStatus = new Promise<number | null>((resolve, reject) => {
      this.process.on('error', reject);
      this.stopController.signal.addEventListener('abort', () => resolve(null));
      const statusPipe = this.process.stdio?.[3];
      statusPipe?.on('data', (text) => resolve(Number(String(text)))).on('error', () => {});
      // On Unix the status comes from `statusPipe`. If none arrives, the command killed its own group: report 143 (SIGTERM).
      this.process.on('exit', (code) => (statusPipe ? setTimeout(resolve, 200, 143) : resolve(code ?? 1)));
    });
    this.exitCode = exitStatus.then((code) => this.terminateProcessTree(code === null).then(() => code));
  }

  /** On Unix, also the process group id. */
  get pid(): number | undefined {
    return this.process.pid;
  }

  stop(): void {
    this.stopController.abort();
  }

  private async detectLeftProcesses(wrapperPid: number): Promise<boolean> {
    const { stdout } = this.process;
    for (const deadline = Date.now() + OUTPUT_CLOSE_TIMEOUT_MS; stdout?.readable && Date.now() < deadline;)
      await sleep(1);
    const group = stdout?.readable ? listProcessTree(wrapperPid) : [];
    // The wrapper's own processes are its children. Those that the command left have lost their parent.
    return (
      group.some(({ pid }) => pid === wrapperPid) &&
      group.some(({ pid, parentPid }) => pid !== wrapperPid && parentPid !== wrapperPid)
    );
  }

  private async terminateProcessTree(isStopped: boolean): Promise<void> {
    const { pid, stdout, stdio } = this.process;
    if (pid === undefined) return;
    if (!isStopped && !isWindows) this.hasLeftProcesses = await this.detectLeftProcesses(pid);
    let processTree: SystemProcess[] = [];
    const sendSignal = (signalName: NodeJS.Signals) => {
      // After a normal exit only the group is signalled, so that a build daemon in its own session survives.
      if (isStopped) processTree = listProcessTree(pid, processTree);
      for (const descendant of processTree)
        if (descendant.group !== pid) ignoreProcessErrors(() => process.kill(descendant.pid, signalName));
      ignoreProcessErrors(() => process.kill(-pid, signalName));
    };
    if (!isWindows) sendSignal('SIGTERM');
    else if (isStopped) {
      const taskkill = getWindowsProgramPath('taskkill.exe');
      await new Promise((resolve) => execFile(taskkill, ['/pid', `${pid}`, '/t', '/f'], resolve));
    }
    const gracePeriod = this.options.gracePeriodMs ?? DEFAULT_GRACE_PERIOD_MS;
    const terminationStartedAt = Date.now();
    // Reading continues while output arrives, for at most twice the grace period, since a daemon can write forever.
    const isWithinGracePeriod = () =>
      Date.now() <
      Math.min(
        Math.max(terminationStartedAt + gracePeriod, this.lastOutputAt + 200),
        terminationStartedAt + gracePeriod * 2,
      );
    const traceStream = stdio[4] as Readable | null | undefined;
    while ((stdout?.readable || traceStream?.readable) && isWithinGracePeriod()) await sleep(2);
    // The watchdog ignores SIGTERM, so one process always remains.
    while (isStopped && !isWindows && isWithinGracePeriod() && listProcessTree(pid, processTree).length > 1)
      await sleep(50);
    if (!isWindows) sendSignal('SIGKILL');
    for (const stream of stdio) stream?.destroy();
  }
}
