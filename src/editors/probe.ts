import { homedir } from 'node:os';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { getErrorCode, getErrorMessage } from '../platform/index.ts';
import { redactSecrets, truncateText } from '../text/index.ts';
import type { ServerEntry } from './editor.ts';

export type ProbeResult = { readonly version: string; readonly tools: number } | { readonly problem: string };

const PROBE_TIMEOUT_MS = 20_000;
// The PATH of a program that is launched from the Dock or a desktop menu.
const DESKTOP_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/** Starts the server with a minimal environment, as an editor would, and requests its tool list. */
export async function probeServer({ command, args, env }: ServerEntry, isDesktop: boolean): Promise<ProbeResult> {
  if (!command) return { problem: 'The MCP entry has no command.' };
  const usesDesktopPath = isDesktop && process.platform !== 'win32';
  const transport = new StdioClientTransport({
    command,
    args: [...args],
    env: { ...(usesDesktopPath ? { PATH: DESKTOP_PATH } : {}), ...env },
    // In the current directory, `npx` could run a repository's own packages.
    cwd: homedir(),
    stderr: 'pipe',
  });
  let stderrText = '';
  transport.stderr?.on('data', (chunk) => {
    stderrText = (stderrText + chunk).slice(0, 8192);
  });
  const client = new Client({ name: 'ctxos-doctor', version: '1' });
  try {
    await client.connect(transport, { timeout: PROBE_TIMEOUT_MS });
    const { name = '', version = '' } = client.getServerVersion() ?? {};
    if (name !== 'ctxos')
      return { problem: `${command} starts a server other than ctxos (${truncateText(name, 40)}).` };
    return { version, tools: (await client.listTools(undefined, { timeout: PROBE_TIMEOUT_MS })).tools.length };
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') {
      const pathNote = usesDesktopPath && !command.includes('/') ? ' on the PATH of desktop applications' : '';
      return { problem: `${command} was not found${pathNote}.` };
    }
    const lines = redactSecrets(stderrText).text.trim().split('\n');
    const cause = lines.find((line) => /error/i.test(line)) || lines.at(-1) || getErrorMessage(error);
    return { problem: `${command} did not respond: ${truncateText(cause.trim().replace(/\.$/, ''), 300)}.` };
  } finally {
    await client.close();
  }
}
