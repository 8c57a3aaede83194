import { selectNode, selectNodes } from '../../languages/node-selector.ts';
import { splitQualifiedName } from '../../languages/queries.ts';
import {
  findEnclosingScope,
  getCallableRule,
  getContainerRule,
  getDeclaredName,
  listScopeBindings,
} from '../bindings.ts';
import { listImplicitlyVisibleFiles } from '../modules/index.ts';
import type { AstNode } from '../syntax-tree.ts';
import { applyTypeArguments } from './calls.ts';
import { evaluateNode } from './evaluate.ts';
import { isCollectionType, resolveLibraryType } from './library.ts';
import { findDeclaredNames, resolveModuleExport } from './modules.ts';
import { resolveName } from './names.ts';
import type { NameResolver } from './resolver.ts';
import {
  type AbstractValue,
  type AbstractValues,
  deduplicateValues,
  EXTERNAL_REFERENTS,
  EXTERNAL_VALUES,
  type Generics,
  isExternalValue,
  type Referent,
} from './values.ts';

export function getSupertypeNodes(node: AstNode): readonly AstNode[] {
  const supertypes = getContainerRule(node)?.supertypes ?? 'none';
  return typeof supertypes === 'string' ? selectNodes(node, supertypes) : supertypes(node);
}

/** In TypeScript's `extends A<B>`, the type arguments are a sibling of the expression `A`. */
function evaluateSupertype(resolver: NameResolver, type: AstNode, generics: Generics): AbstractValues {
  const values = evaluateNode(resolver, type, generics);
  const typeArguments = selectNodes(type, '^=extends_clause .type_arguments *').map(
    (argument) => () => evaluateNode(resolver, argument, generics),
  );
  if (typeArguments.length === 0) return values;
  if (!isExternalValue(values)) return applyTypeArguments(values, typeArguments);
  return isCollectionType(type.text) ? resolveLibraryType(type.text, typeArguments) : values;
}

export function resolveSupertypes(resolver: NameResolver, node: AstNode, generics?: Generics): AbstractValues {
  return getSupertypeNodes(node).flatMap((type) => evaluateSupertype(resolver, type, generics));
}

/** Returns `values` with their transitive supertypes and alias targets. */
export function withSupertypes(resolver: NameResolver, values: AbstractValues): AbstractValues {
  const expanded = [...values];
  const visited = new Set<AstNode>();
  for (const value of expanded) {
    if (value.kind !== 'node' || visited.has(value.node)) continue;
    visited.add(value.node);
    expanded.push(...resolveSupertypes(resolver, value.node, value.generics));
  }
  return expanded;
}

/** Returns the type that owns the members of `scope`, a container or a method. */
export function resolveOwnerType(resolver: NameResolver, scope: AstNode): AbstractValues {
  const ownerNode = selectNode(scope, getContainerRule(scope)?.extends ?? getCallableRule(scope)?.owner);
  const values = ownerNode ? evaluateNode(resolver, ownerNode).filter(({ kind }) => kind === 'node') : [];
  return values.length > 0 || !getContainerRule(scope) ? values : [{ kind: 'node', node: scope }];
}

/** Finds members declared outside `type`: Go methods, Rust `impl` blocks, extensions and partial classes. */
export function findExtensionMembers(resolver: NameResolver, type: AstNode, name: string): readonly AstNode[] {
  const { path, semantics } = type.file;
  const typeName = semantics.hasOpenTypes && getDeclaredName(type)?.text;
  if (!typeName) return [];
  return resolver.runStep('extension members', `${path}\0${type.startIndex}\0${name}`, true, () => {
    const visibleFiles = listImplicitlyVisibleFiles(resolver.index, path);
    const candidatePaths = visibleFiles.length > 0 ? visibleFiles : resolver.findFilesMentioning(typeName, path);
    const candidates = findDeclaredNames(resolver, { searchPaths: candidatePaths, originPath: path, name }, (entry) =>
      `.${entry.qualifiedName}`.endsWith(`.${typeName}.${name}`),
    );
    return candidates.filter((member) => {
      const containerNode =
        member.closest((node) => selectNode(node, getCallableRule(node)?.owner) || getContainerRule(node)) ??
        findEnclosingScope(member);
      // A reopened Ruby class or a C# partial class is the same type.
      const isPartialClass =
        containerNode.type === type.type &&
        (path.endsWith('.rb') || /\bpartial\b/.test(containerNode.text.slice(0, 200)));
      return (
        isPartialClass ||
        resolveOwnerType(resolver, containerNode).some((owner) => owner.kind === 'node' && owner.node === type)
      );
    });
  });
}

function findInheritedMembers(
  resolver: NameResolver,
  node: AstNode,
  name: string,
  generics?: Generics,
): readonly Referent[] {
  const container = getContainerRule(node);
  const inheritedMembers: Referent[] = [];
  for (const type of getSupertypeNodes(node)) {
    const embedded = node.type === 'struct_type' && splitQualifiedName(type, node.file.queries).name;
    if (embedded && embedded.text === name) return resolveName(resolver, embedded);
    const members = resolveMember(resolver, evaluateSupertype(resolver, type, generics), name);
    if (!container?.isAlias && members.some((member) => member.name)) return members;
    inheritedMembers.push(...members);
  }
  return inheritedMembers;
}

function resolveValueMember(resolver: NameResolver, value: AbstractValue, name: string): readonly Referent[] {
  if (value.kind === 'module') return resolveModuleExport(resolver, value.files, name);
  if (value.kind === 'list' && value.key)
    return [{ values: EXTERNAL_VALUES }, { values: resolver.evaluateLazyValues(value.element) }];
  if (value.kind !== 'node' || !getContainerRule(value.node)) return EXTERNAL_REFERENTS;
  const { node, generics } = value;
  return resolver.runStep<Referent>(`member ${name}`, node, !generics, () => {
    const ownBindings = listScopeBindings(node, name).filter(
      (entry) => entry.binder.denotes !== 'placeholder' && entry.node !== node,
    );
    const declared = ownBindings.filter(({ binder }) => binder.scope !== 'type');
    const inheritedMembers = declared.length === 0 ? findInheritedMembers(resolver, node, name, generics) : [];
    // An assignment to `self.x` declares `x` only if there is no other declaration.
    const assigned =
      inheritedMembers.some((entry) => entry.name) &&
      !ownBindings.some(({ binder }) => binder.type && binder.names === '.pattern')
        ? []
        : ownBindings;
    const names = new Set([
      ...(declared.length > 0 ? declared : assigned).map((entry) => entry.name),
      ...findExtensionMembers(resolver, node, name),
      ...((node.file.semantics.findAddedMembers?.(node, name) ?? []) as AstNode[]),
    ]);
    return names.size > 0 ? [...names].map((member) => ({ name: member, generics })) : inheritedMembers;
  });
}

export function resolveMember(resolver: NameResolver, values: AbstractValues, name: string): readonly Referent[] {
  return deduplicateValues(values).flatMap((value) => resolveValueMember(resolver, value, name));
}

/** Returns the element type of the collections in `values`. `index` selects one item of a tuple. */
export function resolveElementType(resolver: NameResolver, values: AbstractValues, index?: number): AbstractValues {
  return withSupertypes(resolver, values).flatMap((value) => {
    if (value.kind === 'list') return resolver.evaluateLazyValues(value.element);
    if (value.kind === 'tuple')
      return (index === undefined ? value.items : [value.items[index]]).flatMap((item) =>
        resolver.evaluateLazyValues(item),
      );
    return value.kind === 'external' ? EXTERNAL_VALUES : [];
  });
}
