import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../bench/support/postgres.ts';
import { startWorker } from '../../bench/support/worker.ts';
import { CLI_PATH, createProject, createTempDirectory, runCli } from './project.ts';

async function captureCliOutput(args) {
  const { status, stdout, stderr } = await runCli(args, { cwd: createTempDirectory() });
  if (status !== 0) throw new Error(stderr);
  return stdout.trim();
}

export async function startNodeHub(database = join(createTempDirectory(), 'hub.db'), port = 0) {
  const server = spawn(process.execPath, [CLI_PATH, 'hub', 'serve', '--port', String(port), '--database', database], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [line] = await once(server.stdout, 'data');
  return {
    url: String(line).trim(),
    database,
    token: (project, role, user) =>
      captureCliOutput(['hub', 'token', '--project', project, '--role', role, '--user', user, '--database', database]),
    async stop() {
      server.kill();
      await once(server, 'exit');
    },
  };
}

async function startPostgresHub() {
  // The hub must not depend on the language of the database's error messages.
  const postgres = await startPostgres({ locale: 'de_DE' });
  const hub = await startNodeHub(postgres.url);
  return { ...hub, stop: () => hub.stop().then(postgres.stop) };
}

/** Runs dist/hub, the directory that users deploy, in workerd. */
async function startWorkerHub() {
  const directory = createTempDirectory();
  await captureCliOutput(['hub', 'worker', directory]);
  const { url, executeSql, stop } = await startWorker(directory);
  return {
    url,
    async token(project, role, user) {
      const file = join(createTempDirectory(), 'token.sql');
      const token = await captureCliOutput([
        'hub',
        'token',
        '--project',
        project,
        '--role',
        role,
        '--user',
        user,
        '--sql',
        file,
      ]);
      await executeSql(readFileSync(file, 'utf8'));
      return token;
    },
    stop,
  };
}

export const HUB_FACTORIES = { SQLite: startNodeHub, PostgreSQL: startPostgresHub, 'workerd with D1': startWorkerHub };

/** A team member with a separate home and checkout. Calls run in this process, one member at a time. */
export function createMember(files = { 'src/cart.ts': 'export const total = 1;\n' }) {
  const home = join(createTempDirectory(), 'ctxos');
  const project = createProject(files);
  const withMemberEnvironment = async (callback, env = {}) => {
    const previousHome = process.env.CTXOS_HOME;
    Object.assign(process.env, { CTXOS_HOME: home, ...env });
    try {
      return await callback();
    } finally {
      process.env.CTXOS_HOME = previousHome;
      delete process.env.CTXOS_HUB_TOKEN;
    }
  };
  const runOperation = (name, input = {}, via = 'cli', env = {}) =>
    withMemberEnvironment(async () => project.call(name, input, { via }), env);
  return {
    project,
    home,
    run: runOperation,
    within: withMemberEnvironment,
    sync: async () => (await runOperation('sync')).data,
    connect: (url, id, token) => runOperation('hub.connect', { url, project: id }, 'cli', { CTXOS_HUB_TOKEN: token }),
    texts: async () => (await runOperation('memory.list', {})).data.map(({ text }) => text).sort(),
    async approved(text, fields = {}) {
      const [id] = (await runOperation('remember', { facts: [{ text, type: 'domain', ...fields }] })).text.match(
        /m_\w+/,
      );
      await runOperation('memory.approve', { id: [id] });
      return id;
    },
  };
}
