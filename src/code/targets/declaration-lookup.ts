import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectLanguage } from '../languages/registry.ts';
import { getFileRole } from '../search/file-role.ts';
import type { ParsedFile } from './parsed-file.ts';
import { selectDeclarations, toDottedName } from './symbol-selector.ts';

export interface DeclarationMatch {
  readonly file: ParsedFile;
  readonly declaration: Declaration;
}

const MINOR_KINDS = new Set(['field', 'test', 'section', 'impl']);

function getSortPriority({ file, declaration }: DeclarationMatch): number {
  return (
    (MINOR_KINDS.has(declaration.kind) ? 4 : 0) +
    (getFileRole(file.path) === 'source' ? 0 : 2) +
    (declaration.parent >= 0 ? 1 : 0)
  );
}

/** Treats the leading `parts` as a module path: `cache.get` can match `get` in cache.py or in the package `cache`. */
function selectInModule({ path, declarations }: ParsedFile, parts: readonly string[]): Declaration[] {
  const pathSegments = path.replace(/\.\w+$/, '').split('/');
  const symbolStart = parts.findIndex((part, index) => index === parts.length - 1 || !pathSegments.includes(part));
  return symbolStart > 0 ? selectDeclarations(declarations, parts.slice(symbolStart).join('.')) : [];
}

/** Finds the declarations that match `selector` in the base, source code first. Fields and tests are a fallback. */
export async function findDeclarations(
  index: CodeIndex,
  selector: string,
  pathFilter: (path: string) => boolean = () => true,
): Promise<DeclarationMatch[]> {
  const parts = toDottedName(selector.replace(/[([].*$/, '')).split('.');
  const word = parts.at(-1)?.match(/[\p{L}\p{N}_]+/u)?.[0];
  const matches: DeclarationMatch[] = [];
  for (const path of word ? index.findFilesMentioning(word) : []) {
    if (!pathFilter(path) || !detectLanguage(path, index.readText)) continue;
    const declarations = (await index.getParseResult(path))?.declarations ?? [];
    if (
      !declarations.some(({ name, signature }) => name.includes(word ?? '') || signature.includes(`function ${word}`))
    )
      continue;
    const file = { path, text: index.readText(path) ?? '', declarations };
    const directMatches = selectDeclarations(declarations, selector);
    matches.push(
      ...(directMatches.length > 0 ? directMatches : selectInModule(file, parts)).map((declaration) => ({
        file,
        declaration,
      })),
    );
  }
  const primaryMatches = matches.filter(({ declaration }) => !MINOR_KINDS.has(declaration.kind));
  return (primaryMatches.length > 0 ? primaryMatches : matches).sort((a, b) => getSortPriority(a) - getSortPriority(b));
}

/** Returns the index's instance of a separately parsed declaration. Reference lookup compares declarations by identity. */
export async function findIndexedDeclaration(
  index: CodeIndex,
  path: string,
  { qualifiedName, line }: Declaration,
): Promise<Declaration | undefined> {
  return (await index.getParseResult(path))?.declarations.find(
    (candidate) => candidate.qualifiedName === qualifiedName && candidate.line === line,
  );
}
