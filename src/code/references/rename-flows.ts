// In a structurally typed language, a value that is used as another type must keep that type's member names.
import { selectNode } from '../languages/node-selector.ts';
import { getContainerRule, getDeclaredName, isShorthand, listScopeBindings } from './bindings.ts';
import type { DeclarationLink, NameOccurrence } from './name-occurrence.ts';
import { getMemberContainer, resolveKeyMember } from './related-declarations.ts';
import { getContextualType } from './resolve/contextual-types.ts';
import { evaluateNode, evaluateReferent } from './resolve/evaluate.ts';
import { resolveElementType, resolveMember, resolveSupertypes } from './resolve/members.ts';
import { lookUpName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { type AbstractValues, getReferentNames } from './resolve/values.ts';
import type { AstNode, SourceFile } from './syntax-tree.ts';

/** Bounds the source that is searched for flows. Matches in the remainder are listed rather than renamed. */
const MAX_SEARCHED_CHARACTERS = 400_000;
const VALUE_TYPE = /^(identifier|shorthand_property_identifier|(member|call|await|non_null)_expression)$/;
const CONSUMER_TYPE = /^(arguments|array|object|spread_element|return_statement|jsx_expression)$/;

/** Lists the expressions in `file` whose position can have a contextual type. Literals are resolved by their keys. */
function listConsumedValues(file: SourceFile): readonly AstNode[] {
  return file.getOrCompute('consumed values', () => {
    const nodes = [file.root];
    for (const node of nodes) for (const child of node.namedChildren) nodes.push(child);
    return nodes.filter(
      ({ type, field, parent }) =>
        VALUE_TYPE.test(type) && (CONSUMER_TYPE.test(parent?.type ?? '') || /^(value|right|body)$/.test(field ?? '')),
    );
  });
}

function findFlowLinks(resolver: NameResolver, value: AstNode, name: string): DeclarationLink[] {
  const literal = selectNode(value, '^=spread_element ^=object');
  if (literal && listScopeBindings(literal, name).length > 0) return [];
  const findMembers = (values: AbstractValues) =>
    getReferentNames(resolveMember(resolver, [...values, ...resolveElementType(resolver, values)], name));
  const expectedMembers = findMembers(
    isShorthand(value)
      ? (resolveKeyMember(resolver, value) ?? []).flatMap((member) => evaluateReferent(resolver, member))
      : getContextualType(resolver, value),
  );
  if (expectedMembers.length === 0) return [];
  const actualMembers = findMembers(
    isShorthand(value)
      ? lookUpName(resolver, value).flatMap((variable) => evaluateReferent(resolver, variable))
      : evaluateNode(resolver, value),
  );
  // A value that already has one of the expected types needs no conversion.
  return actualMembers.flatMap((actual) =>
    expectedMembers.includes(actual) ? [] : expectedMembers.map((expected) => [actual, expected] as const),
  );
}

/** In `{ ...a, key }`, an untyped `key` replaces the member of `a`. */
function findSpreadLinks(
  resolver: NameResolver,
  { name, role, identity, resolution }: NameOccurrence,
): DeclarationLink[] {
  const literal = role !== 'variable' && resolution !== 'declared' && getMemberContainer(name);
  if (!literal || !getContainerRule(literal)?.isLiteral) return [];
  const members = resolveMember(resolver, resolveSupertypes(resolver, literal), name.text);
  return getReferentNames(members).map((member) => [identity, member]);
}

/** Links the same-named members of two types if a value of one is assigned, passed, returned or spread as the other. */
export async function findStructuralLinks(
  resolver: NameResolver,
  target: AstNode,
  occurrences: readonly NameOccurrence[],
): Promise<DeclarationLink[]> {
  const containers = occurrences.flatMap(({ name }) => getMemberContainer(name) ?? []);
  if (containers.length < 2) return [];
  const links: DeclarationLink[] = [];
  for (const occurrence of occurrences)
    links.push(...(await resolver.retryAfterLoad(() => findSpreadLinks(resolver, occurrence))));
  const typeNames = new Set(containers.flatMap((container) => getDeclaredName(container)?.text ?? []));
  const paths = new Set([
    target.file.path,
    ...containers.map(({ file }) => file.path),
    ...[target.text, ...typeNames].flatMap((name) => resolver.findFilesMentioning(name, target.file.path)),
  ]);
  let characterCount = 0;
  for (const path of paths) {
    if (characterCount > MAX_SEARCHED_CHARACTERS) break;
    const file = await resolver.retryAfterLoad(() => resolver.getFile(path));
    characterCount += file?.text.length ?? 0;
    for (const value of file ? listConsumedValues(file) : [])
      links.push(...(await resolver.retryAfterLoad(() => findFlowLinks(resolver, value, target.text))));
  }
  return links;
}
