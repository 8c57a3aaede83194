// Narrows the type of a variable inside the branch of an `if` that tests it.
import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import { getContainerRule } from '../bindings.ts';
import type { AstNode } from '../syntax-tree.ts';
import { resolveSignatures } from './calls.ts';
import { evaluateNode, evaluateNodes } from './evaluate.ts';
import { resolveElementType, resolveSupertypes, withSupertypes } from './members.ts';
import type { NameResolver } from './resolver.ts';
import type { AbstractValue, AbstractValues } from './values.ts';

/** Returns the type of `variableName` if `condition` is true: by `instanceof`, `isinstance` or a type predicate. */
function inferTestedType(resolver: NameResolver, condition: AstNode, variableName: string): AbstractValues {
  const operator = selectText(condition, '.operator');
  if (condition.type === 'parenthesized_expression' || operator === '&&' || operator === 'and')
    return selectNodes(condition, '*').flatMap((operand) => inferTestedType(resolver, operand, variableName));
  if (operator === 'instanceof' && selectText(condition, '.left') === variableName)
    return evaluateNodes(resolver, selectNodes(condition, '.right'));
  const callee = selectNode(condition, '.function');
  if (!callee || selectText(condition, '.arguments 0') !== variableName) return [];
  if (callee.text === 'isinstance') {
    const types = evaluateNodes(resolver, selectNodes(condition, '.arguments 1'));
    return types.flatMap((type) => (type.kind === 'tuple' ? resolveElementType(resolver, [type]) : type));
  }
  return resolveSignatures(resolver, evaluateNode(resolver, callee)).flatMap(({ node }) =>
    evaluateNodes(resolver, selectNodes(node, '.return_type=type_predicate_annotation 0 .type')),
  );
}

/** Returns the type that the innermost enclosing test gives to `variable`, or [] if there is none. */
function inferNarrowedType(resolver: NameResolver, variable: AstNode): AbstractValues {
  for (let node: AstNode | null = variable; node?.parent; node = node.parent) {
    const condition = node.field === 'consequence' && selectNode(node.parent, '.condition');
    const values = condition ? inferTestedType(resolver, condition, variable.text) : [];
    if (values.length > 0) return values;
  }
  return [];
}

/** Replaces each alias in `values`, such as that of a union, with the types that it stands for. */
function expandAliases(resolver: NameResolver, values: AbstractValues): AbstractValues {
  const visitedAliases = new Set<AstNode>();
  const expand = (value: AbstractValue): AbstractValues => {
    if (value.kind !== 'node' || !getContainerRule(value.node)?.isAlias) return [value];
    if (visitedAliases.has(value.node)) return [];
    visitedAliases.add(value.node);
    return resolveSupertypes(resolver, value.node, value.generics).flatMap(expand);
  };
  return values.flatMap(expand);
}

/** Narrows the `declaredValues` of `variable` by the innermost enclosing test. An unrelated tested type is ignored. */
export function narrowValues(
  resolver: NameResolver,
  variable: AstNode,
  declaredValues: AbstractValues,
): AbstractValues {
  const testedValues = inferNarrowedType(resolver, variable);
  if (testedValues.length === 0) return declaredValues;
  if (declaredValues.length === 0) return testedValues;
  const selectSubtypes = (values: AbstractValues, supertypes: AbstractValues) =>
    values.filter((value) =>
      withSupertypes(resolver, [value]).some(
        (type) => type.kind === 'node' && supertypes.some((other) => other.kind === 'node' && other.node === type.node),
      ),
    );
  const [declaredTypes, testedTypes] = [expandAliases(resolver, declaredValues), expandAliases(resolver, testedValues)];
  // The declared types come first, because they have type arguments.
  const subtypes = [...selectSubtypes(declaredTypes, testedTypes), ...selectSubtypes(testedTypes, declaredTypes)];
  return subtypes.length > 0 ? subtypes : declaredValues;
}
