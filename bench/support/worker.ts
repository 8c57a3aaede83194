import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { D1Database } from '../../hub/worker.ts';
import { listDirectory } from '../../src/platform/walk.ts';

/** Runs the hub in `directory`, as `ctxos hub worker` writes it, in workerd, and applies its first `migrationCount` migrations. */
export async function startWorker(directory: string, migrationCount = Number.POSITIVE_INFINITY) {
  const { convertV4MiniflareOptions, Miniflare } = await import('miniflare');
  const readFile = (...parts: string[]) => readFileSync(join(directory, ...parts), 'utf8');
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: [{ type: 'ESModule', path: 'worker.js', contents: readFile('worker.js') }],
      compatibilityDate: readFile('wrangler.toml').match(/compatibility_date = "(.+)"/)?.[1] ?? '',
      d1Databases: ['DB'],
      cf: false,
    }),
  );
  const database: D1Database = await miniflare.getD1Database('DB');
  const executeSql = (script: string) =>
    database.batch(
      script
        .split(/;\n/)
        .filter(Boolean)
        .map((statement) => database.prepare(statement)),
    );
  const migrations = listDirectory(join(directory, 'migrations')).map(({ name }) => readFile('migrations', name));
  for (const script of migrations.slice(0, migrationCount)) await executeSql(script);
  return {
    url: (await miniflare.ready).origin,
    database,
    executeSql,
    pendingMigrations: migrations.slice(migrationCount),
    stop: () => miniflare.dispose(),
  };
}
