// Finds the call sites of a declaration, and its other uses.
import type { CodeIndex } from '../index/code-index.ts';
import { createLineLookup } from '../languages/lines.ts';
import type { Call, Declaration, ParseResult } from '../languages/parse-result.ts';
import { findCallByCallee, findReceiver } from './bindings.ts';
import { collectAliases, createCallTarget, matchCallTarget, withDefaultExports } from './call-target.ts';
import { sortByProximity } from './modules/layout.ts';
import { isCallInMacro, isFieldAccess, isValueUsage } from './name-usages.ts';
import { buildWholeWordPattern, findDeclarationAtLine, type Reference } from './reference.ts';
import { evaluateReferent } from './resolve/evaluate.ts';
import { resolveMember } from './resolve/members.ts';
import { resolveImport } from './resolve/modules.ts';
import { resolveName } from './resolve/names.ts';
import { NameResolver } from './resolve/resolver.ts';
import type { Referent } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

/** The amount of source that one query may parse to infer receiver types. Further calls are matched by name only. */
const MAX_PARSED_CHARACTERS = 3_000_000;
/** A lookup reads each file that has the name, so a search through several hops stops at a name in more files. */
const MAX_FOLLOWED_NAME_FILES = 1000;

/**
 * Resolves a call without a syntax tree if its first segment is an import that is never shadowed. Otherwise returns
 * undefined.
 */
function resolveThroughImport(
  resolver: NameResolver,
  path: string,
  parseResult: ParseResult,
  { name, receiver }: Call,
): readonly Referent[] | undefined {
  const [head = '', ...rest] = [...receiver.split('.').filter(Boolean), name];
  return resolver.runStep('imported call', `${path}\0${receiver}\0${name}`, true, () => {
    const imports = parseResult.imports.filter(({ local, reexport }) => local === head && !reexport);
    if (
      imports.length !== 1 ||
      !imports[0] ||
      parseResult.declarations.some((candidate) => candidate.name === head && candidate.kind !== 'method')
    )
      return [undefined];
    // Apart from the import, every occurrence must be a call or a member access. Any other could rebind the name.
    const bareUsages =
      resolver.index
        .readText(path)
        ?.match(new RegExp(`(?<!\\.)${buildWholeWordPattern(head)}(?![(.'"/]|\\s+[a-z])`, 'gu')) ?? [];
    if (bareUsages.length > 1) return [undefined];
    let referents = resolveImport(resolver, path, imports[0]);
    for (const part of rest)
      referents = resolveMember(
        resolver,
        referents.flatMap((candidate) => evaluateReferent(resolver, candidate)),
        part,
      );
    return [referents];
  })[0];
}

