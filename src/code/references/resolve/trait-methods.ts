// Rust calls a trait's method on any type that implements it, which includes a library's types.
import { selectNode } from '../../languages/node-selector.ts';
import { getDeclaredName } from '../bindings.ts';
import { isLibraryMemberName } from '../library-member-names.ts';
import { AstNode } from '../syntax-tree.ts';
import { resolveOwnerType, resolveSupertypes } from './members.ts';
import { findDeclaredNames } from './modules.ts';
import { lookUpName } from './names.ts';
import type { NameResolver } from './resolver.ts';
import type { AbstractValues, Referent } from './values.ts';

function isTraitInScope(resolver: NameResolver, method: AstNode, usage: AstNode): boolean {
  const trait = method.closest(({ type }) => type === 'trait_item');
  const traitName = trait && getDeclaredName(trait);
  if (!traitName) return false;
  const node = new AstNode(usage.file, usage.parent, 'type_identifier', null, usage.startIndex, usage.endIndex);
  Object.defineProperty(node, 'text', { value: traitName.text });
  return lookUpName(resolver, node).some(({ name }) => name === traitName);
}

/** True if the file of a type in `values` implements the trait of `method` for that type. */
function isImplementedBy(resolver: NameResolver, method: AstNode, values: AbstractValues): boolean {
  const trait = method.closest(({ type }) => type === 'trait_item');
  const hasNode = (candidates: AbstractValues, node: AstNode | undefined) =>
    candidates.some((candidate) => candidate.kind === 'node' && candidate.node === node);
  return values.some(
    (value) =>
      value.kind === 'node' &&
      value.node.parent?.namedChildren.some(
        (item) =>
          selectNode(item, '=impl_item .trait') &&
          hasNode(resolveOwnerType(resolver, item), value.node) &&
          hasNode(resolveSupertypes(resolver, item), trait),
      ),
  );
}

/** Resolves the call of `name` on `receiverValues`, which do not declare it, to the only trait in scope that does. */
export function findTraitMethods(
  resolver: NameResolver,
  receiverValues: AbstractValues,
  name: AstNode,
): readonly Referent[] {
  const { path, text } = name.file;
  const isMethodCall = path.endsWith('.rs') && text[name.startIndex - 1] === '.' && text[name.endIndex] === '(';
  if (!isMethodCall || receiverValues.length === 0) return [];
  // A library's trait can have a common name too, so that needs an `impl` for the receiver's type.
  const isCommonName = isLibraryMemberName(name.text);
  if (isCommonName && receiverValues.every(({ kind }) => kind !== 'node')) return [];
  const methods = resolver
    .runStep('trait methods', name.text, true, () =>
      findDeclaredNames(
        resolver,
        { originPath: path, name: name.text },
        ({ parent }, declarations) => declarations[parent]?.kind === 'interface',
      ),
    )
    .filter(
      (method) =>
        (!isCommonName || isImplementedBy(resolver, method, receiverValues)) && isTraitInScope(resolver, method, name),
    );
  return methods.length === 1 ? methods.map((method) => ({ name: method })) : [];
}
