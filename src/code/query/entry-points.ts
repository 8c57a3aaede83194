import type { CodeIndex } from '../index/code-index.ts';
import type { CodeSymbol } from '../references/reference.ts';
import { getFileRole } from '../search/file-role.ts';

const TOOLING_PATH =
  /^(build|_?(benchmarks?|examples?|scripts?|tools?)|extras|hack|ci|xtask|perf[\w-]*|tests-[\w-]+)\/|(^|[/._-])(perf(ormance)?|stress)-?tests?\//;
const ASSET_PATH = /\.(s?css|less|html?)$|(^|\/)(static|locale|assets)\//;
const MAIN_DECLARATION = /\b(func|fn|def|fun|function|void|int|Task)\s+[Mm]ain\s*\(/;

/** Returns whether `path` is source code of the product itself, rather than of its tests, tooling or assets. */
export const isProductPath = (path: string) =>
  getFileRole(path) === 'source' && !TOOLING_PATH.test(path) && !ASSET_PATH.test(path);

/** Finds the `main` functions of the product, shallowest first. */
export async function findMainFunctions(index: CodeIndex, pathFilter = isProductPath): Promise<CodeSymbol[]> {
  const symbols: CodeSymbol[] = [];
  for (const path of index.findFilesMentioning('main').filter(pathFilter)) {
    if (!MAIN_DECLARATION.test(index.readText(path) ?? '')) continue;
    const declaration = (await index.getParseResult(path))?.declarations.find(
      ({ name, kind, signature }) => /^[Mm]ain$/.test(name) && (kind === 'function' || /\bstatic\b/.test(signature)),
    );
    if (declaration) symbols.push({ path, declaration });
  }
  return symbols.sort((a, b) => a.path.split('/').length - b.path.split('/').length);
}
