import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { executeOperation, isRecord, loadOperation, screenActions } from '../../operations/index.ts';
import {
  CtxosError,
  computeSha256,
  getDistPath,
  ignoreErrors,
  listDirectory,
  toCtxosError,
} from '../../platform/index.ts';
import { createContext } from '../../services.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { dispatchOperation } from '../shared-server/dispatch.ts';
import { exportDownload, importUpload } from './file-transfer.ts';

const MAX_BODY_BYTES = 16 * 2 ** 20;
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};
const FILES = {
  '/': ['index.html', 'text/html; charset=utf-8'],
  '/app.js': ['app.js', 'text/javascript'],
  '/app.css': ['app.css', 'text/css'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
} as const;
const STATUS: Record<string, number> = { no_token: 401, foreign_request: 403, unknown_action: 404, too_large: 413 };

const generateToken = () => randomBytes(24).toString('base64url');

/** Parses a request's arguments, and creates the context of the base `root`, against which paths are resolved too. */
function parseCall(json: string, { signal }: Request, serverCwd: string): [Record<string, unknown>, OperationContext] {
  const body: unknown = ignoreErrors(() => JSON.parse(json || '{}'));
  if (!isRecord(body)) throw new CtxosError('bad_input', 'Send the arguments as one JSON object.');
  const { root, ...rawArguments } = body;
  const caller = { via: 'app', client: 'app', agent: 'app' } as const;
  // The other bases stay available after the server's own directory is deleted.
  const cwd = existsSync(serverCwd) ? serverCwd : homedir();
  const context = createContext({ cwd, caller, longLived: true, signal, progress() {} }, root);
  return [rawArguments, context.hasExplicitRoot ? { ...context, cwd: context.base.root } : context];
}

export interface App {
  readonly url: string;
  /** A single-use URL, because other users of the machine can read a browser's command line. */
  readonly launchUrl: string;
  getIdleMs(): number;
}

/** Serves the app on loopback, for the base at `cwd`. */
export async function startApp(cwd: string, port: number): Promise<App> {
  const [token, launchToken] = [generateToken(), generateToken()];
  let [hosts, isLaunched, lastCallAt] = [[] as string[], false, Date.now()];
  const hasBearerToken = (header: string | undefined, expected: string) =>
    computeSha256(header ?? '') === computeSha256(`Bearer ${expected}`);
  const app = new Hono();

  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    const [host = '', origin] = [c.req.header('host'), c.req.header('origin')];
    if (!hosts.includes(host) || (origin !== undefined && origin !== `http://${host}`))
      throw new CtxosError('foreign_request', 'The app answers only its own pages, at the address that it printed.');
    await next();
  });
  for (const [route, [name, type]] of Object.entries(FILES))
    app.get(route, (c) => c.body(readFileSync(getDistPath(`web/${name}`), 'utf8'), 200, { 'content-type': type }));
  for (const { name } of listDirectory(getDistPath('web/chunks')))
    app.get(`/chunks/${name}`, (c) =>
      c.body(readFileSync(getDistPath(`web/chunks/${name}`), 'utf8'), 200, { 'content-type': 'text/javascript' }),
    );
  app.post('/token', (c) => {
    const header = c.req.header('authorization');
    const isLaunch = !isLaunched && hasBearerToken(header, launchToken);
    isLaunched ||= isLaunch;
    return c.json({ data: isLaunch || hasBearerToken(header, token) ? token : '' });
  });
  app.use('/api/*', async (c, next) => {
    if (!hasBearerToken(c.req.header('authorization'), token))
      throw new CtxosError(
        'no_token',
        'Open the address that `ctxos app` printed. Its token goes in `Authorization: Bearer …`.',
      );
    lastCallAt = Date.now();
    await next();
  });
  const onError = () =>
    Promise.reject(new CtxosError('too_large', `A request may contain at most ${MAX_BODY_BYTES / 2 ** 20} MB.`));
  app.post('/api/:action', bodyLimit({ maxSize: MAX_BODY_BYTES, onError }), async (c) => {
    const name = c.req.param('action');
    const operation = screenActions.find((candidate) => candidate.name === name) ?? (await loadOperation(name));
    const [rawArguments, context] = parseCall(await c.req.text(), c.req.raw, cwd);
    const root = context.hasExplicitRoot ? context.base.root : undefined;
    const executeInProcess = () => executeOperation(operation, rawArguments, context);
    return c.json(await dispatchOperation({ name, rawArguments, root }, context, executeInProcess));
  });
  app.post('/api/import/upload', async (c) =>
    c.json(await importUpload(c.req.raw, ...parseCall(c.req.query('arguments') ?? '', c.req.raw, cwd))),
  );
  app.post(
    '/api/export/download',
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError }),
    async (c) =>
      new Response(await exportDownload(...parseCall(await c.req.text(), c.req.raw, cwd)), { headers: HEADERS }),
  );
  app.onError((error, c) => {
    const { code, message } = toCtxosError(error);
    return c.json({ error: { code, message } }, (STATUS[code] ?? 400) as 400);
  });

  // `overrideGlobalObjects` is off because the hub client needs the standard Request and Response classes.
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port, overrideGlobalObjects: false });
  await once(server, 'listening');
  const boundPort = (server.address() as AddressInfo).port;
  hosts = [`127.0.0.1:${boundPort}`, `localhost:${boundPort}`];
  const buildUrl = (secret: string) => `http://127.0.0.1:${boundPort}/?token=${secret}`;
  return { url: buildUrl(token), launchUrl: buildUrl(launchToken), getIdleMs: () => Date.now() - lastCallAt };
}
