// Single-file analysis of names: their bindings, scopes and syntactic roles.

import { selectNode, selectNodes } from '../languages/node-selector.ts';
import { type ImportMatch, splitQualifiedName } from '../languages/queries.ts';
import type {
  Binder,
  CallableRule,
  ContainerRule,
  DestructuringPattern,
  ExpressionForm,
} from './semantics/semantics.ts';
import type { AstNode, SourceFile } from './syntax-tree.ts';

export const getCallableRule = (node: AstNode): CallableRule | undefined => node.file.semantics.callables[node.type];
export const getContainerRule = (node: AstNode): ContainerRule | undefined => node.file.semantics.containers[node.type];
export const getParameterNodes = (node: AstNode): readonly AstNode[] =>
  selectNodes(node, getCallableRule(node)?.parameters ?? 'none');

export function getExpressionForm(node: AstNode): ExpressionForm | undefined {
  const form = node.file.semantics.expressionForms[node.type];
  return typeof form === 'function' ? form(node) : form;
}

/** A container's body is not a separate scope from the container. */
const isBlock = (node: AstNode) =>
  node.file.semantics.blocks?.includes(node.type) &&
  !(node.field === 'body' && node.parent && getContainerRule(node.parent));

export function findEnclosingScope(node: AstNode): AstNode {
  const { findBodyOwner } = node.file.semantics;
  const scope = node.closest(
    (outer) => getCallableRule(outer) || getContainerRule(outer) || isBlock(outer) || findBodyOwner?.(outer),
  );
  return scope ? (findBodyOwner?.(scope) ?? scope) : node.file.root;
}

/** Returns the closest of the 4 nearest ancestors of `name` that satisfies `predicate`. */
export function findNearAncestor(name: AstNode, predicate: (outer: AstNode) => unknown): AstNode | undefined {
  for (let outer = name.parent, depth = 0; outer && depth < 4; outer = outer.parent, depth++) {
    if (predicate(outer)) return outer;
  }
  return undefined;
}

export interface Binding {
  readonly name: AstNode;
  readonly binder: Binder;
  /** The binder's node; for a bare parameter, the parameter. */
  readonly node: AstNode;
  /** The destructuring patterns between the binder and the name, outermost first. */
  readonly steps: readonly { pattern: DestructuringPattern; node: AstNode; part: AstNode }[];
  readonly scope: AstNode;
}

function getBinderScope(node: AstNode, { scope }: Binder): AstNode | undefined {
  if (scope === 'own') return node;
  if (scope === 'exports') return node.file.root;
  if (scope === 'type') return node.closest((outer) => getContainerRule(outer) && !getContainerRule(outer)?.isLiteral);
  return findEnclosingScope(node);
}

export function findBinding(name: AstNode): Binding | undefined {
  const { binders, patterns = {} } = name.file.semantics;
  // In the pattern `Some(x)`, `Some` is not a binding.
  if (name.field === 'type' && name.parent?.type.endsWith('pattern')) return undefined;
  const steps: Binding['steps'][number][] = [];
  let part = name;
  for (let node = part.parent; node; node = part.parent) {
    const pattern = patterns[node.type];
    if (!pattern || !selectNodes(node, pattern.parts).includes(part)) break;
    steps.unshift({ pattern, node, part });
    part = node;
  }
  for (const node of [part, part.parent, part.parent?.parent]) {
    if (!node) break;
    const binder = [binders[node.type] ?? []]
      .flat()
      .find(
        (candidate) =>
          selectNodes(node, candidate.names ?? '.name').includes(part) && (candidate.when?.(node) ?? !candidate.when),
      );
    const scope = binder && getBinderScope(node, binder);
    if (scope) return { name, binder, node, steps, scope };
  }
  const scope = findNearAncestor(part, getCallableRule);
  return scope && getParameterNodes(scope).includes(part) ? { name, binder: {}, node: part, steps, scope } : undefined;
}

/** Lists the bindings of `name` that `scope` declares, in source order. */
export function listScopeBindings(scope: AstNode, name: string): readonly Binding[] {
  const byScope = scope.file.getOrCompute(`bindings ${name}`, () => {
    const bindingsByScope = new Map<AstNode, Binding[]>();
    const addBinding = (owner: AstNode, binding: Binding) => bindingsByScope.getOrInsert(owner, []).push(binding);
    for (const binding of scope.file.findNameNodes(name).flatMap((node) => findBinding(node) ?? [])) {
      if (selectNode(binding.node, getCallableRule(binding.node)?.owner)) continue;
      addBinding(binding.scope, binding);
      // A parameter property binds the name in the constructor as well as in the type.
      const enclosingScope = findEnclosingScope(binding.node);
      if (binding.binder.scope === 'type' && getParameterNodes(enclosingScope).includes(binding.node))
        addBinding(enclosingScope, binding);
    }
    return bindingsByScope;
  });
  return byScope.get(scope) ?? [];
}

interface ImportBinding extends ImportMatch {
  readonly node?: AstNode;
  readonly statement: AstNode;
  readonly scope: AstNode;
}

export function listImportBindings(file: SourceFile): readonly ImportBinding[] {
  return file.getOrCompute('imports', () =>
    file.importStatements.flatMap((statement) =>
      (file.queries.imports[statement.type]?.(statement) ?? []).map((importEntry) => ({
        ...(importEntry as ImportMatch & { node?: AstNode }),
        source: file.semantics.getModulePath?.(statement, importEntry.source) ?? importEntry.source,
        statement,
        scope: findEnclosingScope(statement),
      })),
    ),
  );
}

/** Returns the receiver `a` if `name` is the `b` of `a.b`. */
export function findReceiver(name: AstNode): AstNode | undefined {
  if (name.file.semantics.findReceiver) return name.file.semantics.findReceiver(name);
  const { members, nameWrappers = {} } = name.file.queries;
  const access = findNearAncestor(name, (outer) => {
    const memberNode = members[outer.type] && selectNode(outer, members[outer.type]?.[1]);
    return (
      memberNode &&
      (memberNode === name ||
        (nameWrappers[memberNode.type] && splitQualifiedName(memberNode, name.file.queries).name === name))
    );
  });
  const receiver = access && selectNode(access, members[access.type]?.[0]);
  return receiver?.contains(name) ? undefined : receiver;
}

/** Returns the call in which `name` is the callee. */
export function findCallByCallee(name: AstNode): AstNode | undefined {
  const { queries } = name.file;
  return findNearAncestor(name, (outer) => {
    const callee = selectNode(outer, queries.calls[outer.type]);
    return callee && splitQualifiedName(callee, queries).name === name;
  });
}

export function getArgumentNodes(call: AstNode): readonly AstNode[] {
  const form = getExpressionForm(call);
  return selectNodes(call, (typeof form === 'object' && 'call' in form && form.arguments) || '.arguments *');
}

export function isShorthand({ file, type, parent }: AstNode): boolean {
  return (
    file.semantics.shorthands?.some((shorthandType) => shorthandType === type || shorthandType === parent?.type) ??
    false
  );
}

/** Returns the key-value entry or named argument in which `name` is the key. */
export function findEntryByKey(name: AstNode): AstNode | undefined {
  const { keyedEntries = {} } = name.file.semantics;
  return findNearAncestor(
    name,
    (outer) => keyedEntries[outer.type] && selectNodes(outer, keyedEntries[outer.type]?.[0] ?? '').includes(name),
  );
}

/** The declared name of a function or a type. */
export function getDeclaredName(node: AstNode): AstNode | undefined {
  const name = selectNode(node, '.name');
  return name && splitQualifiedName(name, node.file.queries).name;
}
