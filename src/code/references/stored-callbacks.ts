// Finds the functions that are passed to a parameter or stored in a field, so that a call of either can be followed.
import { selectNode } from '../languages/node-selector.ts';
import {
  findBinding,
  findCallByCallee,
  findNearAncestor,
  getArgumentNodes,
  getCallableRule,
  getDeclaredName,
} from './bindings.ts';
import { findCallSites, isTooCommonToFollow } from './callers.ts';
import { listPositionalParameters } from './resolve/calls.ts';
import { evaluateNode } from './resolve/evaluate.ts';
import { resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { getReferentNames } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

/** A callback is followed through this many parameters and fields. */
const MAX_HOPS = 4;
const MAX_SITES = 40;
const COLLECTION_INSERTION = /^(append|push|push_back|add|set|insert|put)$/i;

/** Returns the name nodes on each line that refers to the declaration called `name`. */
async function listNamesAtUses(resolver: NameResolver, name: AstNode): Promise<AstNode[]> {
  const { path } = name.file;
  const declarations = (await resolver.index.getParseResult(path))?.declarations;
  const declaration = declarations?.find(({ nameStart }) => nameStart === name.startIndex);
  if (!declaration || (await isTooCommonToFollow(resolver.index, path, declaration)))
    return [...name.file.findNameNodes(name.text)];
  const ownerName = declarations?.[declaration.parent]?.name ?? '';
  const sites = (await findCallSites(resolver.index, path, declaration)).filter(({ resolved }) => resolved);
  const usages = [name];
  for (const site of sites.slice(0, MAX_SITES)) {
    const file = await resolver.retryAfterLoad(() => resolver.getFile(site.path));
    // A constructor is called by the name of its type.
    for (const text of [name.text, ownerName])
      usages.push(...(file?.findNameNodes(text).filter(({ line }) => line === site.line) ?? []));
  }
  return usages;
}

/** Returns the expressions that are assigned to `usage` or inserted into it. */
function listAssignedValues(usage: AstNode): readonly AstNode[] {
  const assignment = findNearAncestor(usage, (outer) => selectNode(outer, '.left, .key, .name')?.contains(usage));
  const value = assignment && selectNode(assignment, '.right=expression_list 0, .right, .value 0=func_literal, .value');
  const call = value ?? findNearAncestor(usage, (outer) => outer.file.queries.calls[outer.type]);
  const calleeName = call && selectNode(call, call.file.queries.calls[call.type])?.text.match(/\w+$/)?.[0];
  if (call && calleeName && COLLECTION_INSERTION.test(calleeName)) return getArgumentNodes(call).slice(-1);
  return value ? [selectNode(value, '=literal_element 0') ?? value] : [];
}

/** Returns the expressions that flow into the parameter, field or variable called `name`. */
async function listSourceExpressions(resolver: NameResolver, name: AstNode): Promise<readonly AstNode[]> {
  const binding = findBinding(name);
  const callable = binding && findNearAncestor(binding.node, getCallableRule);
  const position = binding && callable ? listPositionalParameters(callable).indexOf(binding.node) : -1;
  const callableName = callable && getDeclaredName(callable);
  if (position < 0) {
    const collection = binding && selectNode(binding.node, binding.binder.iterable);
    return collection ? [collection] : (await listNamesAtUses(resolver, name)).flatMap(listAssignedValues);
  }
  return (callableName ? await listNamesAtUses(resolver, callableName) : []).flatMap((usage) => {
    const call = findCallByCallee(usage);
    const callArguments = call ? getArgumentNodes(call) : [];
    const keyword = callArguments.find((node) => selectNode(node, '=keyword_argument .name')?.text === name.text);
    return (keyword && selectNode(keyword, '.value')) ?? callArguments[position] ?? [];
  });
}

/** A call such as `wrap(handler)` may return a function that calls its arguments. */
const withCallArguments = (node: AstNode): AstNode[] => [
  node,
  ...(node.file.queries.calls[node.type] ? getArgumentNodes(node).flatMap(withCallArguments) : []),
];

/** Finds the function nodes that the parameter, field or variable called `name` may hold. */
export async function findStoredCallbacks(resolver: NameResolver, name: AstNode): Promise<AstNode[]> {
  const callbacks = new Set<AstNode>();
  const hopsByName = new Map([[name, 1]]);
  for (const [holder, hopCount] of hopsByName)
    for (const expression of (await listSourceExpressions(resolver, holder)).flatMap(withCallArguments))
      await resolver.retryAfterLoad(() => {
        const functions = evaluateNode(resolver, expression).flatMap((value) =>
          value.kind === 'node' && getCallableRule(value.node) && selectNode(value.node, '.body') ? value.node : [],
        );
        for (const callback of functions) callbacks.add(callback);
        const lastName = expression.file.findNamesInRange(expression.startIndex, expression.endIndex).at(-1);
        if (functions.length > 0 || hopCount === MAX_HOPS || lastName?.endIndex !== expression.endIndex) return;
        for (const source of getReferentNames(resolveName(resolver, lastName)))
          hopsByName.getOrInsert(source, hopCount + 1);
      });
  return [...callbacks];
}
