import { extname } from 'node:path';
import { ProtocolError, ProtocolErrorCode, type Server, type ServerContext } from '@modelcontextprotocol/server';
import { CtxosError, toCtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';

export type ContextSource = (request: ServerContext) => Promise<OperationContext>;

const PREFIX = 'ctxos://workspace/';
const MEDIA_TYPES: Record<string, string> = {
  '.md': 'text/markdown',
  '.yaml': 'application/yaml',
  '.json': 'application/json',
  '.txt': 'text/plain',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.pdf': 'application/pdf',
};

const loadResources = () => import('../../session/store-resources.ts');
const toResourceUri = (path: string) => PREFIX + path.split('/').map(encodeURIComponent).join('/');

function parseResourceUri(uri: string): string {
  try {
    if (uri.startsWith(PREFIX)) return decodeURIComponent(uri.slice(PREFIX.length));
  } catch {
    // An invalid percent-encoding is reported like an unknown prefix.
  }
  throw new CtxosError('not_found', `A resource URI has the form ${PREFIX}<path>. See resources/list.`);
}

/** Throws `error` as a JSON-RPC error. Resources and prompts, unlike tools, have no error results. */
export function throwProtocolError(error: unknown): never {
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, String(toCtxosError(error)));
}

export function serveResources(server: Server, getContext: ContextSource): void {
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/list', async ({ params }, request) => {
    // Editors list resources when they connect, and some disable a server that fails then. Tool calls report the
    // error.
    const { paths, next } = await (await loadResources())
      .listWorkspaceFiles(await getContext(request), params?.cursor)
      .catch(() => ({ paths: [], next: undefined }));
    const resources = paths.map((path) => ({
      uri: toResourceUri(path),
      name: path,
      mimeType: MEDIA_TYPES[extname(path)],
    }));
    return { resources, nextCursor: next };
  });
  server.setRequestHandler('resources/read', async ({ params: { uri } }, request) => {
    try {
      const path = parseResourceUri(uri);
      const content = await (await loadResources()).readWorkspaceFile(await getContext(request), path);
      return { contents: [{ uri, mimeType: MEDIA_TYPES[extname(path)], ...content }] };
    } catch (error) {
      return throwProtocolError(error);
    }
  });
}
