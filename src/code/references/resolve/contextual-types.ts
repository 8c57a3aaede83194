// Contextual typing: infers the type of a literal, or of a callback's parameters, from the type that its position
// expects.

import { selectNode, selectNodes, stripQuotes } from '../../languages/node-selector.ts';
import { splitQualifiedName } from '../../languages/queries.ts';
import {
  findNearAncestor,
  findReceiver,
  getArgumentNodes,
  getCallableRule,
  getContainerRule,
  getExpressionForm,
} from '../bindings.ts';
import type { AstNode } from '../syntax-tree.ts';
import {
  findParametersByName,
  instantiateSignature,
  isVariadic,
  listPositionalParameters,
  resolveSignatures,
  type Signature,
} from './calls.ts';
import { evaluateNode, evaluateNodes, evaluateReferent } from './evaluate.ts';
import { resolveElementType, resolveMember, withSupertypes } from './members.ts';
import { findCopiedObject } from './python-library.ts';
import type { NameResolver } from './resolver.ts';
import {
  type AbstractValues,
  deduplicateValues,
  EXTERNAL_REFERENTS,
  isExternalValue,
  type Referent,
} from './values.ts';

const getCallee = (call: AstNode) => selectNode(call, call.file.queries.calls[call.type]);
const findCallWithArgument = (argument: AstNode) =>
  findNearAncestor(argument, (outer) => getCallee(outer) && getArgumentNodes(outer).includes(argument));

function evaluateCallee(resolver: NameResolver, call: AstNode): AbstractValues {
  const callee = getCallee(call);
  return callee
    ? evaluateNode(resolver, callee === call ? splitQualifiedName(call, call.file.queries).name : callee)
    : [];
}

function resolveParameterType(
  resolver: NameResolver,
  { node, generics }: Signature,
  parameterIndex: number,
): AbstractValues {
  const parameters = listPositionalParameters(node);
  const variadicIndex = parameters.findIndex(isVariadic);
  const isVariadicArgument = variadicIndex >= 0 && parameterIndex >= variadicIndex;
  const parameter = parameters[isVariadicArgument ? variadicIndex : parameterIndex];
  const type = parameter ? evaluateNodes(resolver, selectNodes(parameter, '.type'), generics) : [];
  return isVariadicArgument && parameter?.text.startsWith('...')
    ? resolveElementType(resolver, type, parameterIndex - variadicIndex)
    : type;
}

/** True for a call that returns its argument as a stated type, such as `ref<T>(value)`. */
function isCastCall(call: AstNode | undefined): boolean {
  const form = call?.type === 'call_expression' && getExpressionForm(call);
  return typeof form === 'object' && 'cast' in form;
}

/** True for a call that returns its argument with the type that its own position expects, such as `reactive(value)`. */
function isIdentityCall(call: AstNode | undefined): boolean {
  if (call?.type !== 'call_expression') return false;
  const form = getExpressionForm(call);
  return (
    (typeof form === 'object' && 'anyOf' in form) ||
    /^(Object\.(freeze|seal)|Promise\.resolve|structuredClone)$/.test(getCallee(call)?.text ?? '')
  );
}

function inferArgumentType(resolver: NameResolver, call: AstNode, argument: AstNode): AbstractValues {
  if (isCastCall(call)) return evaluateNode(resolver, call);
  if (isIdentityCall(call)) return getContextualType(resolver, call);
  const [callArguments, values] = [getArgumentNodes(call), evaluateCallee(resolver, call)];
  const callee = getCallee(call);
  const name = callee && splitQualifiedName(callee, call.file.queries).name;
  const receiver = name && /^(push|unshift|add|set)$/.test(name.text) && findReceiver(name);
  if (receiver && values[0]?.kind === 'external') return resolveElementType(resolver, evaluateNode(resolver, receiver));
  const signatures = resolveSignatures(resolver, values, callArguments.length).map((candidate) =>
    instantiateSignature(resolver, candidate, call),
  );
  const types = signatures.flatMap((signature) =>
    resolveParameterType(resolver, signature, callArguments.indexOf(argument)),
  );
  return isExternalValue(values) ? values : types;
}

function inferReturnType(resolver: NameResolver, callable: AstNode): AbstractValues {
  const getDeclaredReturnType = ({ node, generics }: Signature) =>
    evaluateNodes(resolver, selectNodes(node, getCallableRule(node)?.returns ?? 'none'), generics);
  const call = findCallWithArgument(callable);
  if (call && isCastCall(call)) return evaluateNode(resolver, call);
  if (call && isIdentityCall(call)) return getContextualType(resolver, call);
  const declaredType = getDeclaredReturnType({ kind: 'node', node: callable });
  return declaredType.length > 0
    ? declaredType
    : resolveSignatures(resolver, getContextualType(resolver, callable)).flatMap(getDeclaredReturnType);
}

/**
 * Returns the contextual type of the literal that contains `entry`. For a JSX attribute, it is the component's first
 * parameter.
 */
function inferLiteralType(resolver: NameResolver, entry: AstNode): AbstractValues {
  const literal = entry.parent;
  if (!literal) return [];
  if (entry.type !== 'jsx_attribute') return getContextualType(resolver, literal);
  const component = evaluateCallee(resolver, literal);
  return isExternalValue(component)
    ? component
    : resolveSignatures(resolver, component).flatMap((candidate) => resolveParameterType(resolver, candidate, 0));
}

