import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Writes dist/hub, a directory that Wrangler deploys unchanged. */
export default async function buildHubWorker(root) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['hub/worker.ts'],
    outdir: 'dist/hub',
    bundle: true,
    format: 'esm',
    minify: true,
    metafile: true,
  });
  for (const name of ['migrations', 'wrangler.toml'])
    cpSync(join(root, 'hub', name), join(root, 'dist/hub', name), { recursive: true });
  return Object.keys(metafile.inputs);
}
