import { hash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { directImportsPlugin } from '../direct-imports.mjs';

/** An esbuild plugin that omits unused parts of three libraries, which would add to every start-up. */
const createTrimPlugin = (root) => ({
  name: 'trimmed',
  setup({ onLoad, onResolve }) {
    // Only markdown-it's block rules run. These packages serve its inline rules and link handling.
    onResolve({ filter: /^(entities|linkify-it|mdurl|punycode\.js|uc\.micro)$/ }, ({ importer }) =>
      /markdown-it\.mjs$/.test(importer) ? { path: 'inline', namespace: 'markdown-it' } : undefined,
    );
    onLoad({ filter: /^inline$/, namespace: 'markdown-it' }, () => ({
      contents: 'module.exports = { LinkifyIt: class {} };',
    }));
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' }));
    // The MCP server needs a JSON Schema validator only for elicitation, which ctxos does not use. Bundle the
    // smaller one.
    onLoad({ filter: /server.dist.shimsNode\.mjs$/ }, () => ({
      resolveDir: root,
      contents: `export { default as process } from 'node:process';
        export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';`,
    }));
  },
});

/** An esbuild plugin that loads these modules on first use. Every hook imports them, and few calls use them. */
const createLazyModulesPlugin = (root) => ({
  name: 'lazy-modules',
  setup({ onLoad, onResolve }) {
    onResolve(
      { filter: /^(node:(zlib|sqlite|child_process)|lru-cache|picomatch)$/ },
      ({ path, namespace, importer }) =>
        namespace === 'file' && importer.startsWith(join(root, 'src')) ? { path, namespace: 'lazy' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const { default: defaultExport, ...namedExports } = await import(path);
      const loadModule = `require(${JSON.stringify(path)})`;
      const getters = Object.keys(namedExports).map(
        (name) => `get ${JSON.stringify(name)}() { return ${loadModule}[${JSON.stringify(name)}]; }`,
      );
      const wrapper =
        typeof defaultExport === 'function' ? `(...args) => ${loadModule}(...args)` : `{ ${getters.join()} }`;
      return { resolveDir: root, contents: `module.exports = ${wrapper};` };
    });
  },
});

const MODULE_PARAMETERS = 'exports,require,module,__filename,__dirname';

/**
 * Rewrites the bundle at `path` so that the launcher can compile it without decoding or copying it, and returns the new
 * source. It is ASCII, and as a script it evaluates to its module function. It also remains a CommonJS module.
 */
function prepareForLauncher(path) {
  // esbuild escapes everything but regular expression literals, where an escape is equivalent, and tagged templates.
  const asciiSource = readFileSync(path, 'utf8').replace(/\\[\0-\x7f]|\\?([^\0-\x7f])/g, (match, character) =>
    character ? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}` : match,
  );
  const source = `(f=>typeof module=="object"?f(${MODULE_PARAMETERS}):f)((function(${MODULE_PARAMETERS}){${asciiSource}\n}))`;
  writeFileSync(path, source);
  return source;
}

/**
 * Bundles the launcher, the program and each `*.worker.ts`, as one CommonJS file each: only that form can be started
 * from the launcher's bytecode cache. A module behind `import()` is still evaluated only when it is used.
 */
export default async function buildBundles(root) {
  const workers = readdirSync(join(root, 'src'), { recursive: true }).filter((path) => path.endsWith('.worker.ts'));
  const options = {
    absWorkingDir: root,
    outdir: 'dist/js',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node26',
    // Lowering turns the raw text of a tagged template into a string literal, which `prepareForLauncher` needs.
    supported: { 'dynamic-import': false, 'template-literal': false },
    mainFields: ['module', 'main'],
    external: ['pg-native'],
    // Its ES module declares a `require` of its own, which hides the real one.
    alias: { 'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs' },
    plugins: [createTrimPlugin(root), createLazyModulesPlugin(root), directImportsPlugin],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 400,
    legalComments: 'none',
    metafile: true,
    define: { 'import.meta.url': '__moduleUrl' },
    banner: { js: '"use strict";const __moduleUrl=require("node:url").pathToFileURL(__filename).href;' },
  };
  const { metafile } = await build({
    ...options,
    entryPoints: [
      { in: 'src/adapters/cli/main.ts', out: 'program' },
      { in: 'src/adapters/hooks/main.ts', out: 'hook' },
      { in: 'src/adapters/hooks/pre-tool.ts', out: 'pre-tool' },
      { in: 'src/adapters/cli/forward.ts', out: 'forward' },
      { in: 'hub/node.ts', out: 'hub' },
      ...workers.map((path) => ({ in: join('src', path), out: basename(path, '.ts') })),
    ],
  });
  const bundles = ['program.js', 'hook.js', 'pre-tool.js', 'forward.js'].map((name) =>
    prepareForLauncher(join(root, 'dist/js', name)),
  );
  await build({
    ...options,
    entryPoints: [{ in: 'src/adapters/cli/launcher.ts', out: 'ctxos' }],
    define: { ...options.define, BUNDLE_HASH: JSON.stringify(hash('sha256', bundles.join(''))) },
  });
  writeFileSync(join(root, 'dist/js/package.json'), '{ "type": "commonjs" }\n');
  chmodSync(join(root, 'dist/js/ctxos.js'), 0o755);
  return Object.keys(metafile.inputs);
}
