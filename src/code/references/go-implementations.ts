// Finds the Go types that satisfy an interface, by comparing method sets.
import { selectNode } from '../languages/node-selector.ts';
import {
  collectInterfaceMethods,
  type InterfaceMethods,
  isExported,
  isMethodName,
  resolveTypeDeclaration,
  resolveUnderlyingType,
  selectMethod,
} from './go-method-sets.ts';
import { areSignaturesCompatible, hasBaseType } from './go-signatures.ts';
import { getParentDirectory, sortByProximity } from './modules/layout.ts';
import { buildWholeWordPattern } from './reference.ts';
import { findNameNode } from './resolve/modules.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { Subtype } from './subtypes.ts';
import type { AstNode } from './syntax-tree.ts';

/** Candidates must declare or inherit one of this many of the interface's rarest methods. */
const MAX_SEED_METHODS = 2;
/** Bounds the files, nearest first, that are read and that are parsed to find types with only promoted methods. */
const MAX_SCANNED_FILES = 2000;
const MAX_WRAPPER_FILES = 60;
const EMBEDDED_QUALIFIED_TYPE = /struct ?\{(?:[^{}]*?[\n;])?[ \t]*\*?\w+\.(\p{Lu}\w*)[ \t]*(?:[`;}\r\n]|\/\/)/gu;

const getPackageDirectory = (node: AstNode | undefined) => node && getParentDirectory(node.file.path);

function matchInterface(resolver: NameResolver, node: AstNode, expected: InterfaceMethods): Subtype | undefined {
  if (node.type !== 'type_spec' || resolveUnderlyingType({ resolver, type: node }).type.type === 'interface_type')
    return undefined;
  const methods = new Map<string, AstNode>();
  const unverifiedNames = [...expected.unknownTypes];
  let needsPointer = false;
  for (const [name, expectedMethod] of expected.methods) {
    const method = selectMethod({ resolver, type: node }, name);
    if (method === 'unknown') {
      unverifiedNames.push(name);
      continue;
    }
    if (!method || !areSignaturesCompatible(method.signature, expectedMethod.signature)) return undefined;
    if (!isExported(name) && getPackageDirectory(method.name) !== getPackageDirectory(expectedMethod.name))
      return undefined;
    if (method.name && isMethodName(method.name)) methods.set(name, method.name);
    needsPointer ||= method.needsPointer ?? false;
  }
  return { node, methods, needsPointer, unverifiedNames };
}

/** Finds the types and interfaces that declare a method called `name`. */
async function findMethodOwners(resolver: NameResolver, name: string, originPath: string): Promise<AstNode[]> {
  const owners: AstNode[] = [];
  for (const path of resolver.findFilesMentioning(name, originPath))
    for (const declaration of (await resolver.index.getParseResult(path))?.declarations ?? []) {
      if (declaration.name !== name || declaration.kind !== 'method') continue;
      const owner = await resolver.retryAfterLoad(() => {
        const method = findNameNode(resolver.getFile(path), declaration)?.parent;
        const receiverType = method && selectNode(method, '.receiver 0 .type');
        return receiverType
          ? resolveTypeDeclaration(resolver, receiverType)
          : method?.closest(({ type }) => type === 'type_spec');
      });
      if (owner) owners.push(owner);
    }
  return owners;
}

/** Finds the type declarations that may embed `type` or be defined as it. */
async function findEmbeddingTypes(resolver: NameResolver, type: AstNode): Promise<AstNode[]> {
  const name = selectNode(type, '.name')?.text ?? '';
  const embedding = new RegExp(
    String.raw`(^|[{;=]|^\s*(type )?\w+(\[.*\])? )[ \t]*\*?(\w+\.)?${buildWholeWordPattern(name)}(\[.*\])?[ \t]*([\x60"};]|/[/*]|\r?$)`,
    'mu',
  );
  const embeddingTypes: AstNode[] = [];
  for (const path of resolver.findFilesMentioning(name, type.file.path)) {
    if (!embedding.test(resolver.index.readText(path) ?? '')) continue;
    for (const usage of (await resolver.retryAfterLoad(() => resolver.getFile(path)))?.findNameNodes(name) ?? []) {
      const parent = usage.closest((outer) => !/^(qualified|generic)_type$/.test(outer.type));
      const isEmbedded = parent && /^(field_declaration|type_elem)$/.test(parent.type) && !selectNode(parent, '.name');
      const declaration = usage.closest((outer) => /^type_(spec|alias)$/.test(outer.type));
      if (declaration && (isEmbedded || parent === declaration)) embeddingTypes.push(declaration);
    }
  }
  return embeddingTypes;
}

/** Finds the structs that embed a type of another package, from which they may get every method of an interface. */
async function findWrapperTypes(resolver: NameResolver, originPath: string): Promise<AstNode[]> {
  const wrappers: AstNode[] = [];
  let fileCount = 0;
  for (const path of sortByProximity(resolver.findFilesMentioning('struct', originPath), originPath).slice(
    0,
    MAX_SCANNED_FILES,
  )) {
    const matches = [...(resolver.index.readText(path) ?? '').matchAll(EMBEDDED_QUALIFIED_TYPE)];
    if (matches.length === 0) continue;
    if (++fileCount > MAX_WRAPPER_FILES) break;
    const file = await resolver.retryAfterLoad(() => resolver.getFile(path));
    for (const { 1: name = '', index } of matches) {
      const usage = file?.findNameNodes(name).find(({ startIndex }) => startIndex > index);
      const declaration = usage?.closest(({ type }) => type === 'type_spec');
      if (declaration) wrappers.push(declaration);
    }
  }
  return wrappers;
}

/** Finds the concrete types `T` of which `T` or `*T` satisfies `interfaceNode`, a `type_spec`. */
export async function findGoImplementations(resolver: NameResolver, interfaceNode: AstNode): Promise<Subtype[]> {
  const expected = await resolver.retryAfterLoad(() =>
    resolveUnderlyingType({ resolver, type: interfaceNode }).type.type === 'interface_type'
      ? collectInterfaceMethods({ resolver, type: interfaceNode })
      : undefined,
  );
  if (!expected) return [];
  const { path } = interfaceNode.file;
  const countFiles = (name: string) => resolver.findFilesMentioning(name, path).length;
  // No type outside the base can have these methods.
  const localNames = [...expected.methods].flatMap(([name, method]) =>
    method.name && (!isExported(name) || hasBaseType(method.signature)) ? name : [],
  );
  const seedNames = (localNames.length > 0 ? localNames : [...expected.methods.keys()]).sort(
    (a, b) => countFiles(a) - countFiles(b),
  );
  const candidates = new Set([interfaceNode]);
  for (const name of seedNames.slice(0, MAX_SEED_METHODS))
    for (const owner of await findMethodOwners(resolver, name, path)) candidates.add(owner);
  const subtypes: Subtype[] = [];
  for (const candidate of seedNames.length > 0 ? candidates : []) {
    for (const embeddingType of await findEmbeddingTypes(resolver, candidate)) candidates.add(embeddingType);
    const subtype = await resolver.retryAfterLoad(() => matchInterface(resolver, candidate, expected));
    if (subtype) subtypes.push(subtype);
  }
  const mayBePromoted = seedNames.length > 0 && localNames.length === 0;
  const wrappers = new Set(mayBePromoted ? await findWrapperTypes(resolver, path) : []);
  for (const wrapper of wrappers) {
    if (candidates.has(wrapper)) continue;
    const subtype = await resolver.retryAfterLoad(() => matchInterface(resolver, wrapper, expected));
    // Without the embedded type's source, nothing suggests a match.
    if (!subtype || subtype.unverifiedNames?.length) continue;
    subtypes.push(subtype);
    for (const embeddingType of await findEmbeddingTypes(resolver, wrapper)) wrappers.add(embeddingType);
  }
  return subtypes;
}
