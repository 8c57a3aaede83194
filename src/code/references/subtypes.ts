// Finds the types that extend or implement a type, in languages where they declare it.
import { selectNode, selectNodes } from '../languages/node-selector.ts';
import { getFileRole } from '../search/file-role.ts';
import { findBinding, getContainerRule, getDeclaredName } from './bindings.ts';
import { resolveImportedFiles } from './modules/index.ts';
import { getBaseName } from './modules/layout.ts';
import { buildWholeWordPattern } from './reference.ts';
import { evaluateNode } from './resolve/evaluate.ts';
import { getSupertypeNodes, resolveMember, withSupertypes } from './resolve/members.ts';
import { findDeclaredNames } from './resolve/modules.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

export interface Subtype {
  /** A type declaration, a Rust `impl` block, an anonymous class or an object literal. */
  readonly node: AstNode;
  /** The intermediate type, if `node` is not a direct subtype. */
  readonly parent?: AstNode | undefined;
  /** Go: the method that satisfies each of the interface's. */
  readonly methods?: ReadonlyMap<string, AstNode>;
  /** Go: true if only the pointer type satisfies the interface. */
  readonly needsPointer?: boolean;
  /** Go: the methods and embedded interfaces that could not be checked, because an external type declares them. */
  readonly unverifiedNames?: readonly string[];
  /** True if `node` does not name the type, or the name could not be resolved. */
  readonly matchedBy?: 'members' | 'name' | undefined;
}

type PathFilter = (path: string) => boolean;

/** Each searched file needs a syntax tree, and the tests of a framework have thousands of subtypes of its base classes. */
const MAX_TEST_FILES = 100;
const isTestPath = (path: string) => getFileRole(path) === 'test';

const SUBTYPE_KEYWORD =
  '(extends|implements|impl|include|prepend|extend|use|new|class|struct|object|interface|trait|extension|protocol|enum|record|actor|satisfies|type)';

/** Matches the text of each file that may declare a subtype of `name`, so that other files need no syntax tree. */
function buildSubtypePattern(path: string, name: string): RegExp {
  const word = buildWholeWordPattern(name);
  // Python has no semicolons, and the header of a class ends with a colon at the end of a line.
  if (/\.pyi?$/.test(path)) return new RegExp(String.raw`\bclass\s(?:(?!\):[ \t]*\r?\n)[^]){0,400}?${word}`, 'u');
  return new RegExp(String.raw`\b${SUBTYPE_KEYWORD}\b[^;]{0,400}?${word}|${word}[^=;\n]*= *\{`, 'u');
}

/** Maps each file that may refer to `type` to the names that it has there. */
async function collectLocalNames(resolver: NameResolver, type: AstNode, name: string, isSearched: PathFilter) {
  const { index } = resolver;
  const { path, text } = type.file;
  const hasDefault = /\bexport default\b|\bmodule\.exports =/.test(text);
  const stemPaths = hasDefault ? resolver.findFilesMentioning(getBaseName(path).replace(/\..*/, ''), path) : [];
  const namesByPath = new Map<string, Set<string>>();
  for (const otherPath of new Set([...resolver.findFilesMentioning(name, path), ...stemPaths].filter(isSearched))) {
    const imports = path.match(/\.(java|c|cs|rb|swift)$/) ? [] : (await index.getParseResult(otherPath))?.imports;
    const aliases = (imports ?? []).filter(
      (entry) =>
        entry.local &&
        entry.local !== name &&
        (entry.imported === name ||
          (hasDefault &&
            /^(default|\*)$/.test(entry.imported) &&
            resolveImportedFiles(index, otherPath, entry).includes(path))),
    );
    namesByPath.set(otherPath, new Set([name, ...aliases.map(({ local }) => local)]));
  }
  return namesByPath;
}

/** Returns the container that names `usage` as a supertype, or the object literal that `usage` is the type of. */
function findSubtypeNode(usage: AstNode): { node: AstNode; supertype: AstNode } | undefined {
  const container = usage.closest(getContainerRule);
  const supertype = container && getSupertypeNodes(container).find((type) => type.contains(usage));
  if (container && supertype && !getContainerRule(container)?.isLiteral) {
    const isInstantiation = container.type === 'object_creation_expression' && !selectNode(container, 'class_body');
    // A union such as `type A = B | C` is no subtype of its members.
    const isUnion = getContainerRule(container)?.isAlias && supertype.type === 'union_type';
    return isInstantiation || isUnion ? undefined : { node: container, supertype };
  }
  const declarator = usage.closest(({ type }) => /^(variable_declarator|satisfies_expression)$/.test(type));
  const [literal, type] = ['.value=object, 0=object', '.type 0, =satisfies_expression 1'].map(
    (selector) => declarator && selectNode(declarator, selector),
  );
  const isTopLevel = !usage.closest((outer) => outer.type === 'statement_block');
  return literal && type?.contains(usage) && isTopLevel ? { node: literal, supertype: type } : undefined;
}

