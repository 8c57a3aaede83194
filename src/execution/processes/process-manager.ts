import { spawn } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CtxosError, getDistPath, isLocked, listDirectory, type ResolvedPath, withLock } from '../../platform/index.ts';
import { readText } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import { buildCommandEnvironment } from '../environment.ts';
import { listProcessTree } from '../process-table.ts';
import { collectKnownSecrets, maskSecrets } from '../secrets.ts';
import { listPortListeners } from './ports.ts';
import {
  getProcessFilePaths,
  type ProcessRecord,
  readProcessRecord,
  type SupervisorRequest,
} from './process-record.ts';
import { saveProcessEnvironment } from './saved-environment.ts';

const MAX_RUNNING_PROCESSES = 20;
const MAX_ENDED_PROCESSES = 10;
const STOP_TIMEOUT_MS = 20_000;

export interface HostedProcess extends ProcessRecord {
  /** `lost`: the supervisor was killed or the machine shut down, which also terminated the process. */
  readonly state: 'running' | 'stopped' | 'exited' | 'lost';
  readonly pid: number | undefined;
  readonly ports: number[];
}

export const getProcessDirectory = (base: Base) => join(base.stateDir, 'processes');
export const getHostedProcessPaths = (base: Base, name: string) => getProcessFilePaths(getProcessDirectory(base), name);

export function getHostedProcess(base: Base, name: string): HostedProcess | undefined {
  // The lock is checked before the record is read, so a process that exits in between is not reported as `lost`.
  const isSupervised = isLocked(getHostedProcessPaths(base, name).lock);
  const record = readProcessRecord(getProcessDirectory(base), name);
  if (!record) return undefined;
  const { end, group } = record;
  if (end || !isSupervised) {
    return { ...record, state: !end ? 'lost' : end.exit === null ? 'stopped' : 'exited', pid: undefined, ports: [] };
  }
  const processTree = group ? listProcessTree(group) : [];
  const listeners = listPortListeners(processTree.map(({ pid }) => pid));
  // The group leader and its direct children belong to the wrapper script, not to the command.
  const commandProcess = processTree.find(({ pid, parentPid }) => pid !== group && parentPid !== group);
  const ports = [...new Set(listeners.map(({ port }) => port))].sort((a, b) => a - b);
  return { ...record, state: 'running', pid: listeners[0]?.pid ?? commandProcess?.pid ?? group, ports };
}

/** Lists the hosted processes, most recently started first. */
export function listProcesses(base: Base): HostedProcess[] {
  const names = listDirectory(getProcessDirectory(base)).flatMap(
    ({ name }) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? [],
  );
  return names.flatMap((name) => getHostedProcess(base, name) ?? []).sort((a, b) => b.startedAt - a.startedAt);
}

/** Returns the process `name`. If `name` is undefined, returns the only running process, or else the only process. */
export function requireHostedProcess(base: Base, name: string | undefined): HostedProcess {
  const processes = listProcesses(base);
  const candidates = processes.filter((entry) => (name ? entry.name === name : entry.state === 'running'));
  const [match, secondMatch] = name || candidates.length > 0 ? candidates : processes;
  if (match && !secondMatch) return match;
  if (processes.length === 0) throw new CtxosError('not_found', 'No process was started here. Use process.start.');
  const hint = `Pass name: one of ${processes.map((entry) => entry.name).join(', ')}.`;
  throw name ? new CtxosError('not_found', `There is no process ${name}. ${hint}`) : new CtxosError('bad_input', hint);
}

export function readProcessLog(base: Base, name: string): string[] {
  const { olderLog, log } = getHostedProcessPaths(base, name);
  return `${readText(olderLog) ?? ''}${readText(log) ?? ''}`.split('\n').slice(0, -1);
}

