import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { installModel } from '../memory/embeddings/install.ts';
import { sendHubRequest } from '../sync/transport.ts';

afterEach(() => vi.unstubAllEnvs());

async function startServer(handleRequest) {
  const server = createServer(handleRequest);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, port: server.address().port, url: `http://127.0.0.1:${server.address().port}` };
}

/** Starts an origin server, and a proxy that forwards every request to it. */
async function startProxiedOrigin() {
  const [authorizations, proxiedTargets] = [[], []];
  const handleRequest = (request, response) => {
    authorizations.push(request.headers.authorization);
    response.writeHead(401, { connection: 'close' }).end('{}');
  };
  const origin = await startServer(handleRequest);
  const proxy = await startServer((request, response) => {
    proxiedTargets.push(new URL(request.url).host);
    handleRequest(request, response);
  });
  proxy.server.on('connect', (request, socket) => {
    proxiedTargets.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(origin.port, '127.0.0.1')).pipe(socket);
  });
  for (const name of ['http_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTP_PROXY', proxy.url);
  return { origin, authorizations, proxiedTargets };
}

test('the hub client uses HTTP_PROXY, except for loopback by default and for NO_PROXY', async () => {
  const { origin, proxiedTargets } = await startProxiedOrigin();
  const proxiedCounts = [];
  for (const noProxy of [undefined, '', '127.0.0.1']) {
    vi.stubEnv('NO_PROXY', noProxy);
    expect((await sendHubRequest({ url: origin.url, project: 'p', token: 't' }, 'GET', 'changes')).status).toBe(401);
    proxiedCounts.push(proxiedTargets.length);
  }
  expect(proxiedCounts).toEqual([0, 1, 1]);
});

test('a model download uses HTTP_PROXY and sends HF_TOKEN', async () => {
  const { origin, authorizations, proxiedTargets } = await startProxiedOrigin();
  vi.stubEnv('NO_PROXY', '');
  vi.stubEnv('HF_ENDPOINT', origin.url);
  vi.stubEnv('HF_TOKEN', 'dummy');
  await expect(installModel('team/model', false, () => {})).rejects.toThrow('needs a valid HF_TOKEN');
  expect([authorizations, proxiedTargets]).toEqual([['Bearer dummy'], [`127.0.0.1:${origin.port}`]]);
});
