// The supervisor of one hosted command. It outlives its parent process, and only it sends signals to the command.
import { appendFileSync, existsSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { renameWithRetry, withLock } from '../../platform/index.ts';
import { OutputSanitizer } from '../output-sanitizer.ts';
import { ShellProcess } from '../shell-process.ts';
import { getProcessFilePaths, type SupervisorRequest, saveProcessRecord } from './process-record.ts';

const LOG_ROTATION_BYTES = 2 * 2 ** 20;
const POLL_INTERVAL_MS = 100;
const GRACE_PERIOD_MS = 5000;

/** Creates a function that appends to `files.log`, and rotates it to `files.olderLog` at `LOG_ROTATION_BYTES`. */
function createRotatingLogger(files: { log: string; olderLog: string }): (text: string) => void {
  let loggedBytes = 0;
  return (text) => {
    try {
      if (loggedBytes > LOG_ROTATION_BYTES) {
        loggedBytes = 0;
        renameWithRetry(files.log, files.olderLog);
      }
      appendFileSync(files.log, text, { mode: 0o600 });
      loggedBytes += Buffer.byteLength(text);
    } catch {
      // A write error, such as a full disk, drops log lines but must not stop the hosted process.
    }
  };
}

async function superviseProcess({ directory, record, command, cwd, secrets }: SupervisorRequest): Promise<void> {
  const files = getProcessFilePaths(directory, record.name);
  const appendLog = createRotatingLogger(files);
  const sanitizer = new OutputSanitizer(secrets, appendLog);
  const onOutput = (chunk: Buffer) => sanitizer.write(chunk);
  const child = new ShellProcess({
    command,
    cwd,
    env: process.env,
    keepStdinOpen: true,
    gracePeriodMs: GRACE_PERIOD_MS,
    onOutput,
  });
  const runningRecord = { ...record, group: child.pid };
  saveProcessRecord(directory, runningRecord);
  process.stdout.on('error', () => {}).write('started');
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => child.stop());
  const pollTimer = setInterval(() => {
    sanitizer.flush();
    // Also stops if the record was deleted, since the process could then be neither listed nor stopped.
    if (existsSync(files.stop) || !existsSync(files.record)) child.stop();
  }, POLL_INTERVAL_MS);
  const exitCode = await child.exitCode.catch((error) => {
    appendLog(`The command could not start: ${error}\n`);
    return 126;
  });
  clearInterval(pollTimer);
  sanitizer.end();
  if (existsSync(files.record))
    saveProcessRecord(directory, { ...runningRecord, end: { at: Date.now(), exit: exitCode } });
}

json(process.stdin).then((input) => {
  const request = input as SupervisorRequest;
  return withLock(getProcessFilePaths(request.directory, request.record.name).lock, () => superviseProcess(request));
});
