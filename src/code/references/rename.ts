import { CtxosError } from '../../platform/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { selectNode } from '../languages/node-selector.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import { findBinding, findReceiver } from './bindings.ts';
import type { TextReplacement } from './modules/relocation.ts';
import type { DeclarationLink, NameOccurrence } from './name-occurrence.ts';
import { buildWholeWordPattern } from './reference.ts';
import { getMemberContainer } from './related-declarations.ts';
import { assertRenameSafe, assertValidNewName } from './rename-checks.ts';
import { expandAttributeShorthand, toKebabCase } from './rename-components.ts';
import { findDuckTypingLinks, findTestDoubleLinks } from './rename-duck-typing.ts';
import { findStructuralLinks } from './rename-flows.ts';
import { inferOccurrences } from './rename-inference.ts';
import { assertNotLibraryKey } from './rename-library-keys.ts';
import { findDynamicLookups } from './rename-links.ts';
import { classifyMatches, type MatchKind } from './rename-matches.ts';
import { findModuleOccurrences, findModulePath, listModuleMoves } from './rename-modules.ts';
import { collectOccurrences, findConnectedComponent } from './rename-occurrences.ts';
import { checkLibraryOverrides } from './rename-overrides.ts';
import { findNameNode } from './resolve/modules.ts';
import { NameResolver } from './resolve/resolver.ts';
import type { AstNode, SourceFile } from './syntax-tree.ts';

/** A parsed file that mentions the old name. All offsets refer to `text`. */
interface RenamedFile {
  readonly path: string;
  readonly text: string;
  /** Sorted by offset. */
  readonly replacements: readonly TextReplacement[];
  /** The offsets in `replacements` that were matched by name: untyped accesses, and the members of other types. */
  readonly inferredOffsets: readonly number[];
  /** The kind of each whole-word match, by offset. */
  readonly matchKinds: ReadonlyMap<number, MatchKind>;
}

export interface RenamePlan {
  readonly files: readonly RenamedFile[];
  /** The new name of the declaring file, if its language requires the file to be named after the type. */
  readonly fileName: string | undefined;
  /** The file and the directory that are named after a renamed module. */
  readonly moduleMoves: readonly { from: string; to: string }[];
  /** The lines that select a member of the renamed member's class by a computed name. */
  readonly dynamicLookups: readonly { path: string; line: number; text: string }[];
  /** The library types that a renamed method may override a member of, although their source is not installed. */
  readonly uncheckedSupertypes: readonly string[];
}

const MAX_CHARACTERS = 12_000_000;
const DYNAMIC_GRAMMARS = ['python', 'notebook', 'ruby', 'javascript'];
const TYPE_KINDS = ['class', 'interface', 'enum'];

/** Finds string literals and symbols equal to `name`, as in `__all__`, `getattr` and `obj['name']`. */
function findQuotedOffsets({ text }: SourceFile, name: string): number[] {
  return Array.from(
    text.matchAll(new RegExp(`(['"\`:])${buildWholeWordPattern(name)}(?:\\1|(?<=[\\s(]:\\w+))`, 'gu')),
    ({ index }) => index + 1,
  );
}

/** Finds `name` at the start of a Go doc comment, or in a Python `__all__` list. */
function findDocAndExportOffsets(
  file: SourceFile,
  renamed: readonly AstNode[],
  name: string,
  isMember: boolean,
): number[] {
  if (file.path.endsWith('.go')) {
    const commentMatches = file.text.matchAll(
      new RegExp(`^[ \\t]*// (?=${buildWholeWordPattern(name)}.*\\n(?:[ \\t]*//.*\\n)*(.*))`, 'gmu'),
    );
    const isDocComment = (start: number, nextLine = '') =>
      renamed.some(
        (node) =>
          findBinding(node) &&
          node.startIndex > start &&
          file.text.indexOf(nextLine, start + name.length) <= node.startIndex &&
          node.endIndex <= file.text.indexOf(nextLine, start + name.length) + nextLine.length,
      );
    return Array.from(commentMatches).flatMap((match) =>
      isDocComment(match.index + match[0].length, match[1]) ? [match.index + match[0].length] : [],
    );
  }
  const exportLists =
    isMember || renamed.length === 0
      ? []
      : file.findNameNodes('__all__').flatMap((node) => selectNode(node, '^ .right') ?? []);
  return findQuotedOffsets(file, name).filter((start) =>
    exportLists.some((list) => list.startIndex < start && start < list.endIndex),
  );
}

/** `roles` are those of the occurrences at one offset that are renamed. */
function createReplacement(name: AstNode, roles: readonly NameOccurrence['role'][], oldName: string, newName: string) {
  const [start, end] = [name.startIndex, name.endIndex];
  if (name.text !== oldName) return { start, end, text: toKebabCase(newName) };
  const isKey = roles[0] === 'key' || roles[0] === 'quoted';
  const [key, variable] = isKey ? [newName, oldName] : [oldName, newName];
  const isVariable = name.file.findNameNodes(oldName).some((node) => node.startIndex === start);
  if (roles.length > 1 || !isVariable) return { start, end, text: newName };
  const text = roles[0] === 'key' || roles[0] === 'variable' ? `${key}: ${variable}` : newName;
  return { start, end, text, ...expandAttributeShorthand(name, key, variable) };
}

