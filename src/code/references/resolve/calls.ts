import { selectNode, selectNodes } from '../../languages/node-selector.ts';
import { splitQualifiedName } from '../../languages/queries.ts';
import {
  findReceiver,
  getArgumentNodes,
  getCallableRule,
  getContainerRule,
  getDeclaredName,
  getParameterNodes,
  listScopeBindings,
} from '../bindings.ts';
import type { AstNode } from '../syntax-tree.ts';
import { evaluateNode, evaluateNodes, evaluateReferent } from './evaluate.ts';
import { ELEMENT_METHODS, resolveLibraryType, TYPE_PRESERVING_METHODS } from './library.ts';
import { resolveElementType, resolveMember, withSupertypes } from './members.ts';
import { inferGeneratorResult, inferPythonCallResult } from './python-library.ts';
import type { NameResolver } from './resolver.ts';
import {
  type AbstractValue,
  type AbstractValues,
  EXTERNAL_VALUES,
  type Generics,
  isExternalValue,
  type LazyValues,
} from './values.ts';

export type Signature = Extract<AbstractValue, { kind: 'node' }>;

const MAX_OVERLOADS = 4;
const VARIADIC_PARAMETER = /^(\.\.\.|\*|params )|^[^=(]*\.\.\./;

const getTypeParameters = (node: AstNode) => selectNodes(node, node.file.semantics.typeParameters ?? 'none');
const isClass = (value: AbstractValue) => value.kind === 'node' && /class|struct|record/.test(value.node.type);

/** Binds the type parameters of the generic types or functions in `values` to `typeArguments`. */
export function applyTypeArguments(values: AbstractValues, typeArguments: readonly LazyValues[]): AbstractValues {
  if (typeArguments.length === 0) return values;
  return values.map((value) => {
    if (value.kind !== 'node') return value;
    const pairs = getTypeParameters(value.node).flatMap((name, index) =>
      typeArguments[index] ? [[name, typeArguments[index]] as const] : [],
    );
    return pairs.length > 0 ? { ...value, generics: new Map([...(value.generics ?? []), ...pairs]) } : value;
  });
}

/** Lists one node per positional parameter, excluding the receiver. Go's `a, b int` yields two entries. */
export function listPositionalParameters(callable: AstNode): AstNode[] {
  const explicitParameters = getParameterNodes(callable).filter(
    (node, index) => index > 0 || !/^(this|self|cls)\b/.test(node.text),
  );
  return explicitParameters.flatMap((node) =>
    Array.from({ length: Math.max(1, selectNodes(node, '.name+=identifier').length) }, () => node),
  );
}

export const isVariadic = (parameter: AstNode): boolean => VARIADIC_PARAMETER.test(parameter.text.slice(0, 80));

export function acceptsArgumentCount(callable: AstNode, argumentCount: number): boolean {
  const parameters = listPositionalParameters(callable);
  const isOptional = (node: AstNode) =>
    isVariadic(node) ||
    /^optional|default/.test(node.type) ||
    /^[^(<]*=|^\s*=/.test(node.text + node.file.text.slice(node.endIndex, node.endIndex + 2));
  return (
    argumentCount >= parameters.filter((node) => !isOptional(node)).length &&
    (argumentCount <= parameters.length || parameters.some(isVariadic))
  );
}

/** Returns the call signatures of `values`, preferring the overloads that accept `argumentCount` arguments. */
export function resolveSignatures(resolver: NameResolver, values: AbstractValues, argumentCount?: number): Signature[] {
  const constructors = values.filter(isClass).flatMap((type) => {
    const names = type.kind === 'node' ? (type.node.file.semantics.constructors ?? []) : [];
    return names
      .flatMap((name) => resolveMember(resolver, [type], name))
      .flatMap((member) => evaluateReferent(resolver, member));
  });
  const signatures = [...constructors, ...withSupertypes(resolver, values)].filter(
    (value): value is Signature => value.kind === 'node' && !!getCallableRule(value.node),
  );
  const matching = signatures.filter(
    ({ node }) => argumentCount === undefined || acceptsArgumentCount(node, argumentCount),
  );
  return (matching.length > 0 ? matching : signatures).slice(0, MAX_OVERLOADS);
}

function findReturnExpressions(callable: AstNode): readonly AstNode[] {
  const body = selectNode(callable, '.body');
  if (!body) return [];
  if (!/block|statement/.test(body.type)) return [body];
  const expressions: AstNode[] = [];
  const pending = [body];
  for (const node of pending) {
    if (/^return(_statement)?$/.test(node.type)) expressions.push(...selectNodes(node, '0'));
    else if (!getCallableRule(node) && !getContainerRule(node) && node.type !== 'expression_statement')
      for (const child of node.namedChildren) pending.push(child);
  }
  return expressions;
}

function resolveReturnValues(resolver: NameResolver, { node, generics }: Signature): AbstractValues {
  const returnTypes = selectNodes(node, getCallableRule(node)?.returns ?? 'none');
  return (
    inferGeneratorResult(resolver, node, generics) ??
    evaluateNodes(resolver, returnTypes.length > 0 ? returnTypes : findReturnExpressions(node), generics)
  );
}

export const resolveAllReturnValues = (resolver: NameResolver, values: AbstractValues): AbstractValues =>
  resolveSignatures(resolver, values).flatMap((signature) => resolveReturnValues(resolver, signature));

/**
 * Binds the type parameters of `signature` to the explicit type arguments of `call`, or infers each from an argument
 * whose parameter has exactly that type.
 */
export function instantiateSignature(
  resolver: NameResolver,
  signature: Signature,
  call: AstNode,
  generics?: Generics,
): Signature {
  const [typeArguments, callArguments, parameters] = [
    selectNodes(call, '.type_arguments *'),
    getArgumentNodes(call),
    listPositionalParameters(signature.node),
  ];
  const sources = getTypeParameters(signature.node).map((name, index) => {
    const source =
      typeArguments[index] ??
      callArguments[
        parameters.findIndex((parameter) => selectNode(parameter, '.type')?.text.replace(/^[:\s&]+/, '') === name.text)
      ];
    return () => (source ? evaluateNode(resolver, source, generics) : []);
  });
  return applyTypeArguments([signature], sources)[0] as Signature;
}

function inferLibraryCallResult(
  resolver: NameResolver,
  call: AstNode,
  name: AstNode,
  generics: Generics,
): AbstractValues | undefined {
  const receiver = findReceiver(name);
  const receiverValues = receiver
    ? evaluateNode(resolver, receiver, generics).filter(({ kind }) => kind !== 'external')
    : [];
  const callArguments = getArgumentNodes(call);
  if (receiverValues.length > 0 && TYPE_PRESERVING_METHODS.has(name.text)) return receiverValues;
  if (receiverValues.length > 0 && ELEMENT_METHODS.has(name.text)) return resolveElementType(resolver, receiverValues);
  if (
    /^Object\.(assign|freeze)|^Promise\.resolve|^sync\.Once(Func|Value)/.test(
      `${receiver?.text.slice(0, 8)}.${name.text}`,
    )
  )
    return evaluateNodes(resolver, callArguments, generics);
  const typeArguments = selectNodes(call, '.type_arguments *').map(
    (type) => () => evaluateNode(resolver, type, generics),
  );
  if (typeArguments.length > 0) return resolveLibraryType(name.text, typeArguments);
  // An external function may return one of its inputs, so the result is unknown if an input comes from the base.
  const hasProjectInput =
    receiverValues.length > 0 ||
    callArguments.some((node) => evaluateNode(resolver, node, generics).some(({ kind }) => kind !== 'external'));
  return hasProjectInput && !call.file.semantics.hasStructuralInterfaces && call.type !== 'new_expression'
    ? undefined
    : EXTERNAL_VALUES;
}

export function evaluateCall(
  resolver: NameResolver,
  call: AstNode,
  selector: string,
  generics: Generics,
): AbstractValues {
  const callee = selectNode(call, selector);
  if (!callee) return [];
  const values = evaluateNode(resolver, callee, generics);
  const { name } = splitQualifiedName(callee, call.file.queries);
  if (name.text === 'then' && call.file.semantics.findExports && values.every(({ kind }) => kind === 'external'))
    return resolveAllReturnValues(resolver, evaluateNodes(resolver, getArgumentNodes(call).slice(0, 1), generics));
  const isPythonLibraryCall = call.file.root.type === 'module' && (values[0]?.kind ?? 'external') === 'external';
  const pythonResult = isPythonLibraryCall && inferPythonCallResult(resolver, call, name, generics);
  if (pythonResult) return pythonResult;
  const isLibrary =
    values.length === 0
      ? TYPE_PRESERVING_METHODS.has(name.text)
      : values[0]?.kind === 'external' &&
        (isExternalValue(values) || ELEMENT_METHODS.has(name.text) || TYPE_PRESERVING_METHODS.has(name.text));
  if (isLibrary) {
    const result = inferLibraryCallResult(resolver, call, name, generics) ?? [];
    return values.length === 0 && isExternalValue(result) ? [] : result;
  }
  const typeArguments = selectNodes(call, '.type_arguments *').map(
    (type) => () => evaluateNode(resolver, type, generics),
  );
  // Calling a type constructs an instance of it or converts to it.
  const isType = (value: AbstractValue) =>
    value.kind === 'node' &&
    (isClass(value) ||
      (getContainerRule(value.node) &&
        (getDeclaredName(value.node)?.text === name.text || !call.file.semantics.typeParameters)));
  const constructed = applyTypeArguments(values.filter(isType), typeArguments);
  const signatures = resolveSignatures(
    resolver,
    values.filter((value) => !isType(value)),
    getArgumentNodes(call).length,
  );
  const results = signatures.flatMap((signature) =>
    resolveReturnValues(resolver, instantiateSignature(resolver, signature, call, generics)),
  );
  return signatures.length === 0 && constructed.length === 0 && call.type === 'new_expression'
    ? values
    : [...constructed, ...results];
}

/** Finds the parameter called `name` in each of `signatures`. */
export function findParametersByName(signatures: readonly Signature[], name: string): AstNode[] {
  return signatures.flatMap(({ node }) =>
    listScopeBindings(node, name)
      .slice(0, 1)
      .map((binding) => binding.name),
  );
}
