import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listDirectory } from '../../src/platform/walk.ts';

const DEBIAN_POSTGRES_DIRECTORY = '/usr/lib/postgresql';

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/**
 * Starts a temporary PostgreSQL server on loopback, using the binaries in `PGBIN`, Debian's directory or `PATH`.
 * `locale`, such as `de_DE`, is the `lc_messages` of connections to `url`.
 */
export async function startPostgres({ locale = '' } = {}): Promise<{ url: string; stop(): Promise<void> }> {
  const bin =
    process.env.PGBIN ??
    (existsSync(DEBIAN_POSTGRES_DIRECTORY)
      ? join(DEBIAN_POSTGRES_DIRECTORY, listDirectory(DEBIAN_POSTGRES_DIRECTORY).at(-1)?.name ?? '', 'bin')
      : '');
  const directory = mkdtempSync(join(tmpdir(), 'ctxos-postgres-'));
  // PostgreSQL does not run as root.
  const unprivilegedUser = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (unprivilegedUser) chownSync(directory, unprivilegedUser.uid, unprivilegedUser.gid);
  const [options, port] = [{ ...unprivilegedUser, cwd: directory }, await findFreePort()];
  execFileSync(
    join(bin, 'initdb'),
    ['-D', 'data', '-U', 'ctxos', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    { ...options, stdio: 'pipe' },
  );
  // A Linux system has only the locales that its administrator generated.
  const isLocaleGenerated = locale !== '' && process.platform === 'linux';
  if (isLocaleGenerated)
    execFileSync('localedef', ['-i', locale, '-f', 'ISO-8859-1', join(directory, locale)], options);
  const env = isLocaleGenerated ? { ...process.env, LOCPATH: directory } : process.env;
  const server = spawn(join(bin, 'postgres'), ['-D', 'data', '-p', String(port), '-h', '127.0.0.1', '-k', ''], {
    ...options,
    env,
  });
  await new Promise((resolve, reject) => {
    server.stderr.on('data', (text) => String(text).includes('ready to accept') && resolve(undefined));
    server.on('exit', () => reject(new Error('PostgreSQL did not start.')));
  });
  return {
    url: `postgres://ctxos@127.0.0.1:${port}/postgres${locale && `?options=-clc_messages%3D${locale}`}`,
    async stop() {
      server.kill('SIGINT');
      await once(server, 'exit');
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