/** Creates the stop file that the supervisor polls, and waits until the supervisor has exited. */
export async function stopProcess(base: Base, name: string): Promise<void> {
  const { stop, lock } = getHostedProcessPaths(base, name);
  writeFileSync(stop, '');
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; isLocked(lock); await sleep(25)) {
    // A concurrent start has deleted the stop file, so the lock now belongs to the new process.
    if (!existsSync(stop)) return;
    if (Date.now() > deadline)
      throw new CtxosError('busy', `${name} did not stop within ${STOP_TIMEOUT_MS / 1000}s. Check process.list.`);
  }
}

function launchSupervisor(supervisorRequest: SupervisorRequest, env: NodeJS.ProcessEnv): Promise<void> {
  const script = getDistPath('js/supervisor.worker.js');
  const supervisor = spawn(process.execPath, [script], {
    cwd: dirname(process.execPath),
    env,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  supervisor.stdin.on('error', () => {}).end(JSON.stringify(supervisorRequest));
  return new Promise<void>((resolve, reject) => {
    supervisor.stdout.once('data', () => resolve());
    supervisor
      .on('error', reject)
      .on('close', (code) => reject(new Error(`The supervisor exited with status ${code}`)));
  }).finally(() => {
    supervisor.stdout.destroy();
    supervisor.unref();
  });
}

export interface ProcessStartRequest extends Pick<ProcessRecord, 'command' | 'ready' | 'port'> {
  readonly name?: string | undefined;
  /** Default: the environment of this process. */
  readonly env?: NodeJS.ProcessEnv | undefined;
}

/** Derives a default name: `dev` from `npm run dev`, and `server` from `node src/server.js --port 80`. */
function deriveProcessName(command: string): string {
  const words =
    (command.split(/&&|;/).at(-1) ?? '')
      .split(/ --|[|>]/)[0]
      ?.trim()
      .split(/\s+/) ?? [];
  const names = words.flatMap((word) => /^(?:\S*\/)?([a-z][\w-]{0,29})(?:[.:][\w.:]+)?$/i.exec(word)?.[1] ?? []);
  return names.at(-1)?.toLowerCase() ?? 'process';
}

/** Starts a supervised process, unless the same command is already running in `cwd`. Returns the process's name. */
export async function startProcess(base: Base, request: ProcessStartRequest, { path: cwd, absolute }: ResolvedPath) {
  const env = request.env ?? (await buildCommandEnvironment());
  const secrets = collectKnownSecrets(request.command, env, [base.root, absolute]);
  const command = maskSecrets(request.command, secrets);
  return withLock(join(getProcessDirectory(base), 'starting.all.lock'), async () => {
    const hostedProcesses = listProcesses(base);
    const running = hostedProcesses.filter(({ state }) => state === 'running');
    const duplicate = running.find(
      (other) => other.command === command && other.cwd === cwd && (request.name ?? other.name) === other.name,
    );
    if (duplicate) return { name: duplicate.name, isNew: false };
    const isNameInUse = (name: string) => running.some((other) => other.name === name);
    let name = request.name ?? deriveProcessName(command);
    if (request.name && isNameInUse(name)) {
      throw new CtxosError('name_taken', `${name} is running another command. Stop it first, or choose another name.`);
    }
    for (let suffix = 2; isNameInUse(name); suffix++) name = `${deriveProcessName(command)}-${suffix}`;
    if (running.length >= MAX_RUNNING_PROCESSES)
      throw new CtxosError('too_many', `${MAX_RUNNING_PROCESSES} processes are running here. Stop one first.`);

    const endedNames = hostedProcesses
      .filter(({ state }) => state !== 'running')
      .map((endedProcess) => endedProcess.name);
    for (const staleName of [name, ...endedNames.slice(MAX_ENDED_PROCESSES)]) {
      for (const file of Object.values(getHostedProcessPaths(base, staleName))) rmSync(file, { force: true });
    }
    const { ready, port } = request;
    const record = { name, command, isMasked: command !== request.command, cwd, ready, port, startedAt: Date.now() };
    saveProcessEnvironment(getHostedProcessPaths(base, name).environment, env);
    await launchSupervisor(
      { directory: getProcessDirectory(base), record, command: request.command, cwd: absolute, secrets },
      env,
    );
    return { name, isNew: true };
  });
}
