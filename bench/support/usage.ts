// Measures the CPU time and memory of a process, its descendants and the shared servers of its home. It reads /proc, so
// it requires Linux.
import { globSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const SAMPLE_INTERVAL_MS = 20;
const TICK_MS = 10;

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function readProcessStat(pid: number | 'self') {
  const text = readProc(`${pid}/stat`);
  if (!text) return undefined;
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const sumTicksToMs = (fieldIndex: number) => (Number(fields[fieldIndex]) + Number(fields[fieldIndex + 1])) * TICK_MS;
  return {
    isZombie: fields[0] === 'Z',
    parent: Number(fields[1]),
    ownMs: sumTicksToMs(11),
    reapedMs: sumTicksToMs(13),
  };
}

/** Returns the CPU time, in ms, of this process's reaped children. */
export const readReapedChildrenCpuMs = () => readProcessStat('self')?.reapedMs ?? 0;

const parseMegabytes = (status: string, field: string) => Number(status.match(`${field}:\\s*(\\d+)`)?.[1] ?? 0) / 1024;

/** Lists the process ids of the running shared servers of the ctxos home `home`. */
export function listSharedServerPids(home: string | undefined): number[] {
  if (!home) return [];
  return globSync('servers/*/server.json', { cwd: home }).flatMap((path) => {
    try {
      const { pid } = JSON.parse(readFileSync(join(home, path), 'utf8'));
      // A killed server leaves its record, and its process id may have been reused.
      return readProc(`${pid}/cmdline`).includes(join(home, path, '..')) ? [pid] : [];
    } catch {
      return [];
    }
  });
}

/** Ends the processes `pids`, and waits until they have exited. */
export async function stopProcesses(pids: readonly number[]): Promise<void> {
  const isRunning = (pid: number) => readProcessStat(pid)?.isZombie === false;
  for (const pid of pids.filter(isRunning)) process.kill(pid);
  while (pids.some(isRunning)) await sleep(SAMPLE_INTERVAL_MS);
}

/** Returns the summed RSS and PSS of `pids`. PSS divides each shared page among the processes that map it. */
export function measureMemoryMb(pids: readonly number[]): { rssMb: number; pssMb: number } {
  const rollups = pids.map((pid) => readProc(`${pid}/smaps_rollup`));
  const sumField = (field: string) => rollups.reduce((sum, rollup) => sum + parseMegabytes(rollup, field), 0);
  return { rssMb: sumField('Rss'), pssMb: sumField('Pss') };
}

/** Returns the CPU time, in ms, that each shared server of `home` has used so far, by process id. */
export function readSharedServerCpuMs(home: string | undefined): Map<number, number> {
  const readCpuMs = (stat: ReturnType<typeof readProcessStat>) => (stat ? stat.ownMs + stat.reapedMs : 0);
  return new Map(listSharedServerPids(home).map((pid) => [pid, readCpuMs(readProcessStat(pid))]));
}

export class ProcessTreeMeter {
  private readonly processes = new Map<number, { parent: number; cpuMs: number; isAlive: boolean }>();
  private unrelatedPids = new Set<number>();
  private readonly timer = setInterval(() => this.sample(), SAMPLE_INTERVAL_MS).unref();
  private orphansCpuMs = 0;
  private peakMb = 0;
  private readonly pid: number;
  private readonly home: string | undefined;
  private readonly earlierCpuMs: ReadonlyMap<number, number>;

  /** `earlierCpuMs` is `readSharedServerCpuMs(home)` from before `pid` started. That time is not counted. */
  constructor(pid: number, home?: string, earlierCpuMs: ReadonlyMap<number, number> = new Map()) {
    this.pid = pid;
    this.home = home;
    this.earlierCpuMs = earlierCpuMs;
    if (process.platform !== 'linux') throw new Error('The benchmarks require Linux, because they read /proc.');
    this.processes.set(pid, { parent: 0, cpuMs: 0, isAlive: true });
  }

  /**
   * `cpuMs` is user plus system time with a resolution of 10 ms, so measure many calls together. Memory is the summed
   * RSS.
   */
  sample(): { cpuMs: number; memoryMb: number; peakMb: number } {
    for (const pid of listSharedServerPids(this.home))
      this.processes.getOrInsert(pid, { parent: 0, cpuMs: 0, isAlive: true });
    this.findDescendants();
    let memoryMb = 0;
    let cpuMs = 0;
    // A parent that exited in the same interval as its child has reaped it, and is deleted below before the child is read.
    const trackedPids = new Set(this.processes.keys());
    for (const [pid, processInfo] of this.processes) {
      const stat = readProcessStat(pid);
      if (!stat) {
        // A reaped child's CPU time is included in its parent's. An orphan's has to be recorded here.
        if (!trackedPids.has(processInfo.parent) && processInfo.parent !== process.pid)
          this.orphansCpuMs += processInfo.cpuMs;
        this.processes.delete(pid);
        continue;
      }
      const ownCpuMs = stat.ownMs + stat.reapedMs - (this.earlierCpuMs.get(pid) ?? 0);
      Object.assign(processInfo, { parent: stat.parent, cpuMs: ownCpuMs, isAlive: !stat.isZombie });
      cpuMs += processInfo.cpuMs;
      const status = readProc(`${pid}/status`);
      memoryMb += parseMegabytes(status, 'VmRSS');
      this.peakMb = Math.max(this.peakMb, this.earlierCpuMs.has(pid) ? 0 : parseMegabytes(status, 'VmHWM'), memoryMb);
    }
    return { cpuMs: cpuMs + this.orphansCpuMs, memoryMb, peakMb: this.peakMb };
  }

  /** True while the process or any descendant is running. */
  get isAlive(): boolean {
    this.sample();
    return [...this.processes.values()].some(({ isAlive }) => isAlive);
  }

  /** Stops the periodic sampling, so `peakMb` covers only later calls of `sample`. */
  pause(): void {
    clearInterval(this.timer);
  }

  /** Stops sampling, and kills the descendants that are still running, except shared servers. */
  stop(): void {
    this.pause();
    this.sample();
    const serverPids = listSharedServerPids(this.home);
    for (const [pid, { isAlive }] of this.processes) {
      try {
        if (isAlive && pid !== this.pid && !serverPids.includes(pid)) process.kill(pid);
      } catch {
        // The process has already exited.
      }
    }
  }

  private findDescendants(): void {
    const unrelatedPids = new Set<number>();
    for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
      if (this.processes.has(pid)) continue;
      const parent = this.unrelatedPids.has(pid) ? undefined : readProcessStat(pid)?.parent;
      if (parent !== undefined && this.processes.has(parent))
        this.processes.set(pid, { parent, cpuMs: 0, isAlive: true });
      else unrelatedPids.add(pid);
    }
    this.unrelatedPids = unrelatedPids;
  }
}
