import { selectNode, selectNodes, stripQuotes } from '../../languages/node-selector.ts';
import { splitQualifiedName } from '../../languages/queries.ts';
import {
  type Binding,
  findBinding,
  findCallByCallee,
  findNearAncestor,
  getCallableRule,
  getContainerRule,
  getExpressionForm,
  getParameterNodes,
} from '../bindings.ts';
import type { ExpressionForm } from '../semantics/semantics.ts';
import type { AstNode } from '../syntax-tree.ts';
import { applyTypeArguments, evaluateCall, resolveAllReturnValues } from './calls.ts';
import { inferParameterType } from './contextual-types.ts';
import { resolveLibraryType } from './library.ts';
import { resolveElementType, resolveMember, resolveOwnerType, resolveSupertypes, withSupertypes } from './members.ts';
import { resolveImport } from './modules.ts';
import { lookUpName, resolveName } from './names.ts';
import { narrowValues } from './narrowing.ts';
import { findRequestedFixture } from './pytest-fixtures.ts';
import { inferIteratedValues } from './python-library.ts';
import type { NameResolver } from './resolver.ts';
import {
  type AbstractValues,
  deduplicateValues,
  EXTERNAL_VALUES,
  type Generics,
  isExternalValue,
  type Referent,
} from './values.ts';

const MAX_ALTERNATIVES = 12;
/** Top types and null values, which carry no type information. */
const UNINFORMATIVE_TYPE = /^(var|any|Any|auto|object|Object|undefined|nil|None)$/;

export function evaluateNodes(resolver: NameResolver, nodes: readonly AstNode[], generics?: Generics): AbstractValues {
  return deduplicateValues(nodes.slice(0, MAX_ALTERNATIVES).flatMap((node) => evaluateNode(resolver, node, generics)));
}

function resolveSelf(resolver: NameResolver, node: AstNode): AbstractValues {
  const isTypeName = node.type === 'this_type';
  const scope = node.closest((outer) => {
    const callable = getCallableRule(outer);
    if (callable) return (callable.rebindsSelf && outer.field !== 'value') || selectNode(outer, callable.owner);
    // An object literal is `this` only inside its own methods.
    const member = getContainerRule(outer)?.isLiteral && outer.namedChildren.find((child) => child.contains(node));
    if (member) return !isTypeName && selectNode(member, '=method_definition, .value=function_expression');
    return getContainerRule(outer) && !selectNode(outer, '.arguments')?.contains(node);
  });
  return scope ? resolveOwnerType(resolver, scope) : [];
}

/** Evaluates the member of `values` that is declared as `[key]`, where `key` is the text of a symbol or a constant. */
function evaluateComputedMember(resolver: NameResolver, values: AbstractValues, key: string): AbstractValues {
  const hasComputedMembers = values.some((value) => value.kind === 'node' && value.node.file.semantics.findExports);
  for (const value of hasComputedMembers ? withSupertypes(resolver, values) : []) {
    const names = value.kind === 'node' ? selectNodes(value.node, '.body * .name=computed_property_name') : [];
    const member = names.find(({ text }) => text === `[${key}]`)?.parent;
    if (member)
      return evaluateNodes(resolver, getCallableRule(member) ? [member] : selectNodes(member, '.type, .value'));
  }
  return [];
}

