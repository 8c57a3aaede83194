import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { getWindowsProgramPath, ignoreProcessErrors } from '../process-table.ts';

export interface PortListener {
  readonly pid: number;
  readonly port: number;
}

const TCP_LISTEN_STATE = '0A';

function listLinuxListeners(pids: readonly number[]): PortListener[] {
  const portsBySocket = new Map<string, number>();
  for (const table of ['tcp', 'tcp6']) {
    for (const row of ignoreProcessErrors(() => readFileSync(`/proc/net/${table}`, 'latin1'))?.split('\n') ?? []) {
      const [, localAddress = '', , state, , , , , , inode] = row.trim().split(/ +/);
      if (state === TCP_LISTEN_STATE)
        portsBySocket.set(`socket:[${inode}]`, Number.parseInt(localAddress.slice(-4), 16));
    }
  }
  return pids.flatMap((pid) =>
    (ignoreProcessErrors(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((descriptor) => {
      const port = portsBySocket.get(ignoreProcessErrors(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) ?? '');
      return port ? [{ pid, port }] : [];
    }),
  );
}

function listWindowsListeners(pids: readonly number[]): PortListener[] {
  const { stdout } = spawnSync(getWindowsProgramPath('netstat.exe'), ['-ano'], { encoding: 'utf8', windowsHide: true });
  // The state column is localized, so a listener is recognized by its remote port, 0.
  return Array.from((stdout ?? '').matchAll(/^ *TCP +\S+:(\d+) +\S+:0 .* (\d+) *$/gm), ([, port, pid]) => ({
    pid: Number(pid),
    port: Number(port),
  })).filter(({ pid }) => pids.includes(pid));
}

/** Lists the TCP ports that `pids` listen on, from /proc, netstat or lsof. It opens no connection. */
export function listPortListeners(pids: readonly number[]): PortListener[] {
  if (pids.length === 0) return [];
  if (process.platform === 'linux') return listLinuxListeners(pids);
  if (process.platform === 'win32') return listWindowsListeners(pids);
  const args = ['-nP', '-a', '-iTCP', '-sTCP:LISTEN', '-p', pids.join(), '-Fpn'];
  const lsofOutput = spawnSync('/usr/sbin/lsof', args, { encoding: 'utf8' }).stdout ?? '';
  return lsofOutput.split(/^p/m).flatMap((entry) =>
    Array.from(entry.matchAll(/^n.*:(\d+)$/gm), ([, port]) => ({
      pid: Number.parseInt(entry, 10),
      port: Number(port),
    })),
  );
}
