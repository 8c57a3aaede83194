/** The modules of src/. Each may import only those before it. */
const MODULES =
  'platform text workspace code anchors execution memory map plans session editors erasure transfer sync formatters operations services adapters'.split(
    ' ',
  );

const matchModules = (names) => `^src/(${names.join('|')})(/|\\.ts$)`;
const defineRule = (name, from, to) => ({ name, severity: 'error', from, to });

// Resolving an expression resolves names, which resolves members and calls, which resolve expressions.
const RECURSIVE_RESOLVER = '^src/code/references/resolve/';
const LAZY_IMPORTERS = '^src/(adapters/|operations/registry\\.ts$|services\\.ts$)';
// These two build zod schemas. Loading them on demand keeps zod out of calls that parse no memory file or manifest.
const LAZY_PARSERS = '^src/memory/(okf|manifest)\\.ts$';
// Loading this on demand keeps the memory catalog and the brief out of the stop hook.
const LAZY_HOOK_CONTEXT = '^src/session/hook-context\\.ts$';

export default {
  forbidden: [
    defineRule('no-cycle', { pathNot: RECURSIVE_RESOLVER }, { circular: true }),
    ...MODULES.slice(0, -1).map((name, index) =>
      defineRule('module-order', { path: matchModules([name]) }, { path: matchModules(MODULES.slice(index + 1)) }),
    ),
    defineRule(
      'import-through-index',
      { path: '^src/([^/]+)' },
      {
        path: '^src/[^/]+/',
        pathNot: ['^src/$1/', '^src/[^/]+/index\\.ts$'],
        dynamic: false,
        dependencyTypesNot: ['type-import'],
      },
    ),
    defineRule(
      'lazy-import-only-at-entry',
      { path: '^src/', pathNot: LAZY_IMPORTERS },
      { path: '^src/', pathNot: [LAZY_PARSERS, LAZY_HOOK_CONTEXT], dynamic: true },
    ),
    defineRule('no-fs-in-operations', { path: '^src/(operations|formatters)/' }, { path: '^(node:)?fs(/promises)?$' }),
    defineRule(
      'web-imports-only-types',
      { path: '^web/' },
      { path: '^src/', pathNot: '^src/map/svg-style', dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: {
    exclude: '\\.d\\.cts$|\\.test\\.ts$|/fixtures/|node_modules',
    tsPreCompilationDeps: true,
  },
};