async function findDirectSubtypes(resolver: NameResolver, type: AstNode, isSearched: PathFilter): Promise<Subtype[]> {
  const typeName = getDeclaredName(type);
  const subtypes: Subtype[] = [];
  for (const [path, names] of typeName ? await collectLocalNames(resolver, type, typeName.text, isSearched) : [])
    for (const name of names) {
      if (!buildSubtypePattern(path, name).test(resolver.index.readText(path) ?? '')) continue;
      if (!resolver.hasLoadedFile(path)) {
        resolver.remainingSubtypeCharacters -= resolver.index.files.get(path)?.size ?? 0;
        if (resolver.remainingSubtypeCharacters < 0) return subtypes;
      }
      for (const usage of (await resolver.retryAfterLoad(() => resolver.getFile(path)))?.findNameNodes(name) ?? []) {
        const { node, supertype } = findSubtypeNode(usage) ?? {};
        if (!node || !supertype || node === type) continue;
        const values = await resolver.retryAfterLoad(() => evaluateNode(resolver, supertype));
        // A declaration that merges with `type`, such as an interface and a class, has the same name and file.
        const isMatch = values.some(
          (value) =>
            value.kind === 'node' &&
            value.node.file.path === type.file.path &&
            getDeclaredName(value.node)?.text === typeName?.text &&
            (value.node.startIndex === type.startIndex || !!type.file.semantics.findExports),
        );
        if (isMatch) subtypes.push({ node });
        else if (values.length === 0 && supertype.endIndex === usage.endIndex)
          subtypes.push({ node, matchedBy: 'name' });
      }
    }
  return subtypes;
}

/** Returns whether so many test files name `type` that its subtypes are searched for only in other files. */
function isCommonInTests(resolver: NameResolver, type: AstNode): boolean {
  const name = getDeclaredName(type)?.text;
  return !!name && resolver.findFilesMentioning(name, type.file.path).filter(isTestPath).length > MAX_TEST_FILES;
}

/** Finds the direct and indirect subtypes of the container `type`, nearest first. */
export async function findDeclaredSubtypes(resolver: NameResolver, type: AstNode): Promise<Subtype[]> {
  const omitsTests = (!resolver.includesTestSubtypes && !isTestPath(type.file.path)) || isCommonInTests(resolver, type);
  const subtypes = new Map<AstNode, Subtype>([[type, { node: type }]]);
  for (const { node, matchedBy } of subtypes.values()) {
    const isNodeCommon = omitsTests || isCommonInTests(resolver, node);
    const isSearched: PathFilter = (path) => !isNodeCommon || path === node.file.path || !isTestPath(path);
    if (isNodeCommon) resolver.hasSkippedTests = true;
    // The implementors of a Rust subtrait have their own `impl` of `type`, and an extension's name is not a new type.
    const isLeaf = node !== type && (node.type === 'trait_item' || selectNode(node, getContainerRule(node)?.extends));
    for (const subtype of isLeaf ? [] : await findDirectSubtypes(resolver, node, isSearched))
      subtypes.getOrInsert(subtype.node, {
        ...subtype,
        parent: node === type ? undefined : node,
        matchedBy: matchedBy ?? subtype.matchedBy,
      });
  }
  return [...subtypes.values()].slice(1);
}

/** Lists the required members of a TypeScript interface or a Python protocol, which a class can match implicitly. */
function listStructuralMembers(type: AstNode): AstNode[] {
  if (type.type === 'class_definition')
    return /\bProtocol\b/.test(selectNode(type, '.superclasses')?.text ?? '')
      ? selectNodes(type, '.body function_definition|decorated_definition').flatMap((member) =>
          selectNodes(member, '.name, .definition .name'),
        )
      : [];
  return type.file.semantics.findExports && type.type === 'interface_declaration'
    ? selectNodes(type, '.body * .name').filter(({ file, endIndex }) => file.text[endIndex] !== '?')
    : [];
}

/** Finds the classes that have a member for each that `type` requires. Member types are not compared. */
export async function findStructuralSubtypes(resolver: NameResolver, type: AstNode): Promise<Subtype[]> {
  const { path } = type.file;
  const members = await resolver.retryAfterLoad(() =>
    withSupertypes(resolver, [{ kind: 'node', node: type }]).flatMap((value) =>
      value.kind === 'node' ? listStructuralMembers(value.node) : [],
    ),
  );
  const countFiles = ({ text }: AstNode) => resolver.findFilesMentioning(text, path).length;
  const [rarest] = listStructuralMembers(type)
    .filter((member) => findBinding(member)?.binder.denotes === 'declaration')
    .sort((a, b) => countFiles(a) - countFiles(b));
  if (!rarest) return [];
  const methodNames = await resolver.retryAfterLoad(() =>
    findDeclaredNames(
      resolver,
      { originPath: path, name: rarest.text },
      ({ parent }, declarations) => declarations[parent]?.kind === 'class',
    ),
  );
  const subtypes: Subtype[] = [];
  for (const node of new Set(methodNames.flatMap((name) => findBinding(name)?.scope ?? []))) {
    const hasMember = ({ text }: AstNode) =>
      resolveMember(resolver, [{ kind: 'node', node }], text).some(({ name }) => name);
    if (node !== type && (await resolver.retryAfterLoad(() => members.every(hasMember))))
      subtypes.push({ node, matchedBy: 'members' });
  }
  return subtypes;
}
