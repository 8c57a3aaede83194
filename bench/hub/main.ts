// Measures a first sync, an idle sync and concurrent clients.
// Usage: node bench/hub/main.ts [--built | --executable PATH] [--objects N]
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { getErrorCode } from '../../src/platform/errors.ts';
import { HubClient } from '../../src/sync/client.ts';
import { issuedTokenSchema } from '../../src/sync/protocol.ts';
import { startPostgres } from '../support/postgres.ts';
import { type Program, runCommand } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { createEmptyRepository, writeMemories } from '../support/stores.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, createTempDirectory, installCtxos } from '../support/workspace.ts';
import { startHubServer } from './server.ts';

const [CLIENT_COUNT, ROUNDS] = [50, 40];
const { values } = parseArgs({
  options: {
    built: { type: 'boolean' },
    executable: { type: 'string' },
    objects: { type: 'string', default: '10000' },
  },
});
const program: Program = values.executable ? [values.executable] : values.built ? BUILT_CTXOS : installCtxos().program;
const operatorOptions = { cwd: createTempDirectory('hub'), env: createIsolatedEnvironment() };

const issueToken = async (database: string, project: string, role: string) =>
  (
    await runCommand(
      program,
      ['hub', 'token', '--project', project, '--role', role, '--database', database],
      operatorOptions,
    )
  ).stdout.trim();

/** Starts an HTTP proxy to `target` that counts requests. */
async function startCountingProxy(target: string) {
  const counter = { requests: 0 };
  const proxy = createServer((incoming, outgoing) => {
    counter.requests++;
    const forwardResponse = (reply: IncomingMessage) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    incoming.pipe(
      request(target + incoming.url, { method: incoming.method, headers: incoming.headers }, forwardResponse),
    );
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  return { counter, url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
}

async function measureFirstSync(name: string, database: string) {
  const { counter, url } = await startCountingProxy(await startHubServer(program, database));
  const token = await issueToken(database, 'first', 'writer');
  const createMemberOptions = () => ({
    cwd: createEmptyRepository(),
    env: createIsolatedEnvironment({ CTXOS_HUB_TOKEN: token }),
  });
  const [sender, receiver] = [createMemberOptions(), createMemberOptions()];
  writeMemories(sender.cwd, Number(values.objects));
  await runCommand(program, ['memory', 'check'], sender);
  const connectArgs = ['hub', 'connect', url, '--project', 'first'];
  const rows = [];
  for (const [step, args, processOptions] of [
    ['first sync, out', connectArgs, sender],
    ['first sync, in', connectArgs, receiver],
    ['idle sync', ['sync'], receiver],
  ] as const) {
    counter.requests = 0;
    const { wallMs, cpuMs, peakMb, stdout } = await runCommand(program, args, processOptions);
    rows.push([name, step, wallMs, cpuMs, peakMb, counter.requests, stdout.trim().split('\n').at(-1) ?? '']);
  }
  return rows;
}

/** Each client pushes one item per round, and increments a shared counter every tenth round. */
async function measureConcurrentClients(database: string): Promise<string> {
  const urls = await Promise.all([startHubServer(program, database), startHubServer(program, database)]);
  const admin = new HubClient({ url: urls[0], project: 'crowd', token: await issueToken(database, 'crowd', 'admin') });

  const [durationsMs, errors] = [[] as number[], [] as unknown[]];
  let incrementCount = 0;
  async function runClient(clientIndex: number) {
    const { token } = await admin.call('POST', 'tokens', issuedTokenSchema, {
      user: `client ${clientIndex}`,
      role: 'writer',
    });
    const seen = new Map<string, { seq: number; body: string | null }>();
    const createRandomHubClient = () =>
      new HubClient({ url: urls[Math.floor(Math.random() * 2)] ?? '', project: 'crowd', token });
    let cursor = 0;
    const pull = async () => {
      for (let more = true; more;) {
        const page = await createRandomHubClient().pull(cursor);
        for (const item of page.items) seen.set(item.key, item);
        ({ more, cursor } = page);
      }
    };
    const pushItem = (key: string, body: string) =>
      createRandomHubClient().push({
        id: randomUUID(),
        changes: [{ key, body, parent: seen.get(key)?.seq ?? 0, state: 'live' }],
      });
    for (let round = 0; round < ROUNDS; round++) {
      const startedAt = performance.now();
      try {
        await pushItem(`file/${clientIndex}-${round}`, 'x'.repeat(500));
        await pull();
        if ((round + clientIndex) % 10 === 0)
          await pushItem('file/counter', String(Number(seen.get('file/counter')?.body ?? 0) + 1)).then(
            () => incrementCount++,
          );
      } catch (error) {
        if (getErrorCode(error) !== 'behind') errors.push(error);
      }
      durationsMs.push(performance.now() - startedAt);
    }
    return { pull, seen };
  }
  const clients = await Promise.all(Array.from({ length: CLIENT_COUNT }, (_, clientIndex) => runClient(clientIndex)));
  await Promise.all(clients.map(({ pull }) => pull()));
  const consistentClients = clients.filter(
    ({ seen }) => seen.size === CLIENT_COUNT * ROUNDS + 1 && seen.get('file/counter')?.body === String(incrementCount),
  );
  if (errors.length > 0 || consistentClients.length < CLIENT_COUNT) process.exitCode = 1;
  return formatMarkdownTable(
    ['clients', 'rounds each', 'errors', 'clients that saw every write', 'median round, ms'],
    [[CLIENT_COUNT, ROUNDS, errors.length, consistentClients.length, computeMedian(durationsMs)]],
  );
}

const postgres = await startPostgres();
try {
  const rows = [
    ...(await measureFirstSync('SQLite', join(operatorOptions.cwd, 'hub.db'))),
    ...(await measureFirstSync('PostgreSQL', postgres.url)),
  ];
  console.log(`${values.objects} memories; ${describeHardware()}\n`);
  console.log(formatMarkdownTable(['hub', 'step', 'wall ms', 'CPU ms', 'peak MB', 'requests', 'reply'], rows));
  console.log(`\n${await measureConcurrentClients(postgres.url)}`);
} finally {
  await postgres.stop();
}
process.exit();
