// Models the functions of Python's standard library whose result has the type of an argument or of its elements.
import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import { findReceiver, getArgumentNodes, getCallableRule } from '../bindings.ts';
import type { AstNode } from '../syntax-tree.ts';
import { resolveAllReturnValues } from './calls.ts';
import { evaluateNode, evaluateNodes, evaluateReferent } from './evaluate.ts';
import { resolveElementType, resolveMember, withSupertypes } from './members.ts';
import type { NameResolver } from './resolver.ts';
import { type AbstractValues, EXTERNAL_VALUES, type Generics, type LazyValues } from './values.ts';

const COPY_FUNCTION = /^((copy|dataclasses|attrs?)\.)?(copy|deepcopy|replace|evolve)$/;

const createList = (element: LazyValues): AbstractValues => [{ kind: 'list', element }];
const createTupleList = (items: readonly LazyValues[]) => createList(() => [{ kind: 'tuple', items }]);

/** Returns the object that `call` copies, as in `dataclasses.replace(a, x=1)` and `a._replace(x=1)`. */
export function findCopiedObject(call: AstNode): AstNode | undefined {
  if (selectText(call, '=call .function .attribute') === '_replace') return selectNode(call, '.function .object');
  return COPY_FUNCTION.test(selectText(call, '=call .function') ?? '') ? getArgumentNodes(call)[0] : undefined;
}

/** Returns what iterating over `values` yields: the keys of a mapping, or the elements that `__iter__` gives. */
export function inferIteratedValues(resolver: NameResolver, values: AbstractValues): AbstractValues {
  return values.flatMap((value) => {
    if (value.kind === 'list' && value.key) return resolver.evaluateLazyValues(value.key);
    const methods = resolveMember(resolver, [value], '__iter__').flatMap((member) =>
      member.name ? evaluateReferent(resolver, member) : [],
    );
    return resolveElementType(resolver, methods.length > 0 ? resolveAllReturnValues(resolver, methods) : [value]);
  });
}

/** Evaluates `call` to the library function `name`. Returns undefined if the function is not modelled. */
export function inferPythonCallResult(
  resolver: NameResolver,
  call: AstNode,
  name: AstNode,
  generics: Generics,
): AbstractValues | undefined {
  const evaluate = (node: AstNode | undefined) => (node ? evaluateNode(resolver, node, generics) : []);
  // A generator expression is its call's whole argument list.
  const callArguments = selectNodes(call, '.arguments=generator_expression, .arguments *').filter(
    ({ type }) => type !== 'keyword_argument',
  );
  const [first, second] = callArguments;
  const getElements = (node: AstNode | undefined) => () => inferIteratedValues(resolver, evaluate(node));
  const copiedObject = findCopiedObject(call);
  if (copiedObject) return evaluate(copiedObject);
  if (name.text === '__new__' || name.text === 'cast') return evaluate(first);
  const receiver = findReceiver(name);
  if (receiver) {
    const mappings = name.text === 'items' ? withSupertypes(resolver, evaluate(receiver)) : [];
    const mapping = mappings.find((value) => value.kind === 'list');
    return mapping && createTupleList([mapping.key ?? (() => []), mapping.element]);
  }
  if (!first) return undefined;
  if (/^(sorted|reversed|list|set|frozenset|tuple|iter)$/.test(name.text)) return createList(getElements(first));
  if (name.text === 'filter') return createList(getElements(second));
  if (name.text === 'enumerate') return createTupleList([() => EXTERNAL_VALUES, getElements(first)]);
  if (name.text === 'zip') return createTupleList(callArguments.map(getElements));
  if (name.text === 'next' || (/^(min|max)$/.test(name.text) && !second)) return getElements(first)();
  // `type(name, bases, members)` creates a subclass.
  if (name.text === 'type') return second ? getElements(second)() : evaluate(first);
  if (name.text !== 'getattr') return undefined;
  const key = second && selectText(second, '=string string_content');
  const members = key ? resolveMember(resolver, evaluate(first), key) : [];
  return members.flatMap((member) => (member.name ? evaluateReferent(resolver, member) : []));
}

export const hasDecorator = (definition: AstNode, pattern: RegExp) =>
  selectNodes(definition, '^=decorated_definition decorator').some(({ text }) => pattern.test(text));

function listYields(callable: AstNode): readonly AstNode[] {
  if (callable.type !== 'function_definition' || !callable.text.includes('yield')) return [];
  const nodes = [...selectNodes(callable, '.body')];
  for (const node of nodes) if (!getCallableRule(node)) for (const child of node.namedChildren) nodes.push(child);
  return nodes.filter(({ type }) => type === 'yield');
}

/** Returns what a call to the generator `callable` gives, or undefined if it is no generator. */
export function inferGeneratorResult(
  resolver: NameResolver,
  callable: AstNode,
  generics: Generics,
): AbstractValues | undefined {
  const yields = listYields(callable);
  if (yields.length === 0) return undefined;
  const returnType = selectNode(callable, '.return_type');
  const declaredValues = returnType ? evaluateNode(resolver, returnType, generics) : [];
  const getElement = () =>
    declaredValues.length > 0
      ? resolveElementType(resolver, declaredValues)
      : yields.flatMap((node) => {
          const values = evaluateNodes(resolver, selectNodes(node, '0'), generics);
          return /^yield\s+from\b/.test(node.text) ? inferIteratedValues(resolver, values) : values;
        });
  // The user of a context manager or a fixture gets the value that it yields.
  return hasDecorator(callable, /^@[\w.]*(contextmanager|fixture)\b/) ? getElement() : createList(getElement);
}