function inferEntryType(resolver: NameResolver, entry: AstNode, key: AstNode | undefined): AbstractValues {
  const literalType = inferLiteralType(resolver, entry);
  const members = key
    ? resolveMember(resolver, literalType, stripQuotes(key.text)).filter(({ name }) => name && name !== key)
    : [];
  return members.length > 0
    ? members.flatMap((member) => evaluateReferent(resolver, member))
    : resolveElementType(resolver, literalType);
}

function computeContextualType(resolver: NameResolver, node: AstNode, parent: AstNode): AbstractValues {
  const { keyedEntries = {}, assignments = {}, binders } = node.file.semantics;
  const call = findCallWithArgument(node);
  if (call) return inferArgumentType(resolver, call, node);
  const entry = keyedEntries[parent.type];
  if (entry && selectNode(parent, entry[1]) === node && selectNode(parent, entry[0]))
    return inferEntryType(resolver, parent, selectNode(parent, entry[0]));
  if (getCallableRule(node) && getContainerRule(parent)?.isLiteral)
    return inferEntryType(resolver, node, selectNode(node, '.name'));
  if (selectNode(parent, assignments[parent.type]?.[1]) === node)
    return evaluateNodes(resolver, selectNodes(parent, assignments[parent.type]?.[0] ?? ''));
  const binder = [binders[parent.type] ?? []].flat().find(({ value }) => selectNode(parent, value) === node);
  if (binder) return evaluateNodes(resolver, selectNodes(parent, binder.type ?? 'none'));
  const callable =
    parent.type === 'return_statement'
      ? parent.closest(getCallableRule)
      : node.field === 'body' && getCallableRule(parent) && parent;
  if (callable) return inferReturnType(resolver, callable);
  if (parent.type === 'literal_value') return resolveElementType(resolver, getContextualType(resolver, parent));
  if (parent.type === 'spread_element' && parent.parent) return getContextualType(resolver, parent.parent);
  const form = getExpressionForm(parent);
  if (typeof form !== 'object') return [];
  if ('cast' in form) return evaluateNode(resolver, parent);
  if ('listOf' in form)
    return resolveElementType(resolver, getContextualType(resolver, parent), parent.namedChildren.indexOf(node));
  return 'anyOf' in form ? getContextualType(resolver, parent) : [];
}

export function getContextualType(resolver: NameResolver, node: AstNode): AbstractValues {
  const { parent } = node;
  return parent
    ? resolver.runStep('contextual type', node, true, () =>
        deduplicateValues(computeContextualType(resolver, node, parent)),
      )
    : [];
}

/** Infers the type of an unannotated parameter of `callable` from the contextual type. */
export function inferParameterType(resolver: NameResolver, callable: AstNode, parameterIndex: number): AbstractValues {
  const contextualType = getContextualType(resolver, callable);
  const [functionType] = callable.type === 'lambda_expression' ? contextualType : [];
  // Both parameters of a `Comparator<T>` have its only type argument.
  if (functionType?.kind === 'tuple')
    return resolver.evaluateLazyValues(functionType.items[parameterIndex] ?? functionType.items[0]);
  const types = resolveSignatures(resolver, contextualType).flatMap((candidate) =>
    resolveParameterType(resolver, candidate, parameterIndex),
  );
  const call = types.length === 0 && findCallWithArgument(callable);
  const callee = call ? getCallee(call) : undefined;
  const name = callee && splitQualifiedName(callee, callable.file.queries).name;
  const receiver = name && findReceiver(name);
  if (!receiver) return deduplicateValues(types);
  if (call && parameterIndex === 0 && /^(Array\.from|(Map|Object)\.groupBy)$/.test(callee.text))
    return resolveElementType(resolver, evaluateNodes(resolver, getArgumentNodes(call).slice(0, 1)));
  // Collection methods pass an element to their callback, and `then` passes the promise's value.
  const receiverValues = evaluateNode(resolver, receiver).filter(({ kind }) => kind !== 'external');
  if (name.text === 'then') return receiverValues;
  const takesElement =
    /^(sort|toSorted)$/.test(name.text) || parameterIndex === (name.text.startsWith('reduce') ? 1 : 0);
  return takesElement ? resolveElementType(resolver, receiverValues) : [];
}

/**
 * Resolves `key` to the member or parameter that `entry` sets. Returns undefined if the key is an expression, as in a
 * Go map.
 */
export function resolveEntryKey(resolver: NameResolver, key: AstNode, entry: AstNode): readonly Referent[] | undefined {
  const call = findCallWithArgument(entry);
  if (call) {
    const values = evaluateCallee(resolver, call);
    const signatures = resolveSignatures(resolver, values);
    const copiedObject = signatures.length === 0 && findCopiedObject(call);
    if (copiedObject) return resolveMember(resolver, evaluateNode(resolver, copiedObject), key.text);
    const parameters = findParametersByName(signatures, key.text).map((name) => ({ name }));
    // A constructor with `**kwargs` may pass the argument on to any function.
    const isForwarded = signatures.some(({ node }) =>
      selectNode(node, '.parameters dictionary_splat_pattern, .parameters * dictionary_splat_pattern'),
    );
    if (parameters.length === 0 && isForwarded) return [];
    // The named arguments of a data class constructor are its fields.
    return parameters.length > 0
      ? parameters
      : isExternalValue(values)
        ? EXTERNAL_REFERENTS
        : resolveMember(resolver, values, key.text).filter(({ name }) => name);
  }
  const literalType = inferLiteralType(resolver, entry);
  const isMap =
    key.file.semantics.hasStructuralInterfaces &&
    withSupertypes(resolver, literalType).some(({ kind }) => kind === 'list');
  return isMap ? undefined : resolveMember(resolver, literalType, key.text);
}
