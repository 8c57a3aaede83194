import type { Node } from 'web-tree-sitter';
import { CtxosError } from '../../platform/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import { listNodesAt, withRootNode } from './file-tree.ts';
import type { Splice } from './splice.ts';

/** The role of a declaration in a statement such as `A = B = 3`. */
export interface ChainedAssignment {
  readonly isFirstTarget: boolean;
  readonly otherTargets: readonly string[];
  /** Removes only this target. Undefined if the statement needs it, as in `const a = b = 3`. */
  readonly removal: Splice | undefined;
}

const BINDING_TYPE = /^(assignment(_expression)?|(variable|init)_declarator)$/;

const isAssignment = (node: Node | null | undefined): node is Node =>
  /^assignment(_expression)?$/.test(node?.type ?? '');
const isBinding = (node: Node | null): node is Node => BINDING_TYPE.test(node?.type ?? '');
const getValue = (node: Node) =>
  node.childForFieldName('right') ?? node.childForFieldName('value') ?? node.lastNamedChild;

export function throwSharedStatement({ name }: Declaration): never {
  throw new CtxosError('shared_statement', `${name} shares its statement with other names. Use find and replace.`);
}

/** Returns undefined unless `declaration` is one of several targets of a chained assignment. */
export function findChainedAssignment(
  { path, text }: ParsedFile,
  { nameStart, start }: Declaration,
): Promise<ChainedAssignment | undefined> {
  return withRootNode(path, text, (root) => {
    const binding = listNodesAt(root, nameStart).find(isBinding);
    const value = binding && getValue(binding);
    if (!binding || !value || binding.startIndex < start || value.startIndex <= nameStart) return undefined;
    const otherBindings: Node[] = [];
    for (let outer = binding.parent; isBinding(outer); outer = outer.parent) otherBindings.push(outer);
    const isFirstTarget = otherBindings.length === 0;
    for (let inner: Node | null = value; isAssignment(inner); inner = getValue(inner)) otherBindings.push(inner);
    if (otherBindings.length === 0) return undefined;
    return {
      isFirstTarget,
      otherTargets: otherBindings.map((node) => node.firstNamedChild?.text ?? ''),
      removal: isAssignment(binding) ? { start: binding.startIndex, end: value.startIndex, text: '' } : undefined,
    };
  });
}

/** Returns whether the range of `declaration` overlaps one that is neither its member nor its owner: `struct a {} b;`. */
export function overlapsOtherDeclaration({ declarations }: ParsedFile, declaration: Declaration): boolean {
  const isWithin = (inner: Declaration | undefined, outer: Declaration): boolean =>
    inner !== undefined && (inner.nameStart === outer.nameStart || isWithin(declarations[inner.parent], outer));
  return declarations.some(
    (other) =>
      other.start < declaration.end &&
      declaration.start < other.end &&
      !isWithin(other, declaration) &&
      !isWithin(declaration, other),
  );
}

/** Extends a Ruby declaration over the bodies of the heredocs that its last line opens, which follow its syntax node. */
export async function includeHeredocBodies({ path, text }: ParsedFile, declaration: Declaration): Promise<Declaration> {
  if (detectGrammar(path, text) !== 'ruby') return declaration;
  const bodyEnd = await withRootNode(path, text, (root) => {
    const lastIndex = root
      .descendantsOfType('heredoc_beginning')
      .findLastIndex(({ startIndex }) => startIndex >= declaration.start && startIndex < declaration.end);
    return root.descendantsOfType('heredoc_body')[lastIndex]?.endIndex;
  });
  return { ...declaration, end: Math.max(declaration.end, bodyEnd ?? 0) };
}