function createReplacements(
  file: SourceFile,
  renamed: readonly NameOccurrence[],
  { oldName, newName, isMember }: { oldName: string; newName: string; isMember: boolean },
): TextReplacement[] {
  const fileOccurrences = renamed.filter(({ name }) => name.file === file);
  const replacements = new Map<number, TextReplacement>();
  for (const start of findDocAndExportOffsets(
    file,
    fileOccurrences.map(({ name }) => name),
    oldName,
    isMember,
  ))
    replacements.set(start, { start, end: start + oldName.length, text: newName });
  for (const [offset, group] of Map.groupBy(fileOccurrences, ({ name }) => name.startIndex)) {
    const roles = group.map(({ role }) => role);
    if (group[0]) replacements.set(offset, createReplacement(group[0].name, roles, oldName, newName));
  }
  return [...replacements.values()].sort((a, b) => a.start - b.start);
}

/** Java compiles, and PHP autoloads, a top-level type only from the file of the same name. */
function getNewFileName(path: string, { name, qualifiedName, kind }: Declaration, newName: string): string | undefined {
  const [, stem, extension] = /([^/]+)(\.java|\.php)$/.exec(path) ?? [];
  const isPrimaryType = stem === name && TYPE_KINDS.includes(kind) && !qualifiedName.includes(`${name}.`);
  return isPrimaryType ? `${newName}${extension}` : undefined;
}

/** Finds the links between members that the language relates without a declaration. */
async function findImplicitLinks(
  resolver: NameResolver,
  target: AstNode,
  occurrences: readonly NameOccurrence[],
  files: readonly SourceFile[],
): Promise<DeclarationLink[]> {
  if (!getMemberContainer(target)) return [];
  const { path, text, semantics } = target.file;
  const links = semantics.findExports ? await findStructuralLinks(resolver, target, occurrences) : [];
  if (!DYNAMIC_GRAMMARS.includes(detectGrammar(path, text) ?? '')) return links;
  const duckTypingLinks = [
    ...links,
    ...(await resolver.retryAfterLoad(() => findDuckTypingLinks(resolver, occurrences, files))),
  ];
  const component = findConnectedComponent(target, occurrences, duckTypingLinks);
  return [
    ...duckTypingLinks,
    ...(await resolver.retryAfterLoad(() => findTestDoubleLinks(resolver, occurrences, component))),
  ];
}

/** Computes the edits that rename `declaration` and its references. It does not write files. */
export async function planRename(
  index: CodeIndex,
  path: string,
  declaration: Declaration,
  newName: string,
): Promise<RenamePlan> {
  const resolver = new NameResolver(index);
  const oldName = declaration.name;
  const target = await resolver.retryAfterLoad(() => findNameNode(resolver.getFile(path), declaration));
  if (!target)
    throw new CtxosError(
      'cannot_rename',
      `Cannot rename ${declaration.qualifiedName}: it has no identifier in the source. Use find and rename, with at.`,
    );
  const modulePath = findModulePath(resolver, target);
  await assertValidNewName(target, newName);
  await assertNotLibraryKey(resolver, target);
  // A Vue template can spell the prop `isOpen` as `is-open`.
  const templatePaths = resolver
    .findFilesMentioning(toKebabCase(oldName), path)
    .filter((otherPath) => otherPath.endsWith('.vue') && index.readText(otherPath)?.includes(toKebabCase(oldName)));
  const paths = [...new Set([...resolver.findFilesMentioning(oldName, path), ...templatePaths])];
  if (paths.reduce((sum, otherPath) => sum + (index.files.get(otherPath)?.size ?? 0), 0) > MAX_CHARACTERS) {
    throw new CtxosError(
      'too_large',
      `Cannot rename ${oldName}: the ${paths.length} files that mention it exceed the limit of ${MAX_CHARACTERS / 1e6} MB. Use find and replace on its callers.`,
    );
  }

  const { files, occurrences } = await collectOccurrences(resolver, paths, oldName);
  const component = modulePath
    ? new Set((await findModuleOccurrences(resolver, modulePath, occurrences)).map(({ identity }) => identity)).add(
        target,
      )
    : findConnectedComponent(target, occurrences, await findImplicitLinks(resolver, target, occurrences, files));
  const resolved = occurrences.filter(({ identity }) => component.has(identity));
  await assertRenameSafe(resolver, resolved, newName);
  const uncheckedSupertypes = await checkLibraryOverrides(resolver, resolved);

  const isMember = getMemberContainer(target) !== undefined || findReceiver(target) !== undefined;
  const inferred = modulePath ? [] : await inferOccurrences(resolver, target, occurrences, component, isMember);
  const renamed = [...resolved, ...inferred];
  const declaredComponent = modulePath ? component : findConnectedComponent(target, occurrences);
  const linkedMembers = resolved.filter(
    ({ name, identity }) => !declaredComponent.has(identity) && getMemberContainer(name),
  );
  return {
    files: files.map((file) => ({
      path: file.path,
      text: file.text,
      replacements: createReplacements(file, renamed, { oldName, newName, isMember }),
      inferredOffsets: [...linkedMembers, ...inferred].flatMap(({ name }) =>
        name.file === file ? name.startIndex : [],
      ),
      matchKinds: classifyMatches(file, oldName, occurrences, target),
    })),
    fileName: getNewFileName(path, declaration, newName),
    moduleMoves: modulePath ? listModuleMoves(resolver, modulePath, newName) : [],
    uncheckedSupertypes,
    dynamicLookups: await resolver.retryAfterLoad(() => findDynamicLookups(resolver, target)),
  };
}
