// Classifies one usage of a name, and finds the declarations that it selects.
import { selectText } from '../languages/node-selector.ts';
import { findBinding, findReceiver, getArgumentNodes, getCallableRule, listImportBindings } from './bindings.ts';
import { resolveShorthandSource } from './related-declarations.ts';
import { acceptsArgumentCount } from './resolve/calls.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { getReferentNames, type Referent } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

/**
 * Returns the declaration names of `referents`, following shorthand properties and filtering overloads by the arity of
 * `call`.
 */
export function resolveDeclarationNames(
  resolver: NameResolver,
  referents: readonly Referent[],
  call?: AstNode,
): AstNode[] {
  const names = new Set(getReferentNames(referents));
  for (const name of names)
    for (const origin of getReferentNames(resolveShorthandSource(resolver, name))) names.add(origin);
  if (!call?.file.semantics.hasOverloads || names.size < 2) return [...names];
  const matchingOverloads = [...names].filter(
    ({ parent }) => parent && getCallableRule(parent) && acceptsArgumentCount(parent, getArgumentNodes(call).length),
  );
  return matchingOverloads.length > 0 ? matchingOverloads : [...names];
}

/** Returns whether `usage`, which is no callee, reads a name rather than declaring, importing or exporting it. */
export function isValueUsage(usage: AstNode): boolean {
  return (
    !/^(export_specifier|jsx_closing_element|package_clause)$/.test(usage.parent?.type ?? '') &&
    !listImportBindings(usage.file).some(({ statement }) => statement.contains(usage)) &&
    (!findBinding(usage) || !!findReceiver(usage) || !!selectText(usage, '=shorthand_property_identifier'))
  );
}

/** In Java and Rust, a field and a method can share a name, and a member that is not called is the field. */
export const isFieldAccess = ({ file, type }: AstNode) =>
  file.path.endsWith('.java') || (file.path.endsWith('.rs') && type === 'field_identifier');

/** The arguments of a Rust macro are tokens, so a call among them has no call node. */
export const isCallInMacro = ({ parent, file, endIndex }: AstNode) =>
  parent?.type === 'token_tree' && file.text[endIndex] === '(';