const COMMENT_OR_IMPORT_LINE = /^\s*(\/\/|\/?\* |\/\*\*|# |(import|from|use) ).*/gm;
const COMPOUND_NAME = /[a-z\d][A-Z]|[^_]_[^_]/;

/** Returns whether `text` may use the function `name` without calling it, which only a syntax tree can confirm. */
function mayUseAsValue(text: string, name: string, needsReceiver: boolean): boolean {
  const pattern = `${needsReceiver ? '(\\.|::|->)\\s*' : ''}${buildWholeWordPattern(name)}(?!\\()`;
  return new RegExp(pattern, 'u').test(text.replace(COMMENT_OR_IMPORT_LINE, ''));
}

async function findUsages(resolver: NameResolver, path: string, declaration: Declaration): Promise<Reference[]> {
  const { index } = resolver;
  const usages: Reference[] = [];
  const namedTarget = await resolver.retryAfterLoad(() => createCallTarget(resolver, path, declaration));
  const root = await resolver.retryAfterLoad(() => resolver.getFile(path)?.root);
  const target = namedTarget.names.size === 0 && root ? { ...namedTarget, names: new Set([root]) } : namedTarget;
  let remainingCharacters = MAX_PARSED_CHARACTERS;
  for (const [name, paths] of await collectAliases(resolver, target)) {
    for (const callerPath of sortByProximity([...paths], path)) {
      const parseResult = await index.getParseResult(callerPath);
      if (!parseResult) continue;
      const calls = parseResult.calls.filter((call) => call.name === name);
      const needsReceiver = target.isMember && callerPath !== path && !root?.file.semantics.hasImplicitSelf;
      const hasOtherUses =
        target.isUsedWithoutCall ||
        callerPath.endsWith('.rs') ||
        mayUseAsValue(index.readText(callerPath) ?? '', name, needsReceiver);
      if (calls.length === 0 && !hasOtherUses) continue;
      const createReferences = (
        line: number,
        referents: readonly Referent[],
        site: { hasReceiver: boolean; call?: AstNode | undefined; isValue?: boolean },
      ): Reference[] => {
        const { isValue } = site;
        const match = matchCallTarget(resolver, target, withDefaultExports(resolver, target, referents), {
          ...site,
          parseResult,
        });
        // An unresolved name is reported only if it is the declared name, not an alias. If it is not called either, a
        // single word such as `size` is more likely a field of another type.
        const isDoubtful = name !== declaration.name || (isValue && match === 'name' && !COMPOUND_NAME.test(name));
        if (!match || (match !== 'resolved' && isDoubtful)) return [];
        return [
          {
            path: callerPath,
            line,
            declaration: findDeclarationAtLine(parseResult, line),
            resolved: match === 'resolved',
            ...(isValue && { isValue }),
            ...(match === 'dispatched' && { isDispatched: true }),
          },
        ];
      };
      const importReferents = await resolver.retryAfterLoad(() =>
        calls.map((call) => resolveThroughImport(resolver, callerPath, parseResult, call)),
      );
      const size = index.files.get(callerPath)?.size ?? 0;
      const needsTree = hasOtherUses || importReferents.includes(undefined) || root?.file.semantics.hasOverloads;
      const file =
        needsTree && size <= remainingCharacters
          ? await resolver.retryAfterLoad(() => resolver.getFile(callerPath))
          : undefined;
      if (!file) {
        for (const [callIndex, call] of calls.entries())
          usages.push(
            ...(await resolver.retryAfterLoad(() =>
              createReferences(call.line, importReferents[callIndex] ?? [], {
                hasReceiver: !!call.receiver && !!importReferents[callIndex],
              }),
            )),
          );
        if (calls.length === 0)
          usages.push({
            path: callerPath,
            line: findFirstMentionLine(index.readText(callerPath) ?? '', name),
            resolved: false,
          });
        continue;
      }
      remainingCharacters -= size;
      for (const usage of file.findNameNodes(name)) {
        const call = findCallByCallee(usage);
        if (!call && (target.names.has(usage) || !isValueUsage(usage))) continue;
        const isValue = !call && !target.isUsedWithoutCall && !isCallInMacro(usage);
        if (isValue && declaration.kind === 'method' && isFieldAccess(usage)) continue;
        usages.push(
          ...(await resolver.retryAfterLoad(() =>
            createReferences(usage.line, resolveName(resolver, usage), {
              hasReceiver: !!findReceiver(usage),
              call,
              isValue,
            }),
          )),
        );
      }
    }
  }
  return usages.filter(({ line }) => line > 0);
}

function findFirstMentionLine(text: string, name: string): number {
  const offset = text.search(new RegExp(buildWholeWordPattern(name), 'u'));
  return offset < 0 ? 0 : createLineLookup(text)(offset);
}

const callersCache = new WeakMap<CodeIndex, Map<string, Promise<Reference[]>>>();

/** Returns the declaration whose name the callers of `declaration` use: for a constructor, its type. */
async function getCalledDeclaration(
  resolver: NameResolver,
  path: string,
  declaration: Declaration,
): Promise<Declaration> {
  const type = (await resolver.index.getParseResult(path))?.declarations[declaration.parent];
  const { constructors = [], hasStructuralInterfaces } =
    (await resolver.retryAfterLoad(() => resolver.getFile(path)?.semantics)) ?? {};
  // In Go, a method with the name of its type is not a constructor.
  const isConstructor =
    type &&
    declaration.kind === 'method' &&
    (constructors.includes(declaration.name) || (!hasStructuralInterfaces && declaration.name === type.name));
  return isConstructor ? type : declaration;
}

async function computeCallers(index: CodeIndex, path: string, declaration: Declaration): Promise<Reference[]> {
  const resolver = new NameResolver(index);
  const calledDeclaration = await getCalledDeclaration(resolver, path, declaration);
  const [usages, isConstructor] = [
    await findUsages(resolver, path, calledDeclaration),
    calledDeclaration !== declaration,
  ];
  const referencesByLocation = new Map<string, Reference>();
  const getCertainty = ({ resolved, isValue }: Reference) => Number(resolved) * 2 + Number(!isValue);
  for (const reference of isConstructor ? usages.filter(({ isValue }) => !isValue) : usages) {
    const location = `${reference.path}:${reference.line}`;
    const previous = referencesByLocation.get(location);
    if (!previous || getCertainty(previous) < getCertainty(reference)) referencesByLocation.set(location, reference);
  }
  return [...referencesByLocation.values()];
}

/**
 * Finds the call sites of `declaration` and its uses as a value, ordered by directory proximity. For a field, variable
 * or type, finds all references.
 */
export function findCallSites(index: CodeIndex, path: string, declaration: Declaration): Promise<Reference[]> {
  return callersCache
    .getOrInsert(index, new Map())
    .getOrInsertComputed(`${path}\0${declaration.nameStart}`, () => computeCallers(index, path, declaration));
}

/** Returns whether so many files have the name of `declaration` that its callers are found only on request. */
export async function isTooCommonToFollow(index: CodeIndex, path: string, declaration: Declaration): Promise<boolean> {
  const resolver = new NameResolver(index);
  const { name } = await getCalledDeclaration(resolver, path, declaration);
  return resolver.findFilesMentioning(name, path).length > MAX_FOLLOWED_NAME_FILES;
}
