import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface SystemProcess {
  readonly pid: number;
  readonly parentPid: number;
  readonly group: number;
  /** In a platform-specific format. With `pid`, it identifies a process even after the PID is reused. */
  readonly startTime: string;
}

/** Returns undefined if `action` throws, as it does when its process has already exited. */
export function ignoreProcessErrors<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function readLinuxProcess(pid: string): SystemProcess[] {
  const stat = ignoreProcessErrors(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  // The command name in parentheses can itself contain spaces and parentheses.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z') return [];
  return [{ pid: Number(pid), parentPid: Number(fields[1]), group: Number(fields[2]), startTime: fields[19] ?? '' }];
}

export const getWindowsProgramPath = (...segments: string[]) =>
  join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', ...segments);

const WINDOWS_PROCESS_QUERY =
  "Get-CimInstance Win32_Process | ForEach-Object { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks -join ' ' }";

/** Windows has no process groups, so each process is given its own. */
function readWindowsProcessTable(): SystemProcess[] {
  const output = spawnSync(
    getWindowsProgramPath('WindowsPowerShell', 'v1.0', 'powershell.exe'),
    ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_PROCESS_QUERY],
    { encoding: 'utf8', windowsHide: true },
  ).stdout;
  const rows = [...(output ?? '').matchAll(/^(\d+) (\d+) (\d+)/gm)];
  const startTimes = new Map(rows.map(([, pid, , startTime]) => [pid, Number(startTime)]));
  return rows.map(([, pid, parentPid, startTime = '']) => ({
    pid: Number(pid),
    // An orphan keeps its parent's PID, which a later process may have reused.
    parentPid: (startTimes.get(parentPid) ?? 0) > Number(startTime) ? 0 : Number(parentPid),
    group: Number(pid),
    startTime,
  }));
}

/** Lists the system's processes, except zombies. */
export function readProcessTable(): SystemProcess[] {
  if (process.platform === 'win32') return readWindowsProcessTable();
  if (process.platform === 'linux') {
    // `listDirectory` also reads each entry's type, which can fail for a process that exits during the listing.
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? readLinuxProcess(name) : []));
  }
  const psOutput = execFileSync('/bin/ps', ['-axo', 'pid=,ppid=,pgid=,stat=,lstart='], { encoding: 'utf8' });
  return Array.from(
    psOutput.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]+ +(.+)$/gm),
    ([, pid, parentPid, group, startTime]) => ({
      pid: Number(pid),
      parentPid: Number(parentPid),
      group: Number(group),
      startTime: startTime ?? '',
    }),
  );
}

/** Lists the members of `group`, the surviving `knownProcesses`, and all their descendants, in any process group. */
export function listProcessTree(group: number, knownProcesses: readonly SystemProcess[] = []): SystemProcess[] {
  const table = readProcessTable();
  const isKnown = ({ pid, startTime }: SystemProcess) =>
    knownProcesses.some((knownProcess) => knownProcess.pid === pid && knownProcess.startTime === startTime);
  const processTree = new Set(table.filter((entry) => entry.group === group || isKnown(entry)));
  for (const { pid } of processTree) {
    for (const entry of table) if (entry.parentPid === pid || entry.group === pid) processTree.add(entry);
  }
  return [...processTree];
}
