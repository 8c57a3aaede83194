// Relates members and accesses that no type connects, by how the receivers are named and used.
import { selectNode } from '../languages/node-selector.ts';
import { getFileRole } from '../search/file-role.ts';
import {
  findBinding,
  findCallByCallee,
  findReceiver,
  getArgumentNodes,
  getCallableRule,
  getDeclaredName,
  listImportBindings,
} from './bindings.ts';
import { COMPOUND_NAME, isLibraryMemberName } from './library-member-names.ts';
import type { DeclarationLink, NameOccurrence } from './name-occurrence.ts';
import { getMemberContainer } from './related-declarations.ts';
import { isAttributeGetterKey } from './rename-links.ts';
import { acceptsArgumentCount } from './resolve/calls.ts';
import { evaluateNode } from './resolve/evaluate.ts';
import { resolveMember, resolveOwnerType, withSupertypes } from './resolve/members.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { getReferentNames } from './resolve/values.ts';
import type { AstNode, SourceFile } from './syntax-tree.ts';

/** True if the receiver of `name` is itself an imported name, such as a library's module or class. */
export function hasImportedReceiver(name: AstNode): boolean {
  const head = /^\w+(?=([.:]+\w+)*$)/.exec(findReceiver(name)?.text ?? '')?.[0];
  return listImportBindings(name.file).some(({ local }) => local.split('.')[0] === head);
}

function getMethodNode(member: AstNode): AstNode | undefined {
  const binding = findBinding(member);
  return binding?.binder.denotes && getCallableRule(binding.node) ? binding.node : undefined;
}

function getOwnerValues(resolver: NameResolver, member: AstNode) {
  const container = getMemberContainer(member);
  return container ? resolveOwnerType(resolver, container) : [];
}

/** Lists the type that declares `member`, and those of its supertypes that the base declares. */
const listOwnerTypes = (resolver: NameResolver, member: AstNode) =>
  withSupertypes(resolver, getOwnerValues(resolver, member)).flatMap((value) =>
    value.kind === 'node' ? value.node : [],
  );

/** True if `occurrence` may select a member of the base although no type says so. */
export function isUntypedAccess({ name, resolution }: NameOccurrence): boolean {
  // A value that passes through a library's generic function counts as external, which is weak evidence.
  const isUnresolved =
    resolution === 'unknown' ||
    (resolution === 'external' && COMPOUND_NAME.test(name.text) && !isLibraryMemberName(name.text));
  return isUnresolved && findReceiver(name) !== undefined && !hasImportedReceiver(name);
}

/** True if `name` is a key of a dictionary literal, from which code may set an attribute that no class declares. */
function isDictionaryKey(name: string, files: readonly SourceFile[]): boolean {
  const pattern = new RegExp(String.raw`[{,]\s*['"]${RegExp.escape(name)}['"]\s*:`);
  return files.some(({ text }) => pattern.test(text));
}

/**
 * Links the members that implement one undeclared interface: those that a base class reads through `self`, and the
 * methods with an uncommon name that one untyped call can select.
 */
export function findDuckTypingLinks(
  resolver: NameResolver,
  occurrences: readonly NameOccurrence[],
  files: readonly SourceFile[],
): DeclarationLink[] {
  const members = occurrences.flatMap(({ name }) => (getMemberContainer(name) ? name : []));
  return occurrences.flatMap((occurrence): DeclarationLink[] => {
    const { name, identity, resolution } = occurrence;
    // `hasattr(x, 'name')` on an untyped `x` selects the member of any class.
    if (occurrence.role === 'quoted' && resolution === 'unknown')
      return (COMPOUND_NAME.test(name.text) || isAttributeGetterKey(name)) &&
        !isLibraryMemberName(name.text) &&
        !isDictionaryKey(name.text, files)
        ? members.map((member) => [identity, member])
        : [];
    const receiver = resolution !== 'declared' && findReceiver(name);
    const [self] = receiver && name.file.semantics.self?.test(receiver.text) ? evaluateNode(resolver, receiver) : [];
    const overrides =
      self?.kind === 'node' ? members.filter((member) => listOwnerTypes(resolver, member).includes(self.node)) : [];
    if (overrides.length > 0) return overrides.map((member) => [identity, member]);
    if (!isUntypedAccess(occurrence) || !findCallByCallee(name) || isLibraryMemberName(name.text)) return [];
    const methods = findPlausibleMembers(resolver, name, members).filter(getMethodNode);
    return methods.map((method) => [methods[0] ?? method, method]);
  });
}

