// Rewrites the module specifiers of JavaScript and TypeScript after files move, in the style that each one has.
import { posix } from 'node:path';
import type { CodeIndex } from '../../index/code-index.ts';
import { getProjectLayout, locateModule } from './index.ts';
import { hasWildcardMapping } from './javascript.ts';
import { getBaseName, getParentDirectory, joinRelativePath } from './layout.ts';
import type { Importer, Relocation, TextReplacement } from './relocation.ts';

const LOADER_CALL = String.raw`(?:import|require|(?:require|meta)\.resolve|(?:require|import)(?:Actual|Mock)|(?:do|un|doUn|unstable_)?[mM]ock(?:\.?[mM]odule)?)(?:<[^\n'"]*>)?\s*\(\s*(?:/\*.*?\*/\s*)*`;
const SPECIFIER = new RegExp(
  String.raw`(?:\b(?:(?:from|import|declare module)\s*|${LOADER_CALL}|URL\(\s*(?=[^\n,]+,\s*import\.meta\.url))|<reference path=|(?:\ssrc=|\burl\()(?=.\.))(['"\`])([^'"\`\n?!]+)(?:\?[\w&=]+)?\1`,
  'dg',
);
const EXTENSION = /(\.d)?\.\w+$/;
const OMISSIBLE_EXTENSION = /(\.d)?\.([cm]?[jt]sx?|json|vue)$/;

const isRelative = (specifier: string) => /^\.\.?(\/|$)/.test(specifier);
const resolveFile = (index: CodeIndex, importerPath: string, specifier: string) =>
  locateModule(index, importerPath, specifier).files[0];

/** Returns a function that writes a path as `specifier` writes `targetPath`, followed by more explicit forms. */
function createPathFormatter(specifier: string, targetPath: string): (path: string) => string[] {
  const [writtenName, fileName] = [getBaseName(specifier), getBaseName(targetPath)];
  if (writtenName === fileName) return (path) => [path];
  const stem = fileName.replace(EXTENSION, '');
  if (writtenName !== stem && writtenName.replace(/\.\w+$/, '') === stem) {
    const jsxSuffix = writtenName.endsWith('x') ? 'x' : '';
    return (path) => [path.replace(/(?:\.d)?\.([cm]?)ts(x?)$/, (_, kind, x) => `.${kind}js${x && jsxSuffix}`)];
  }
  return (path) => {
    const stemPath = path.replace(OMISSIBLE_EXTENSION, '');
    const prefersDirectory = getBaseName(stemPath) === 'index' && writtenName !== 'index';
    return [...(prefersDirectory ? [getParentDirectory(path)] : []), stemPath, path];
  };
}

function toRelativeSpecifier(importerPath: string, path: string): string {
  const relativePath = posix.relative(`/${getParentDirectory(importerPath)}`, `/${path}`) || '.';
  return isRelative(relativePath) ? relativePath : `./${relativePath}`;
}

/** Lists the specifiers of `newPath` that keep a prefix of `specifier`, an alias of `oldPath`. */
function listAliasSpecifiers(specifier: string, oldPath: string, newPath: string): string[] {
  const specifiers: string[] = [];
  for (let length = 1; length <= specifier.length && specifier.at(-length) === oldPath.at(-length); length++) {
    const directory = oldPath.slice(0, -length);
    if (/(^|\/)$/.test(directory) && newPath.startsWith(directory))
      specifiers.push(specifier.slice(0, -length) + newPath.slice(directory.length));
  }
  return specifiers;
}

function rewriteSpecifier(relocation: Relocation, { oldPath, newPath }: Importer, specifier: string) {
  const { oldIndex, newIndex, mapPath } = relocation;
  const oldTarget = resolveFile(oldIndex, oldPath, specifier);
  if (!oldTarget) {
    // The target is not indexed, like build output, so only its literal path is known.
    const literalPath = joinRelativePath(getParentDirectory(oldPath), specifier);
    if (!isRelative(specifier) || oldPath === newPath || resolveFile(newIndex, newPath, specifier)) return undefined;
    return literalPath.startsWith('../')
      ? posix.join(toRelativeSpecifier(newPath, ''), literalPath)
      : toRelativeSpecifier(newPath, mapPath(literalPath));
  }
  const newTarget = mapPath(oldTarget);
  const isValid = (candidate: string) => resolveFile(newIndex, newPath, candidate) === newTarget;
  if (isValid(specifier)) return undefined;
  const formatPath = createPathFormatter(specifier, oldTarget);
  const relativeSpecifiers = formatPath(newTarget).map((path) => toRelativeSpecifier(newPath, path));
  if (isRelative(specifier)) return relativeSpecifiers.find(isValid);
  // An exact entry of a manifest is public, so the manifest has to change and not its importers.
  if (!hasWildcardMapping(getProjectLayout(oldIndex), oldPath, specifier)) return undefined;
  const aliasSpecifiers = formatPath(newTarget).flatMap((path) =>
    listAliasSpecifiers(specifier, formatPath(oldTarget)[0] ?? '', path),
  );
  const findManifest = (path: string) => getProjectLayout(newIndex).findInAncestors(path, 'package.json');
  const isSamePackage = findManifest(newPath) === findManifest(newTarget);
  return [...aliasSpecifiers, ...(isSamePackage ? relativeSpecifiers : [])].find(isValid);
}

/** Returns the replacements for `text`. `keywordStart` lets the caller reject code that is quoted in a string. */
export function rewriteJavaScriptSpecifiers(
  relocation: Relocation,
  importer: Importer,
  text: string,
): (TextReplacement & { keywordStart: number })[] {
  return [...text.matchAll(SPECIFIER)].flatMap(({ 2: specifier = '', index, indices }) => {
    const [start = 0, end = 0] = indices?.[2] ?? [];
    const replacement = rewriteSpecifier(relocation, importer, specifier);
    return replacement && replacement !== specifier ? { start, end, text: replacement, keywordStart: index } : [];
  });
}
