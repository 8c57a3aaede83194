import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CLIENT_INFO_META_KEY, type Server, type ServerContext } from '@modelcontextprotocol/server';
import { isRecord } from '../../operations/index.ts';
import { generateId } from '../../platform/index.ts';
import type { CallOptions } from '../../services.ts';
import { findBase, isProject } from '../../workspace/index.ts';

const ROOTS_TIMEOUT_MS = 2000;

async function getClientRoot(server: Server): Promise<string | undefined> {
  if (!server.getClientCapabilities()?.roots) return undefined;
  try {
    const [first] = (await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })).roots;
    return first && fileURLToPath(first.uri);
  } catch {
    // Protocol 2026-07-28 has no such request, and its clients pass root instead.
    return undefined;
  }
}

/** Some editors start the server outside the project and name the project in a variable or as a root. */
async function findProjectDirectory(server: Server, startDirectory: string): Promise<string> {
  if (isProject(findBase(startDirectory))) return startDirectory;
  const directory =
    process.env.CLAUDE_PROJECT_DIR ||
    process.env.WORKSPACE_FOLDER_PATHS?.split(',')[0] ||
    (await getClientRoot(server));
  return directory && existsSync(directory) ? directory : startDirectory;
}

export type CallOptionsProvider = (request: ServerContext) => Promise<CallOptions>;

/** `directory` is the server's start directory or, if `isPinned`, the project given with --root. */
export function createCallOptionsProvider(server: Server, directory: string, isPinned: boolean): CallOptionsProvider {
  const processAgent = generateId('a');
  let cwd = isPinned ? Promise.resolve(directory) : undefined;
  server.setNotificationHandler('notifications/roots/list_changed', () => {
    if (!isPinned) cwd = undefined;
  });
  return async ({ mcpReq }) => {
    cwd ??= findProjectDirectory(server, directory);
    const meta: Record<string, unknown> = { ...mcpReq._meta, ...mcpReq.envelope };
    const info = meta[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
    const chatId = meta.threadId ?? meta['ai.opencode/sessionID'];
    return {
      cwd: await cwd,
      hasExplicitRoot: isPinned,
      caller: {
        via: 'mcp',
        client: isRecord(info) && typeof info.name === 'string' ? info.name : 'mcp',
        agent: typeof chatId === 'string' ? chatId : processAgent,
      },
      longLived: true,
      signal: mcpReq.signal,
      progress() {},
    };
  };
}
