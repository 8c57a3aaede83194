// Finds the remaining uses of the declarations that a change removes.
import { posix } from 'node:path';
import type { Declaration } from '../languages/parse-result.ts';
import { findBinding, findReceiver, isShorthand, listImportBindings } from '../references/bindings.ts';
import { getModuleSystem, listImplicitlyVisibleFiles } from '../references/modules/index.ts';
import { findOverriddenMembers, getMemberContainer } from '../references/related-declarations.ts';
import { classifyByPath, classifyMatches, findWordOffsets, type MatchKind } from '../references/rename-matches.ts';
import { collectOccurrences, findConnectedComponent } from '../references/rename-occurrences.ts';
import { findNameNode } from '../references/resolve/modules.ts';
import { NameResolver } from '../references/resolve/resolver.ts';
import { getReferentNames } from '../references/resolve/values.ts';
import { getFileRole } from '../search/file-role.ts';
import { createMentions, type Mention, sortMentions } from './mentions.ts';
import { createOffsetMapper } from './offset-mapping.ts';
import type { StagedProject } from './staged-project.ts';

export interface RemovedDeclaration {
  /** The file's path before the change. */
  readonly path: string;
  readonly declaration: Declaration;
  /** The files to which the change adds a declaration of the same name. */
  readonly newPaths: readonly string[];
}

export interface DeletionReport {
  readonly kind: 'deletion';
  /** The removed symbols that `mentions` use. */
  readonly names: readonly string[];
  /** `use` is a resolved reference, and `string` a match by name only. */
  readonly mentions: readonly Mention[];
  /** The removed symbols that were not looked up, because of `MAX_LOOKUPS` or `MAX_CHARACTERS`. */
  readonly uncheckedNames: readonly string[];
}

const MAX_LOOKUPS = 200;
/** The amount of source that the lookups of one change may parse. */
const MAX_CHARACTERS = 6_000_000;

async function findRemainingUses(
  project: StagedProject,
  resolver: NameResolver,
  paths: readonly string[],
  { path, declaration, newPaths }: RemovedDeclaration,
): Promise<Mention[]> {
  const { name } = declaration;
  const target = await resolver.retryAfterLoad(() => findNameNode(resolver.getFile(path), declaration));
  // Calls of a removed override reach the inherited member.
  if (!target || (await resolver.retryAfterLoad(() => getReferentNames(findOverriddenMembers(resolver, target))))[0])
    return [];
  const { files, occurrences } = await collectOccurrences(resolver, [...new Set([path, ...paths])], name);
  const isMember = getMemberContainer(target) !== undefined || findReceiver(target) !== undefined;
  const component = findConnectedComponent(target, occurrences);
  const uses = occurrences.filter(
    ({ name: node, identity, linkedDeclarations }) =>
      node !== target &&
      (isMember ? linkedDeclarations.includes(target) : component.has(identity)) &&
      (!findBinding(node) ||
        isShorthand(node) ||
        listImportBindings(node.file).some(({ statement }) => statement.contains(node))),
  );
  return files.flatMap((file) => {
    const currentPath = project.staged.moves.get(file.path) ?? file.path;
    const text = project.readText(currentPath);
    // If the symbol moved, a file that the change edits is assumed to import it from its new module.
    const seesNewDeclaration = newPaths.some(
      (newPath) =>
        (project.changedPaths.has(currentPath) && !path.endsWith('.go')) ||
        newPath === currentPath ||
        (posix.dirname(newPath) === posix.dirname(path) && listImplicitlyVisibleFiles(project.index, path).length > 0),
    );
    if (text === undefined || seesNewDeclaration) return [];
    const mapOffset = createOffsetMapper(file.text, text);
    const useOffsets = new Set(uses.flatMap(({ name: node }) => (node.file === file ? node.startIndex : [])));
    const matches = [...classifyMatches(file, name, occurrences, target)].flatMap(([oldOffset, kind]) => {
      const isRemovedCode = file.path === path && declaration.docStart <= oldOffset && oldOffset < declaration.end;
      const offset = isRemovedCode || (kind !== 'use' && !useOffsets.has(oldOffset)) ? undefined : mapOffset(oldOffset);
      return offset === undefined ? [] : { offset, kind: (useOffsets.has(oldOffset) ? 'use' : 'string') as MatchKind };
    });
    return createMentions(currentPath, text, matches);
  });
}

/** Matches a top-level name in the templates, configuration and other languages that may load it by name. */
function findForeignMentions(project: StagedProject, { path, declaration, newPaths }: RemovedDeclaration): Mention[] {
  const { name, parent } = declaration;
  if (parent >= 0 || newPaths.length > 0 || !/[_\p{Lu}]/u.test(name.slice(1))) return [];
  const { readText } = project.index;
  return project
    .findFilesMentioning(name)
    .filter(
      (otherPath) =>
        getModuleSystem(otherPath, readText) !== getModuleSystem(path, readText) &&
        getFileRole(otherPath) !== 'derived',
    )
    .flatMap((otherPath) => {
      const [text = '', kind] = [project.readText(otherPath), classifyByPath(otherPath)];
      return createMentions(
        otherPath,
        text,
        findWordOffsets(text, name).map((offset) => ({ offset, kind })),
      );
    });
}

export async function createDeletionReport(
  project: StagedProject,
  removedDeclarations: readonly RemovedDeclaration[],
): Promise<DeletionReport> {
  const resolver = new NameResolver(project.index);
  const [names, uncheckedNames, parsedPaths] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const mentions: Mention[][] = [];
  let characterCount = 0;
  for (const [lookupCount, removed] of removedDeclarations.entries()) {
    const { name, qualifiedName } = removed.declaration;
    const paths = (lookupCount < MAX_LOOKUPS ? resolver.findFilesMentioning(name, removed.path) : []).filter((path) =>
      project.hasFile(project.staged.moves.get(path) ?? path),
    );
    const size = paths.reduce(
      (sum, path) => sum + (parsedPaths.has(path) ? 0 : (project.index.files.get(path)?.size ?? 0)),
      0,
    );
    if (lookupCount >= MAX_LOOKUPS || characterCount + size > MAX_CHARACTERS) {
      uncheckedNames.add(qualifiedName);
      continue;
    }
    characterCount += size;
    for (const path of paths) parsedPaths.add(path);
    const uses = paths.length > 0 ? await findRemainingUses(project, resolver, paths, removed) : [];
    mentions.push([...uses, ...findForeignMentions(project, removed)]);
    if (mentions.at(-1)?.length) names.add(qualifiedName);
  }
  return {
    kind: 'deletion',
    names: [...names],
    mentions: sortMentions(mentions.flat()),
    uncheckedNames: [...uncheckedNames],
  };
}
