// Source files import another module through its index.ts. Evaluating that file would evaluate the whole module, and
// every command and hook would pay for it at start-up. So the bundler and the test runner first rewrite such imports to
// name the files that declare them.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const INDEX_IMPORT = /^import \{([^}]*)\} from '((?:\.\.?\/)+[a-z]+\/index\.ts)';/gm;
const RE_EXPORT = /^export \{([^}]*)\} from '([^']+)';/gm;

const splitSpecifiers = (list) => list.split(',').flatMap((specifier) => specifier.trim() || []);
const isValueSpecifier = (specifier) => !specifier.startsWith('type ');
const exportMaps = new Map();

/** Maps each name that the file `indexPath` re-exports to the absolute path of its declaring file. */
function readExportMap(indexPath) {
  const entries = [...readFileSync(indexPath, 'utf8').matchAll(RE_EXPORT)].flatMap(([, list, path]) =>
    splitSpecifiers(list).map((name) => [name, resolve(dirname(indexPath), path)]),
  );
  return new Map(entries);
}

/** Returns `source`, the text of the file `path`, with direct imports in place of index imports. Line numbers are kept. */
export function toDirectImports(source, path) {
  return source.replace(INDEX_IMPORT, (statement, list, indexSpecifier) => {
    const indexPath = resolve(dirname(path), indexSpecifier);
    const exportMap = exportMaps.getOrInsertComputed(indexPath, readExportMap);
    const imports = splitSpecifiers(list)
      .filter(isValueSpecifier)
      .map((specifier) => {
        const target = exportMap.get(specifier.split(' ')[0]) ?? indexPath;
        return `import { ${specifier} } from ${JSON.stringify(target)};`;
      });
    return imports.join('') + statement.replace(/[^\n]/g, '');
  });
}

/** Applies `toDirectImports` in esbuild. */
export const directImportsPlugin = {
  name: 'direct-imports',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: toDirectImports(readFileSync(path, 'utf8'), path),
      loader: 'ts',
    }));
  },
};
