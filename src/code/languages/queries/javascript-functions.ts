// Selectors for JavaScript functions that are defined by an expression instead of a declaration statement.

import { type SyntaxNode, selectNode, selectNodes, selectText } from '../node-selector.ts';

export const FUNCTION_NODE_TYPES = 'arrow_function|function_expression|generator_function';

/** The operands that can be an expression's value. */
const VALUE_OPERANDS: Readonly<Record<string, string>> = {
  parenthesized_expression: '-1',
  as_expression: '0',
  satisfies_expression: '0',
  type_assertion: '-1',
  assignment_expression: '.right',
  binary_expression: '.right',
  ternary_expression: `.consequence=${FUNCTION_NODE_TYPES}, .alternative`,
};

/** Conventional names of higher-order functions that return a function, unlike `map` or `setTimeout`. */
const WRAPPER_NAME =
  /^(memo|forwardRef|observer|useCallback|debounce|throttle|once|curry|cache|action|catchAsync|fn|function|(memoi[sz]e|wrap|deprecate|with[A-Z])\w*|\w*(ify|Handler|Middleware|Wrapper))$/;

/** Conventional names of functions that define a member from a name and an implementation. */
const DEFINER_NAME =
  /^_*(define\w+|def[A-Z]\w*|(add|set|create|register|overwrite)\w*(Method|Property|Getter|Setter|Function|Helper|Filter))$/;

const MAX_UNWRAP_DEPTH = 8;

const isFunction = (node: SyntaxNode) => selectNode(node, `=${FUNCTION_NODE_TYPES}`) !== undefined;
const getCalleeName = (call: SyntaxNode) => selectText(call, '.function .property, .function=identifier') ?? '';

/** Returns the function or class literal that `value` evaluates to or wraps. `boundName` is the name it is bound to. */
function unwrapValue<N extends SyntaxNode>(value: N | undefined, boundName?: string, depth = 0): N | undefined {
  if (!value || depth > MAX_UNWRAP_DEPTH) return undefined;
  if (isFunction(value) || value.type === 'class') return value;
  if (value.type !== 'call_expression')
    return unwrapValue(selectNode(value, VALUE_OPERANDS[value.type]), boundName, depth + 1);
  const calleeName = getCalleeName(value);
  if (calleeName === 'bind') return unwrapValue(selectNode(value, '.function .object'), boundName, depth + 1);
  return selectNodes(value, `.arguments ${FUNCTION_NODE_TYPES}|call_expression`)
    .flatMap((argument) => unwrapValue(argument, boundName, depth + 1) ?? [])
    .find((inner) => WRAPPER_NAME.test(calleeName) || (boundName && selectText(inner, '.name') === boundName));
}

/** Selects the function or class literal that a declarator, field, property, assignment or default export binds. */
function findBoundLiteral<N extends SyntaxNode>(binding: N): N | undefined {
  const value = selectNode(binding, '.value, .right');
  const isCall = value?.type === 'call_expression';
  return unwrapValue(value, isCall ? selectText(binding, '.name, .key, .property, .left .property') : undefined);
}

export function bindsFunction(binding: SyntaxNode): boolean {
  const literal = findBoundLiteral(binding);
  return literal !== undefined && literal.type !== 'class';
}

export const bindsClass = (binding: SyntaxNode) => findBoundLiteral(binding)?.type === 'class';

export function selectBoundBody<N extends SyntaxNode>(binding: N): readonly N[] {
  const literal = findBoundLiteral(binding);
  return literal ? selectNodes(literal, '.body') : [];
}

/**
 * Selects every name of the chain `a.b = a['c'] = value`, from its outermost assignment. `module.exports` takes the
 * literal's own name if it has one.
 */
export function selectAssignedNames<N extends SyntaxNode>(assignment: N): readonly N[] {
  if (selectNode(assignment, '^=assignment_expression')) return [];
  const names: N[] = [];
  for (let link: N | undefined = assignment; link; link = selectNode(link, '.right=assignment_expression')) {
    const literal = /^(module\.)?exports$/.test(selectText(link, '.left') ?? '') && findBoundLiteral(link);
    const name =
      (literal && selectNode(literal, '.name')) ||
      selectNode(link, '.left .property, .left .index=string string_fragment, .left=identifier');
    if (name && !names.some(({ text }) => text === name.text)) names.push(name);
  }
  return names;
}

/** True for `exports.a = anyCall(() => {})`, whose value holds a function but may not be one. */
export function assignsCallWithFunction(assignment: SyntaxNode): boolean {
  const selector = `.right=call_expression .arguments ${FUNCTION_NODE_TYPES}`;
  return selectNode(assignment, '.left=member_expression') !== undefined && !!selectNode(assignment, selector);
}

/** True if the value of `pair` is a function. An expression-bodied arrow among a call's options is only a callback. */
export function isMethodProperty(pair: SyntaxNode): boolean {
  if (!bindsFunction(pair)) return false;
  if (selectBoundBody(pair)[0]?.type === 'statement_block') return true;
  const call = selectNode(pair, '^ ^=arguments ^');
  return call
    ? /^(assign|extend|mixin|freeze|create)$/.test(getCalleeName(call))
    : !selectNode(pair, '^ ^=jsx_expression');
}

function isAccessorDescriptor(node: SyntaxNode): boolean {
  return selectNodes(node, '=object pair|method_definition').some(
    (member) =>
      /^(get|set|value)$/.test(selectText(member, '.key, .name') ?? '') &&
      (member.type === 'method_definition' || bindsFunction(member)),
  );
}

/** True for an entry of `Object.defineProperties(a, { b: { get() {} } })` or of `Object.create`. */
export function isDescriptorProperty(pair: SyntaxNode): boolean {
  const descriptor = selectNode(pair, '.value=object');
  const call = descriptor && isAccessorDescriptor(descriptor) ? selectNode(pair, '^ ^=arguments ^') : undefined;
  return call !== undefined && /^(defineProperties|create)$/.test(getCalleeName(call));
}

/** Selects the member name in `defineGetter(a, 'b', function () {})` or `Object.defineProperty(a, 'b', {get() {}})`. */
export function selectDefinedName<N extends SyntaxNode>(call: N): readonly N[] {
  if (!DEFINER_NAME.test(getCalleeName(call))) return [];
  const [name] = selectNodes(call, '.arguments string string_fragment');
  const implementation = selectNodes(call, '.arguments *').find(
    (argument) =>
      name && argument.startIndex > name.startIndex && (unwrapValue(argument) || isAccessorDescriptor(argument)),
  );
  if (!name || !implementation) return [];
  const ownName = selectNode(implementation, '.name');
  return [ownName?.text === name.text ? ownName : name];
}

/** Selects the statement that only returns, invokes or passes on `literal`, so that its range covers whole lines. */
export function selectOwningStatement<N extends SyntaxNode>(literal: N): readonly N[] {
  const isOnlyArgument = selectNodes(literal, `^=arguments ${FUNCTION_NODE_TYPES}`).length === 1;
  const statement = isOnlyArgument
    ? '^ ^ ^=expression_statement'
    : '^=return_statement, ^=parenthesized_expression ^=call_expression ^=expression_statement, ^=call_expression ^ ^=expression_statement';
  // In `a().then(function b() {}).catch(function c() {})` the statement also holds `b`.
  const isChained = isOnlyArgument && selectNode(literal, '^ ^ .function .object=call_expression');
  return isChained ? [] : selectNodes(literal, statement);
}