function evaluateForm(resolver: NameResolver, node: AstNode, form: ExpressionForm, generics: Generics): AbstractValues {
  const evaluateSelector = (selector: string) => evaluateNodes(resolver, selectNodes(node, selector), generics);
  const evaluateLazily = (selector: string) =>
    selectNodes(node, selector).map((part) => () => evaluateNode(resolver, part, generics));
  if (form === 'external') return EXTERNAL_VALUES;
  if ('anyOf' in form)
    return form.anyOf === '' ? [{ kind: 'node', node }] : [form.anyOf].flat().flatMap(evaluateSelector);
  if ('cast' in form) return evaluateSelector(form.cast);
  if ('call' in form) return evaluateCall(resolver, node, form.call, generics);
  if ('tupleOf' in form) return [{ kind: 'tuple', items: evaluateLazily(form.tupleOf) }];
  if ('listOf' in form) {
    const key = node.type === 'index_signature' ? () => EXTERNAL_VALUES : evaluateLazily(form.key ?? 'none')[0];
    return [{ kind: 'list', element: () => evaluateSelector(form.listOf), key }];
  }
  if ('index' in form) {
    const [values, key = ''] = [evaluateSelector(form.index), selectNode(node, form.key)?.text];
    const members =
      stripQuotes(key) === key ? [] : resolveMember(resolver, values, stripQuotes(key)).filter(({ name }) => name);
    if (members.length > 0) return members.flatMap((member) => evaluateReferent(resolver, member));
    const computedValues = evaluateComputedMember(resolver, values, key);
    if (computedValues.length > 0) return computedValues;
    // In Go, `f[T]` instantiates the generic function `f`.
    const callables = values.filter((value) => value.kind === 'node' && getCallableRule(value.node));
    return [...callables, ...resolveElementType(resolver, values, /^\d+$/.test(key) ? Number(key) : undefined)];
  }
  const [genericType, typeArguments] = [evaluateSelector(form.generic), evaluateLazily(form.arguments)];
  if (!isExternalValue(genericType)) return applyTypeArguments(genericType, typeArguments);
  const name = splitQualifiedName(selectNode(node, form.generic) ?? node, node.file.queries).name.text;
  return name === 'ReturnType'
    ? resolveAllReturnValues(resolver, typeArguments[0]?.() ?? [])
    : resolveLibraryType(name, typeArguments);
}

function computeNodeValues(resolver: NameResolver, node: AstNode, generics: Generics): AbstractValues {
  const { semantics, queries, path } = node.file;
  const shortText = node.endIndex - node.startIndex < 80 ? node.text : '';
  const module = node.isName ? undefined : semantics.getModulePath?.(node, shortText);
  if (module)
    return resolveImport(resolver, path, { source: module, imported: '*' }).flatMap((referent) =>
      evaluateReferent(resolver, referent),
    );
  if (semantics.self?.test(shortText)) return resolveSelf(resolver, node);
  if (semantics.super?.test(shortText))
    return resolveSelf(resolver, node).flatMap((self) =>
      self.kind === 'node' ? resolveSupertypes(resolver, self.node) : [],
    );
  if (UNINFORMATIVE_TYPE.test(shortText) && node.field !== 'object' && !findCallByCallee(node)) return [];
  const form = getExpressionForm(node);
  if (form) return evaluateForm(resolver, node, form, generics);
  if (getCallableRule(node) || getContainerRule(node)) return [{ kind: 'node', node, generics }];
  const name = queries.members[node.type] ? splitQualifiedName(node, queries).name : node;
  const referents = name.isName
    ? resolveName(resolver, name, generics)
    : node.type === 'string_content'
      ? lookUpName(resolver, node)
      : [];
  // `Ref<T>` is modelled as `T`, so a `value` that the type does not declare unwraps a ref.
  const isUndeclaredValue =
    node.type === 'member_expression' && name.text === 'value' && !referents.some((referent) => referent.name);
  const refValues = isUndeclaredValue ? evaluateNodes(resolver, selectNodes(node, '.object'), generics) : [];
  if (refValues.some((value) => value.kind === 'node' || (value.kind === 'list' && !value.key))) return refValues;
  const values = referents.flatMap((referent) =>
    evaluateReferent(resolver, { ...referent, generics: referent.generics ?? generics }),
  );
  return node.type === 'identifier' ? narrowValues(resolver, node, values) : values;
}

/** Returns the possible values of the expression or type `node`. */
export function evaluateNode(resolver: NameResolver, node: AstNode, generics?: Generics): AbstractValues {
  return resolver.runStep('value', node, !generics, () =>
    deduplicateValues(computeNodeValues(resolver, node, generics)),
  );
}

function inferLoopVariable(resolver: NameResolver, collection: AstNode, generics: Generics): AbstractValues {
  const values = evaluateNode(resolver, collection, generics);
  if (collection.file.root.type === 'module') return inferIteratedValues(resolver, values);
  const getElement = () => resolveElementType(resolver, values);
  if (!collection.file.semantics.loopsWithKeys) return getElement();
  const getKey = () =>
    withSupertypes(resolver, values).flatMap((value) =>
      value.kind === 'list' ? (value.key ? resolver.evaluateLazyValues(value.key) : EXTERNAL_VALUES) : [],
    );
  return [{ kind: 'tuple', items: [getKey, getElement] }];
}

