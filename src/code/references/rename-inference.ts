// Decides whether an occurrence that could not be resolved can only mean the symbol that is being renamed.
import { selectText } from '../languages/node-selector.ts';
import { findBinding } from './bindings.ts';
import { COMPOUND_NAME, isLibraryMemberName } from './library-member-names.ts';
import { areNamespacesCompatible, followsText, getMemberNamespace, isMemberAccess } from './member-namespaces.ts';
import { getParentDirectory } from './modules/layout.ts';
import type { NameOccurrence } from './name-occurrence.ts';
import { getMemberContainer } from './related-declarations.ts';
import { findPlausibleMembers, hasImportedReceiver, isUntypedAccess } from './rename-duck-typing.ts';
import { isMacroToken } from './resolve/macro-tokens.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

/** The body of a Rust macro consists of tokens, so a method in it has no declaration node. */
const isMethodInMacro = ({ parent, file, startIndex, endIndex }: AstNode) =>
  parent?.type === 'token_tree' &&
  file.text.endsWith('fn ', startIndex) &&
  /^(<[^(]*>)?\(\s*(&('\w+ )?)?(mut )?self\b/.test(file.text.slice(endIndex, endIndex + 120));

/** True if `name` is a whole argument of a macro, which can place it after a dot. */
const isMacroArgument = (name: AstNode) =>
  isMacroToken(name) &&
  /[(,]\s*$/.test(name.file.text.slice(Math.max(0, name.startIndex - 40), name.startIndex)) &&
  /^\s*[,)]/.test(name.file.text.slice(name.endIndex, name.endIndex + 40)) &&
  /^[\w$]!\($/.test(name.file.text.slice((name.parent?.startIndex ?? 0) - 2, (name.parent?.startIndex ?? 0) + 1)) &&
  !new RegExp(`\\b(let|mut|for) ${RegExp.escape(name.text)}\\b|[(,|]\\s*${RegExp.escape(name.text)}[:|]`).test(
    name.file.text,
  );

/** False if `member` is private to a Java class, and `usage` is in another file. */
function isAccessible(member: AstNode, usage: AstNode): boolean {
  const modifiers = selectText(member, '^ modifiers, ^=variable_declarator ^ modifiers') ?? '';
  return usage.file === member.file || !/\bprivate\b/.test(modifiers);
}

/** A member access must mean `target` if no other member has its name, and a library's member is unlikely to. */
function inferMemberAccesses(
  target: AstNode,
  others: readonly NameOccurrence[],
  isTraitMethod: boolean,
): NameOccurrence[] {
  const { path, semantics } = target.file;
  const isGoPrivate = semantics.hasStructuralInterfaces && !/^\p{Lu}/u.test(target.text);
  const candidates = others.filter(
    ({ name }) =>
      areNamespacesCompatible(target, name) &&
      (!isGoPrivate || getParentDirectory(name.file.path) === getParentDirectory(path)),
  );
  if (candidates.some(({ name }) => getMemberContainer(name))) return [];
  const accesses = candidates.filter(({ name, resolution }) => resolution !== 'declared' && isMemberAccess(name));
  if (isGoPrivate) return accesses;
  // Libraries in Rust and Java rarely expose fields.
  const isUncommon =
    getMemberNamespace(target) === 'field' ? target.text !== 'length' : !isLibraryMemberName(target.text);
  // A value that passes through a library's generic function also counts as external, so that is weak evidence.
  const isLibraryAccess = ({ name, resolution }: NameOccurrence) =>
    resolution === 'external' && (!(isTraitMethod || COMPOUND_NAME.test(target.text)) || hasImportedReceiver(name));
  const macroImplementations = candidates.filter(({ name }) => isTraitMethod && isMethodInMacro(name));
  const macroArguments = candidates.filter(
    ({ name, resolution }) => resolution === 'free' && COMPOUND_NAME.test(name.text) && isMacroArgument(name),
  );
  return isUncommon && !accesses.some(isLibraryAccess) ? [...accesses, ...macroImplementations, ...macroArguments] : [];
}

/** In Rust, macros hide scopes and imports. An unresolved name must mean `target` if nothing else declares it. */
function inferRustNames(target: AstNode, others: readonly NameOccurrence[]): NameOccurrence[] {
  const isMacro = findBinding(target)?.node.type === 'macro_definition';
  const isDistinctive = isMacro || COMPOUND_NAME.test(target.text);
  const hasRival = others.some(({ name, resolution }) => resolution === 'external' || (!isMacro && findBinding(name)));
  if (!isDistinctive || hasRival) return [];
  return others.filter(
    ({ name, resolution }) =>
      resolution !== 'declared' &&
      !followsText(name, /\.$/) &&
      (!isMacro || name.file.text[name.endIndex] === '!' || name.closest(({ type }) => type === 'use_declaration')),
  );
}

/** Returns the occurrences that must refer to `target`, among those outside its resolved `component`. */
export async function inferOccurrences(
  resolver: NameResolver,
  target: AstNode,
  occurrences: readonly NameOccurrence[],
  component: ReadonlySet<object>,
  isMember: boolean,
): Promise<NameOccurrence[]> {
  const others = occurrences.filter(({ name, identity }) => !component.has(identity) && isAccessible(target, name));
  // A trait can be implemented for a library's type, so its method can have an external receiver.
  const isTraitMethod = occurrences.some(
    ({ name, identity }) => component.has(identity) && getMemberContainer(name)?.type === 'trait_item',
  );
  if (!isMember) return target.file.path.endsWith('.rs') ? inferRustNames(target, others) : [];
  const inferred = inferMemberAccesses(target, others, isTraitMethod);
  if (inferred.length > 0) return inferred;
  const compatible = occurrences.filter(({ name }) => areNamespacesCompatible(target, name));
  const members = compatible.flatMap(({ name }) => (getMemberContainer(name) ? name : []));
  for (const occurrence of compatible) {
    const { name, identity } = occurrence;
    if (component.has(identity) || !isUntypedAccess(occurrence) || !isAccessible(target, name)) continue;
    const plausibleMembers = await resolver.retryAfterLoad(() => findPlausibleMembers(resolver, name, members));
    if (plausibleMembers.length > 0 && plausibleMembers.every((member) => component.has(member)))
      inferred.push(occurrence);
  }
  return inferred;
}
