// The preconditions of a rename. Each check throws a `CtxosError`.
import { CtxosError } from '../../platform/index.ts';
import { selectNode } from '../languages/node-selector.ts';
import { findSyntaxErrors } from '../languages/parse.ts';
import { findBinding, findEnclosingScope, findReceiver, listImportBindings, listScopeBindings } from './bindings.ts';
import { getParentDirectory } from './modules/layout.ts';
import { findOverriddenMembers, getMemberContainer } from './related-declarations.ts';
import { getContextualType } from './resolve/contextual-types.ts';
import { evaluateNode } from './resolve/evaluate.ts';
import { resolveMember, resolveOwnerType } from './resolve/members.ts';
import { lookUpName, resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { type AbstractValue, getReferentNames, isExternalValue } from './resolve/values.ts';
import { AstNode } from './syntax-tree.ts';

const IDENTIFIER = /^[#@]?[\p{ID_Start}_$][\p{ID_Continue}$]*[!?]?$/u;
/**
 * Some grammars parse these keywords as identifiers where the keyword is invalid, so reparsing does not reject them.
 */
const COMMON_KEYWORDS = new Set(
  'break case class const continue default else enum false for if import in return switch true while'.split(' '),
);
const KEYWORDS_BY_EXTENSION: Readonly<Record<string, string>> = {
  go: 'chan defer fallthrough func go goto interface map package range select struct type var',
  py: 'and as assert async await def del elif except finally from global is lambda None nonlocal not or pass raise try with yield True False',
  rs: 'as async await crate dyn extern fn impl let loop match mod move mut pub ref self Self static struct super trait type unsafe use where',
};
const DEFAULT_KEYWORDS = 'catch do finally function new null static super this throw try typeof var void';

const formatNodeLocation = ({ file, line }: AstNode) => `${file.path}:${line}`;
const createRenameError = (reason: string) => new CtxosError('cannot_rename', reason);

export async function assertValidNewName(target: AstNode, newName: string): Promise<void> {
  const { path, text, semantics } = target.file;
  const oldName = target.text;
  if (newName === oldName)
    throw new CtxosError('bad_input', `Cannot rename ${oldName}: the new name is the same as the current one.`);
  const keywords = KEYWORDS_BY_EXTENSION[path.slice(path.lastIndexOf('.') + 1)];
  // JavaScript allows keywords as member names.
  const isKeyword =
    (COMMON_KEYWORDS.has(newName) || (keywords ?? DEFAULT_KEYWORDS).split(' ').includes(newName)) &&
    !(semantics.findExports && getMemberContainer(target));
  const renamedText = text.slice(0, target.startIndex) + newName + text.slice(target.endIndex);
  const errorCount = (await findSyntaxErrors(path, renamedText)).length;
  if (
    !IDENTIFIER.test(newName) ||
    isKeyword ||
    (errorCount > 0 && errorCount > (await findSyntaxErrors(path, text)).length)
  ) {
    throw new CtxosError(
      'bad_input',
      `${JSON.stringify(newName)} is not a valid identifier in this language. Pass only the unqualified new name.`,
    );
  }
  const isCalledByName =
    semantics.implicitlyCalledNames?.test(oldName) &&
    (/^(main|init)$/.test(oldName)
      ? !getMemberContainer(target) || !semantics.hasStructuralInterfaces
      : getMemberContainer(target) && findBinding(target)?.binder.denotes);
  if (isCalledByName)
    throw createRenameError(
      `Cannot rename ${oldName}: the language or its standard library calls it implicitly. To rename it anyway, use find and replace.`,
    );
}

/** Creates a node with the text `newName` at the position of `name`, for scope lookups. */
function createRenamedNode(name: AstNode, newName: string): AstNode {
  const node = new AstNode(name.file, name.parent, name.type, name.field, name.startIndex, name.endIndex);
  return Object.defineProperty(node, 'text', { value: newName });
}

function findNameConflict(resolver: NameResolver, name: AstNode, newName: string): AstNode | undefined {
  const [containerNode, binding] = [getMemberContainer(name), findBinding(name)];
  if (containerNode)
    return (
      getReferentNames(resolveMember(resolver, resolveOwnerType(resolver, containerNode), newName))[0] ??
      listScopeBindings(containerNode, newName)[0]?.name
    );
  if (findReceiver(name) || /property|field/.test(name.type)) return undefined;
  const conflictingImport = listImportBindings(name.file).find(({ local }) => local === newName);
  const conflictingNode =
    conflictingImport?.statement ?? getReferentNames(lookUpName(resolver, createRenamedNode(name, newName)))[0];
  const scope =
    binding?.scope ??
    (listImportBindings(name.file).some(({ statement }) => statement.contains(name))
      ? findEnclosingScope(name)
      : undefined);
  // The renamed binding would shadow a global called `newName` that its scope uses.
  return (
    conflictingNode ??
    name.file.findNameNodes(newName).find((usage) => scope?.contains(usage) && resolveName(resolver, usage)[0]?.isFree)
  );
}

function assertNodeRenamable(resolver: NameResolver, name: AstNode, newName: string): void {
  const conflict = findNameConflict(resolver, name, newName);
  if (conflict)
    throw new CtxosError(
      'name_taken',
      `The name ${newName} conflicts with an existing declaration or global at ${formatNodeLocation(conflict)}. Choose another name.`,
    );
  const binding = findBinding(name);
  const containerNode = getMemberContainer(name);
  if (!binding || !containerNode) return;
  const start = selectNode(binding.node, '^=decorated_definition, ')?.startIndex;
  const modifiers = name.file.text.slice(start, name.startIndex);
  const mustMatch =
    containerNode.type === 'impl_item' ? containerNode.childForFieldName('trait') : /\boverride\b/i.test(modifiers);
  if (mustMatch && getReferentNames(findOverriddenMembers(resolver, name)).length === 0) {
    throw createRenameError(
      `Cannot rename ${name.text}: ${formatNodeLocation(name)} implements a member that is declared outside the base.`,
    );
  }
}

/**
 * Go interfaces are satisfied implicitly, so renaming `method` breaks code that uses an external type as the interface.
 */
async function assertNoExternalImplementers(resolver: NameResolver, method: AstNode): Promise<void> {
  const owner = method.closest(({ type }) => type === 'type_spec')?.childForFieldName('name');
  const isOwner = (value: AbstractValue) =>
    value.kind === 'node' && value.node.file === method.file && value.node.contains(method);
  for (const path of owner ? resolver.findFilesMentioning(owner.text, method.file.path) : []) {
    const file = await resolver.retryAfterLoad(() => resolver.getFile(path));
    for (const name of file?.findNamesInRange(0, file.text.length) ?? []) {
      const literal = name.field === 'name' && selectNode(name, '^=qualified_type ^=composite_literal');
      if (!literal) continue;
      const isImplementer = await resolver.retryAfterLoad(
        () => getContextualType(resolver, literal).some(isOwner) && isExternalValue(evaluateNode(resolver, literal)),
      );
      if (isImplementer)
        throw createRenameError(
          `Cannot rename ${method.text}: ${formatNodeLocation(name)} uses the external type ${name.text} as ${owner?.text}.`,
        );
    }
  }
}

export async function assertRenameSafe(
  resolver: NameResolver,
  renamed: readonly { name: AstNode; role: string }[],
  newName: string,
): Promise<void> {
  for (const { name, role } of renamed) {
    if (role === 'name' || role === 'variable')
      await resolver.retryAfterLoad(() => assertNodeRenamable(resolver, name, newName));
    if (name.parent?.type === 'method_elem') await assertNoExternalImplementers(resolver, name);
  }
  const [first] = renamed;
  const otherPackageMention = renamed.find(
    ({ name }) => getParentDirectory(name.file.path) !== getParentDirectory(first?.name.file.path ?? ''),
  );
  if (otherPackageMention?.name.file.semantics.hasStructuralInterfaces && !/^\p{Lu}/u.test(newName)) {
    throw createRenameError(
      `Other packages use ${otherPackageMention.name.text}, so the new name must start with an uppercase letter.`,
    );
  }
}
