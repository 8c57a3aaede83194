// Resolves the references that name lookup does not cover: constructor names, and names inside strings and markup.
import { selectNode, selectNodes, selectText } from '../languages/node-selector.ts';
import { splitQualifiedName } from '../languages/queries.ts';
import { findReceiver, getContainerRule, getDeclaredName } from './bindings.ts';
import { getMemberContainer } from './related-declarations.ts';
import { findInnermostNode, findWordOffsets } from './rename-matches.ts';
import { evaluateNode } from './resolve/evaluate.ts';
import { resolveMember, withSupertypes } from './resolve/members.ts';
import { resolveImport } from './resolve/modules.ts';
import { lookUpName, resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { Referent } from './resolve/values.ts';
import { AstNode, type SourceFile } from './syntax-tree.ts';

const CONSTRUCTOR_PARENT =
  /^(function_declarator|destructor_name|field_initializer|(compact_)?constructor_declaration|destructor_declaration)$/;
/** Functions that take an object and then the name of one of its members. */
const REFLECTIVE_CALLEE = /^((get|set|has|del)attr|object|spyOn|spy|stub|hasOwn|replaceProperty)$/;
const RUST_FORMAT_MACRO = /^(\w+::)*(format(_args)?|e?print(ln)?|write(ln)?|panic|(debug_)?assert\w*|unreachable)\b/;
const FOLLOWS_RUST_PLACEHOLDER = /^(\}|:[^{}"]*\})/;

/** Returns the type that `name` is named after, if it is the name of a constructor or a destructor. */
export function findConstructedTypeNames(resolver: NameResolver, name: AstNode): readonly Referent[] {
  const { semantics } = name.file;
  if (semantics.constructors || semantics.hasStructuralInterfaces) return [];
  const isDestructor = name.parent?.type === 'destructor_name';
  const qualifier = isDestructor ? selectNode(name, '^ ^=qualified_identifier .scope') : findReceiver(name);
  if (qualifier?.parent?.type === 'qualified_identifier') {
    const typeName = splitQualifiedName(qualifier, name.file.queries).name;
    return typeName.text === name.text ? resolveName(resolver, typeName) : [];
  }
  if (!CONSTRUCTOR_PARENT.test(name.parent?.type ?? '')) return [];
  const owner = name.closest((outer) => getContainerRule(outer) && getDeclaredName(outer)?.text === name.text);
  const ownerName = owner && !getContainerRule(owner)?.isNamespace && getDeclaredName(owner);
  if (ownerName) return [{ name: ownerName }];
  // The initializer of a base class, or an explicit destructor call.
  if (!isDestructor && name.parent?.type !== 'field_initializer') return [];
  const typeNode = new AstNode(name.file, name.parent, 'type_identifier', null, name.startIndex, name.endIndex);
  return lookUpName(resolver, typeNode);
}

/** Resolves a string that holds only `name`, where it selects a member of an adjacent expression. */
function resolveMemberString(resolver: NameResolver, literal: AstNode, name: string): readonly Referent[] {
  const operand = literal.parent?.type === 'literal_type' ? literal.parent : literal;
  const union = operand.closest((outer) => outer.type !== 'union_type');
  const callee = selectNode(literal, '^=arguments|argument_list ^ .function');
  const isReflective =
    callee &&
    selectNode(literal, '^ 1') === literal &&
    REFLECTIVE_CALLEE.test(splitQualifiedName(callee, literal.file.queries).name.text);
  const isKeySelection = union?.type === 'type_arguments' && /^(Pick|Omit)</.test(union.parent?.text ?? '');
  const owner = isReflective
    ? selectNode(literal, '^ 0')
    : isKeySelection
      ? selectNode(union, '0')
      : selectNode(operand, '^=subscript_expression .object, ^=lookup_type 0');
  return owner && !owner.contains(literal) ? resolveMember(resolver, evaluateNode(resolver, owner), name) : [];
}

function resolvePythonString(resolver: NameResolver, literal: AstNode, node: AstNode): readonly Referent[] {
  const prefix = node.file.text.slice(literal.startIndex, node.startIndex).replace(/^\w*['"]+/, '');
  const isAnnotation = literal.closest(({ type }) => type === 'type') && !/Literal\[/.test(getLinePrefix(literal));
  if (isAnnotation) return prefix.endsWith('.') ? [] : lookUpName(resolver, node);
  const slotsOwner = selectNodes(literal, '^ ^=assignment .left').some(({ text }) => text === '__slots__')
    ? literal.closest(getContainerRule)
    : undefined;
  if (slotsOwner) return resolveMember(resolver, [{ kind: 'node', node: slotsOwner }], node.text);
  if (!/^(\w+[.:])+$/.test(prefix) || !/^[\w.]*['"]/.test(node.file.text.slice(node.endIndex, literal.endIndex)))
    return [];
  // The boundary between the module and its attributes is unknown, so the longest module is tried first.
  const segments = [...prefix.split(/[.:]/).slice(0, -1), node.text];
  for (let length = segments.length - 1; length > 0; length--) {
    const source = segments.slice(0, length).join('.');
    let referents = resolveImport(resolver, node.file.path, { source, imported: '*' });
    if (!referents[0]?.values?.some(({ kind }) => kind === 'module')) continue;
    for (const segment of segments.slice(length)) {
      const values = referents.flatMap(({ name, values = [] }) => (name ? evaluateNode(resolver, name) : values));
      referents = resolveMember(resolver, values, segment);
    }
    return referents;
  }
  return [];
}

const getLinePrefix = ({ file: { text }, startIndex }: AstNode) =>
  text.slice(text.lastIndexOf('\n', startIndex) + 1, startIndex);

function resolveInString(resolver: NameResolver, node: AstNode): readonly Referent[] {
  const { path, text } = node.file;
  const literal = node.closest(({ type }) => /^(string|(multiline_|raw_)?string_literal)$/.test(type));
  if (!literal) return [];
  const precedingText = text.slice(Math.max(0, node.startIndex - 2), node.startIndex);
  if (/\.kts?$/.test(path)) return /[^\\]\$$/.test(precedingText) ? lookUpName(resolver, node) : [];
  if (path.endsWith('.rs')) {
    const isPlaceholder =
      /[^{]\{$/.test(precedingText) && FOLLOWS_RUST_PLACEHOLDER.test(text.slice(node.endIndex, literal.endIndex));
    const call = literal.parent?.parent;
    return isPlaceholder && call && RUST_FORMAT_MACRO.test(call.text) ? lookUpName(resolver, node) : [];
  }
  const members = literal.text.length === node.text.length + 2 ? resolveMemberString(resolver, literal, node.text) : [];
  return members.length === 0 && literal.file.root.type === 'module'
    ? resolvePythonString(resolver, literal, node)
    : members;
}

/** True if `node` is the whole name in a call such as `attrgetter('name')`, which stands for `x.name`. */
export function isAttributeGetterKey(node: AstNode): boolean {
  const literal = node.closest(({ type }) => type === 'string');
  const callee = literal?.text.length === node.text.length + 2 && selectText(literal, '^=argument_list ^ .function');
  const isFirstArgument = literal && selectNode(literal, '^ 0') === literal;
  return (
    /^(operator\.)?attrgetter$/.test(callee || '') ||
    (!!isFirstArgument && /^(operator\.)?methodcaller$/.test(callee || ''))
  );
}

/** True if `node` is the whole name in a call such as `hasattr(x, 'name')`. */
function isAttributeLookupKey(node: AstNode): boolean {
  const literal = node.closest(({ type }) => type === 'string');
  return (
    literal?.text.length === node.text.length + 2 &&
    selectNode(literal, '^=argument_list 1') === literal &&
    /^(get|set|has|del)attr$/.test(selectNode(literal, '^ ^ .function')?.text ?? '')
  );
}

/**
 * Finds the matches of `name` in `file` that are not identifiers, but refer to a declaration of the base or to a member
 * of an untyped value.
 */
export function findQuotedReferences(resolver: NameResolver, file: SourceFile, name: string) {
  return findWordOffsets(file.text, name).flatMap((offset) => {
    const parent = findInnermostNode(file, offset);
    if (parent.isName && parent.startIndex === offset) return [];
    const node = new AstNode(file, parent, 'identifier', null, offset, offset + name.length);
    const referents = resolveInString(resolver, node);
    const isUntypedLookup = referents.length === 0 && (isAttributeLookupKey(node) || isAttributeGetterKey(node));
    return isUntypedLookup || referents.some((referent) => referent.name) ? [{ node, referents }] : [];
  });
}

/** Finds the calls such as `getattr(self, prefix + key)` in the class of `member` and its supertypes that may select it. */
export function findDynamicLookups(resolver: NameResolver, member: AstNode) {
  const container = getMemberContainer(member);
  const types = container ? withSupertypes(resolver, [{ kind: 'node', node: container }]) : [];
  return types.flatMap((type) =>
    (type.kind === 'node' ? type.node.file.findNameNodes('getattr') : []).flatMap((callee) => {
      const [receiver, key] = selectNodes(callee, '^=call .arguments *');
      if (type.kind !== 'node' || !type.node.contains(callee) || !key) return [];
      const prefix = /^f?['"](\w*)/.exec(key.text)?.[1] ?? '';
      const isComputed = key.type !== 'string' || selectNode(key, 'interpolation');
      const isMatch =
        isComputed &&
        /^(self|cls|type\(self\))(\.__class__)?$/.test(receiver?.text ?? '') &&
        member.text.startsWith(prefix);
      return isMatch
        ? { path: callee.file.path, line: callee.line, text: callee.parent?.text.replace(/\s+/g, ' ') ?? '' }
        : [];
    }),
  );
}
