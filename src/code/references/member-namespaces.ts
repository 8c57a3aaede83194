import { findBinding, findCallByCallee, findReceiver, getCallableRule } from './bindings.ts';
import { getMemberContainer } from './related-declarations.ts';
import type { AstNode } from './syntax-tree.ts';

export const followsText = ({ file, startIndex }: AstNode, pattern: RegExp) =>
  pattern.test(file.text.slice(Math.max(0, startIndex - 2), startIndex));

/** True if `name` follows a dot or `::`, which includes the unparsed arguments of a Rust macro. */
export const isMemberAccess = (name: AstNode) =>
  findReceiver(name) !== undefined || followsText(name, /(^|[^.])\.$|::$/);

/** Rust and Java have separate namespaces for fields and methods. Returns undefined if `name` can be either. */
export function getMemberNamespace(name: AstNode): 'field' | 'method' | undefined {
  if (!/\.(rs|java)$/.test(name.file.path)) return undefined;
  const binding = findBinding(name);
  if (binding && getMemberContainer(name)) {
    if (getCallableRule(binding.node)) return 'method';
    return /^(field_declaration|variable_declarator)$/.test(binding.node.type) ? 'field' : undefined;
  }
  if (followsText(name, /::$/)) return 'method';
  if (!isMemberAccess(name)) return /field_identifier$/.test(name.type) ? 'field' : undefined;
  const isCalled = findCallByCallee(name) || /^(\(|::<)/.test(name.file.text.slice(name.endIndex, name.endIndex + 3));
  return isCalled ? 'method' : 'field';
}

const isMacroCall = ({ file, endIndex }: AstNode) =>
  file.path.endsWith('.rs') && /^![ ([{]/.test(file.text.slice(endIndex, endIndex + 2));

export function areNamespacesCompatible(a: AstNode, b: AstNode): boolean {
  if (isMacroCall(a)) return b.parent?.type === 'macro_definition' || isMacroCall(b);
  const namespace = getMemberNamespace(a);
  return namespace === undefined || (getMemberNamespace(b) ?? namespace) === namespace;
}
