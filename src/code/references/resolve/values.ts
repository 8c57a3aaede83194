import type { AstNode } from '../syntax-tree.ts';

/** Values that are computed on demand. */
export type LazyValues = () => AbstractValues;

/** The type arguments in scope, keyed by the name node of each type parameter. */
export type Generics = ReadonlyMap<AstNode, LazyValues> | undefined;

/** A type and its instances are one value, because static and instance members rarely share a name. */
export type AbstractValue =
  /** A container or a callable. */
  | { readonly kind: 'node'; readonly node: AstNode; readonly generics?: Generics }
  | { readonly kind: 'module'; readonly files: readonly string[] }
  | { readonly kind: 'list'; readonly element: LazyValues; readonly key?: LazyValues | undefined }
  | { readonly kind: 'tuple'; readonly items: readonly LazyValues[] }
  /** A value that is declared outside the base. */
  | { readonly kind: 'external' };

/** The possible values of an expression. Empty if unknown. */
export type AbstractValues = readonly AbstractValue[];

/** The target of a reference: the `name` node of its declaration, or `values` if the base does not declare it. */
export interface Referent {
  readonly name?: AstNode;
  readonly generics?: Generics;
  readonly values?: AbstractValues;
  /** True if no binding was found, so the name is assumed to be a built-in global. */
  readonly isFree?: boolean;
}

export const EXTERNAL_VALUES: AbstractValues = [{ kind: 'external' }];
export const EXTERNAL_REFERENTS: readonly Referent[] = [{ values: EXTERNAL_VALUES }];

const MAX_VALUES = 24;

export function deduplicateValues(values: AbstractValues): AbstractValues {
  if (values.length < 2) return values;
  const getIdentity = (value: AbstractValue) =>
    value.kind === 'node' ? value.node : value.kind === 'external' ? EXTERNAL_VALUES : value;
  const seen = new Set<unknown>();
  return values.filter((value) => !seen.has(getIdentity(value)) && seen.add(getIdentity(value))).slice(0, MAX_VALUES);
}

export const isExternalValue = (values: AbstractValues): boolean =>
  values.length > 0 && values.every(({ kind }) => kind === 'external');
export const getReferentNames = (referents: readonly Referent[]): AstNode[] =>
  referents.flatMap(({ name }) => name ?? []);