/** Infers the values of a variable that has no type annotation or initializer from the assignments to it. */
function inferFromAssignments(resolver: NameResolver, { name, scope }: Binding): AbstractValues {
  const { assignments = {} } = name.file.semantics;
  const values = name.file.findNameNodes(name.text).flatMap((usage) => {
    const assignment =
      scope.contains(usage) &&
      findNearAncestor(usage, (outer) => selectNode(outer, assignments[outer.type]?.[0])?.endIndex === usage.endIndex);
    const isSameVariable = assignment && resolveName(resolver, usage).some((referent) => referent.name === name);
    return isSameVariable ? selectNodes(assignment, assignments[assignment.type]?.[1] ?? '') : [];
  });
  return evaluateNodes(resolver, values);
}

/** Lists the type annotations of `binding`. A Rust type parameter can have more bounds in a `where` clause. */
function listDeclaredTypes({ binder, node, name }: Binding): readonly AstNode[] {
  const predicates = binder.denotes === 'placeholder' ? selectNodes(node, '^ ^ where_clause where_predicate') : [];
  return [
    ...selectNodes(node, binder.type ?? 'none'),
    ...predicates
      .filter((predicate) => selectNode(predicate, '.left')?.text === name.text)
      .flatMap((predicate) => selectNodes(predicate, '.bounds')),
  ];
}

/** Returns the values of a binder's whole target, before destructuring. */
export function evaluateBinding(resolver: NameResolver, binding: Binding, generics?: Generics): AbstractValues {
  const { binder, node, name } = binding;
  if (binder.denotes === 'declaration') return [{ kind: 'node', node, generics }];
  const typeArgumentValues = generics?.get(name)?.() ?? [];
  const declaredValues =
    typeArgumentValues.length > 0 ? typeArgumentValues : evaluateNodes(resolver, listDeclaredTypes(binding), generics);
  if (declaredValues.length > 0)
    return binder.isVariadic ? [{ kind: 'list', element: () => declaredValues }] : declaredValues;
  const fixture = findRequestedFixture(resolver, name)?.parent;
  if (fixture) return resolveAllReturnValues(resolver, [{ kind: 'node', node: fixture }]);
  const callable = findNearAncestor(node, getCallableRule);
  const position = callable ? getParameterNodes(callable).indexOf(node) : -1;
  const expected = callable && position >= 0 ? inferParameterType(resolver, callable, position) : [];
  if (expected.length > 0) return expected;
  const [value, collection] = [selectNode(node, binder.value), selectNode(node, binder.iterable)];
  const values = collection
    ? inferLoopVariable(resolver, collection, generics)
    : value
      ? evaluateNode(resolver, value, generics)
      : [];
  return values.length > 0 || binder.denotes || selectNode(node, binder.type)
    ? values
    : inferFromAssignments(resolver, binding);
}

/** Applies the destructuring `steps` to `sourceValues`. */
export function destructureValues(
  resolver: NameResolver,
  sourceValues: AbstractValues,
  steps: Binding['steps'],
): AbstractValues {
  let values = sourceValues;
  for (const { pattern, node, part } of steps) {
    const key = pattern.extracts === 'member' && selectNode(part, pattern.key)?.text;
    // An elision in `[, b]` has no node, so count the commas.
    const index =
      node.type === 'array_pattern'
        ? node.file.text.slice(node.startIndex, part.startIndex).split(',').length - 1
        : node.namedChildren.indexOf(part);
    if (key) values = resolveMember(resolver, values, key).flatMap((member) => evaluateReferent(resolver, member));
    if (pattern.extracts === 'item') values = resolveElementType(resolver, values, index);
    if (pattern.extracts === 'result') {
      values = values.flatMap((value) =>
        value.kind === 'tuple'
          ? resolver.evaluateLazyValues(value.items[index])
          : index === 0 || value.kind === 'external'
            ? [value]
            : [],
      );
    }
  }
  return values;
}

export function evaluateReferent(resolver: NameResolver, { name, generics, values = [] }: Referent): AbstractValues {
  if (!name) return values;
  return resolver.runStep('binding', name, !generics, () => {
    const binding = findBinding(name);
    if (!binding) return evaluateNodes(resolver, selectNodes(name.closest(getCallableRule) ?? name, '.type'));
    return destructureValues(resolver, evaluateBinding(resolver, binding, generics), binding.steps);
  });
}
