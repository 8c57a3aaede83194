import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { findCallByCallee } from './bindings.ts';
import { resolveDeclarationNames } from './name-usages.ts';
import type { Reference } from './reference.ts';
import { findDeclaredNames } from './resolve/modules.ts';
import { resolveName } from './resolve/names.ts';
import { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

/** An unresolved call is not matched by name if the name has more declarations, or occurs in more files, than this. */
const MAX_NAME_MATCHES = 3;
const MAX_MENTIONING_FILES = 60;

export function resolveCallee(resolver: NameResolver, name: AstNode): { names: readonly AstNode[]; resolved: boolean } {
  const referents = resolveName(resolver, name);
  if (referents.length > 0)
    return { names: resolveDeclarationNames(resolver, referents, findCallByCallee(name)), resolved: true };
  const query = { originPath: name.file.path, name: name.text };
  const isCommon = resolver.findFilesMentioning(query.name, query.originPath).length > MAX_MENTIONING_FILES;
  const nameMatches = isCommon
    ? []
    : findDeclaredNames(resolver, query, ({ kind }) => kind === 'method' || kind === 'function');
  return { names: nameMatches.length > MAX_NAME_MATCHES ? [] : nameMatches, resolved: false };
}

/** Finds the declarations in the base that `caller` calls, ordered by first call. */
export async function findCallees(index: CodeIndex, path: string, caller: Declaration): Promise<Reference[]> {
  const resolver = new NameResolver(index);
  const file = await resolver.retryAfterLoad(() => resolver.getFile(path));
  const callees = new Map<string, Reference>();
  for (const usage of file?.findNamesInRange(caller.decoratorStart, caller.end).filter(findCallByCallee) ?? []) {
    const { names, resolved } = await resolver.retryAfterLoad(() => resolveCallee(resolver, usage));
    for (const { file: other, startIndex } of names) {
      const declaration = (await index.getParseResult(other.path))?.declarations.find(
        ({ nameStart }) => nameStart === startIndex,
      );
      const isInner = other.path === path && startIndex > caller.nameStart && startIndex < caller.end;
      const key = `${other.path}\0${declaration?.qualifiedName}`;
      if (declaration && !isInner && !callees.get(key)?.resolved)
        callees.set(key, { path: other.path, line: declaration.line, declaration, resolved });
    }
  }
  return [...callees.values()];
}