const isInTestFile = ({ file }: AstNode) => getFileRole(file.path) === 'test';

/** Links the members of test doubles to `component`, if an untyped access in the source can select only those two. */
export function findTestDoubleLinks(
  resolver: NameResolver,
  occurrences: readonly NameOccurrence[],
  component: ReadonlySet<object>,
): DeclarationLink[] {
  const members = occurrences.flatMap(({ name }) => (getMemberContainer(name) ? name : []));
  const accesses = occurrences.filter((occurrence) => isUntypedAccess(occurrence) && !isInTestFile(occurrence.name));
  return (members.some(isInTestFile) ? accesses : []).flatMap(({ name }) => {
    const plausibleMembers = findPlausibleMembers(resolver, name, members);
    const sourceMembers = plausibleMembers.filter((member) => !isInTestFile(member));
    const [original] = sourceMembers;
    return original && sourceMembers.every((member) => component.has(member))
      ? plausibleMembers.map((member) => [original, member] as const)
      : [];
  });
}

/** Lists the other members that the enclosing function reads on the variable `receiver`. */
function listOtherAccessedNames(receiver: AstNode, access: AstNode): string[] {
  const scope = receiver.closest(getCallableRule);
  const usages = receiver.isName && scope ? receiver.file.findNameNodes(receiver.text) : [];
  return usages.flatMap((usage) => {
    const member = usage.parent && scope?.contains(usage) && selectNode(usage.parent, '-1');
    // An assignment can add a member that no class declares.
    const isRead = member && selectNode(member, '^ ^=assignment .left') !== member.parent;
    return isRead && member.text !== access.text && findReceiver(member) === usage ? member.text : [];
  });
}

const normalizeName = (name: string) => name.replace(/[_\d]/g, '').toLowerCase();

/**
 * True if `receiver` is named after a type that has `member`, as `field` and `subfield` are after `Field`. With
 * `allowsLastWord`, `field` is also named after `TextField`.
 */
function isNamedAfterOwner(
  resolver: NameResolver,
  receiver: AstNode,
  member: AstNode,
  allowsLastWord: boolean,
): boolean {
  const variableName = normalizeName(/\w+$/.exec(receiver.text.slice(-80))?.[0] ?? '');
  return listOwnerTypes(resolver, member).some((type) => {
    const typeName = normalizeName(getDeclaredName(type)?.text ?? '');
    const isSuffix = (allowsLastWord && typeName.endsWith(variableName)) || variableName.endsWith(typeName);
    return isSuffix && Math.min(typeName.length, variableName.length) > 3;
  });
}

/**
 * Returns the `members` that the untyped `access` can select, judged by its argument count, the other members that are
 * accessed on its receiver, and the receiver's name. Returns [] if it may as well select a library's member.
 */
export function findPlausibleMembers(
  resolver: NameResolver,
  access: AstNode,
  members: readonly AstNode[],
): readonly AstNode[] {
  const [receiver, call] = [findReceiver(access), findCallByCallee(access)];
  if (!receiver) return [];
  const callArguments = call && getArgumentNodes(call);
  const callableMembers = members.filter((member) => {
    const method = getMethodNode(member);
    const isCountKnown = callArguments && !callArguments.some(({ type }) => /splat|spread/.test(type));
    return !method || !isCountKnown || acceptsArgumentCount(method, callArguments.length);
  });
  const otherNames = listOtherAccessedNames(receiver, access);
  const shapeMatches = callableMembers.filter((member) =>
    otherNames.every(
      (name) => getReferentNames(resolveMember(resolver, getOwnerValues(resolver, member), name)).length > 0,
    ),
  );
  const candidates = shapeMatches.length > 0 ? shapeMatches : callableMembers;
  const isCommonName = isLibraryMemberName(access.text);
  const nameMatches = candidates.filter((member) =>
    isNamedAfterOwner(resolver, receiver, member, !isCommonName || otherNames.length > 0),
  );
  if (isCommonName) return shapeMatches.length > 0 ? nameMatches : [];
  return nameMatches.length > 0 ? nameMatches : candidates;
}
