// Computes the methods of a Go type, through embedded types and installed packages.
import { selectNode, selectNodes } from '../languages/node-selector.ts';
import { splitQualifiedName } from '../languages/queries.ts';
import { findInstalledType, getPackageImportPath, type ScopedType } from './go-dependencies.ts';
import { formatGoSignature, formatGoType, getStandardMethods } from './go-signatures.ts';
import { findExtensionMembers, getSupertypeNodes } from './resolve/members.ts';
import { resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

export interface GoMethod {
  readonly signature: string;
  /** Undefined for a method that is declared outside the base. */
  readonly name?: AstNode | undefined;
  readonly needsPointer?: boolean;
}

export interface InterfaceMethods {
  readonly methods: Map<string, GoMethod>;
  /** The embedded interfaces whose methods are unknown, because their source is not installed. */
  readonly unknownTypes: string[];
}

export const isExported = (name: string) => /^\p{Lu}/u.test(name);
export const isMethodName = ({ parent }: AstNode) => parent?.type === 'method_declaration';

/** Returns the `type_spec` or `type_alias` that the type expression `type` names. */
export function resolveTypeDeclaration(resolver: NameResolver, type: AstNode): AstNode | undefined {
  const { name } = splitQualifiedName(type, type.file.queries);
  const referents = name.isName ? resolveName(resolver, name) : [];
  return referents.flatMap((referent) =>
    referent.name ? selectNodes(referent.name, '^=type_spec|type_alias') : [],
  )[0];
}

function findTypeDeclaration({ resolver, type }: ScopedType): ScopedType | undefined {
  const declaration = /^type_(spec|alias)$/.test(type.type) ? type : resolveTypeDeclaration(resolver, type);
  if (declaration) return { resolver, type: declaration };
  const qualifiedType = selectNode(type, '=qualified_type, =generic_type .type=qualified_type');
  return qualifiedType && !getStandardMethods(formatGoType(resolver, qualifiedType))
    ? findInstalledType({ resolver, type: qualifiedType })
    : undefined;
}

/** Follows `start` to a type literal or a type without source. `declarations` are those passed on the way. */
export function resolveUnderlyingType(start: ScopedType) {
  const declarations: ScopedType[] = [];
  let underlying = start;
  for (;;) {
    const declaration = findTypeDeclaration(underlying);
    const isNew = declaration && !declarations.some(({ type }) => type === declaration.type);
    const definition = isNew && selectNode(declaration.type, '.type');
    if (!definition) return { ...underlying, declarations };
    declarations.push(declaration);
    underlying = { resolver: declaration.resolver, type: definition };
  }
}

const createMethod = (resolver: NameResolver, name: AstNode): GoMethod => ({
  name: getPackageImportPath(resolver) ? undefined : name,
  signature: formatGoSignature(resolver, name.parent ?? name),
});

export function collectInterfaceMethods(start: ScopedType): InterfaceMethods {
  const result: InterfaceMethods = { methods: new Map(), unknownTypes: [] };
  const pendingTypes = new Map([[start.type, start]]);
  for (const pendingType of pendingTypes.values()) {
    const { resolver, type } = resolveUnderlyingType(pendingType);
    if (type.type === 'interface_type') {
      for (const name of selectNodes(type, 'method_elem .name'))
        result.methods.set(name.text, createMethod(resolver, name));
      for (const embeddedType of getSupertypeNodes(type))
        pendingTypes.set(embeddedType, { resolver, type: embeddedType });
      continue;
    }
    const standardMethods = getStandardMethods(formatGoType(resolver, type));
    if (!standardMethods) result.unknownTypes.push(type.text);
    for (const [name, signature] of Object.entries(standardMethods ?? {})) result.methods.set(name, { signature });
  }
  return result;
}

/**
 * Selects the method `name` of `start` as the compiler does: the only one at the shallowest depth of embedding. Returns
 * `unknown` if only an embedded type without source could have it.
 */
export function selectMethod(start: ScopedType, name: string): GoMethod | 'unknown' | undefined {
  const visitedTypes = new Set<AstNode>();
  let hasUnknownType = false;
  for (let level = [{ ...start, isPointer: false }]; level.length > 0;) {
    const nextLevel: typeof level = [];
    // A field of that name, which hides deeper methods, is undefined.
    const matches: (GoMethod | undefined)[] = [];
    for (const entry of level) {
      const { resolver, type, declarations } = resolveUnderlyingType(entry);
      // In `type B A`, B has the fields of A but not its methods.
      const owner = declarations.find((declaration) => declaration.type.type === 'type_spec');
      const ownName = owner && findExtensionMembers(owner.resolver, owner.type, name).find(isMethodName);
      if (ownName) {
        const needsPointer = !entry.isPointer && !!selectNode(ownName, '^ .receiver 0 .type=pointer_type');
        matches.push({ ...createMethod(owner.resolver, ownName), needsPointer });
      } else if (type.type === 'struct_type') {
        const fieldNames = selectNodes(type, 'field_declaration_list field_declaration .name+');
        if (fieldNames.some(({ text }) => text === name)) matches.push(undefined);
        for (const embeddedType of visitedTypes.has(type) ? [] : getSupertypeNodes(type)) {
          const isPointer = entry.isPointer || !!embeddedType.parent?.text.startsWith('*');
          nextLevel.push({ resolver, type: embeddedType, isPointer });
        }
        visitedTypes.add(type);
      } else if (entry.type !== start.type && (type.type === 'interface_type' || !owner)) {
        const { methods, unknownTypes } = collectInterfaceMethods({ resolver, type });
        if (methods.has(name)) matches.push(methods.get(name));
        hasUnknownType ||= unknownTypes.some((typeName) => !typeName.startsWith('sync.'));
      }
    }
    if (matches.length > 0) return matches.length === 1 ? matches[0] : undefined;
    level = nextLevel;
  }
  return hasUnknownType && isExported(name) ? 'unknown' : undefined;
}
