import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

export default async function buildWebApp(root) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [{ in: 'web/main.tsx', out: 'app' }],
    outdir: 'dist/web',
    bundle: true,
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    minify: true,
    metafile: true,
  });
  // Without a preload, the browser requests the entry point's static imports only after it has parsed it.
  const preloads = metafile.outputs['dist/web/app.js'].imports
    .filter(({ kind }) => kind === 'import-statement')
    .map(({ path }) => `<link rel="modulepreload" href="${path.slice('dist/web'.length)}">`);
  const html = readFileSync(join(root, 'web/index.html'), 'utf8');
  writeFileSync(join(root, 'dist/web/index.html'), html.replace('</head>', `${preloads.join('')}</head>`));
  for (const name of ['icon.svg', 'icon.png']) copyFileSync(join(root, 'web', name), join(root, 'dist/web', name));
  return Object.keys(metafile.inputs);
}
