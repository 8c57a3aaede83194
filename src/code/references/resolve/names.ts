import { selectNode } from '../../languages/node-selector.ts';
import {
  type Binding,
  findBinding,
  findCallByCallee,
  findEnclosingScope,
  findEntryByKey,
  findReceiver,
  getCallableRule,
  getContainerRule,
  isShorthand,
  listImportBindings,
  listScopeBindings,
} from '../bindings.ts';
import { listImplicitlyVisibleFiles } from '../modules/index.ts';
import type { AstNode } from '../syntax-tree.ts';
import { resolveEntryKey } from './contextual-types.ts';
import { evaluateNode } from './evaluate.ts';
import { isMacroToken, resolveMacroToken } from './macro-tokens.ts';
import { resolveMember, resolveOwnerType } from './members.ts';
import { resolveImplicitlyVisibleName, resolveImport, resolveWildcardImports } from './modules.ts';
import type { NameResolver } from './resolver.ts';
import { findTraitMethods } from './trait-methods.ts';
import { EXTERNAL_VALUES, type Generics, type Referent } from './values.ts';

const TYPE_NAME = /^(type|package|namespace)_identifier$/;
const MEMBER_NAME = /^(private_)?(property|field)_identifier$|^statement_identifier$/;
const declaresType = ({ binder, node }: Binding) => binder.denotes !== undefined && !getCallableRule(node);

/** Java declares a type with a plain identifier. */
const isTypeDeclaration = ({ type, parent }: AstNode) =>
  TYPE_NAME.test(type) || (parent !== null && getContainerRule(parent) !== undefined);

/** Java methods and variables have separate namespaces, so only a call can refer to a method. */
function isSameJavaNamespace(usage: AstNode, declaredName: AstNode): boolean {
  const isMethodName = ({ parent, field }: AstNode) =>
    field === 'name' &&
    /^(method_(invocation|declaration)|annotation_type_element_declaration)$/.test(parent?.type ?? '');
  return (
    !usage.file.path.endsWith('.java') || usage.field === 'key' || isMethodName(usage) === isMethodName(declaredName)
  );
}

/** Returns the `bindings` of `scope` that are visible to `usage`. */
function filterVisibleBindings(usage: AstNode, scope: AstNode, bindings: readonly Binding[]): readonly Binding[] {
  const hasSigil = (node: AstNode) => node.parent?.type === 'variable_name';
  // The first segment of a Rust path is a type or a module, never a variable.
  const expectsType = TYPE_NAME.test(usage.type) || (usage.field === 'path' && usage.file.path.endsWith('.rs'));
  const candidates = bindings.filter(
    (candidate) =>
      candidate.binder.scope !== 'exports' &&
      hasSigil(candidate.name) === hasSigil(usage) &&
      (expectsType ? declaresType(candidate) : isSameJavaNamespace(usage, candidate.name)),
  );
  if (!scope.parent || getContainerRule(scope) || candidates.some(({ binder }) => binder.denotes)) return candidates;
  const getInitializer = ({ node, binder }: Binding) =>
    selectNode(node, binder.value) ?? selectNode(node, binder.iterable);
  const last = candidates.findLast(
    (candidate) => candidate.name.startIndex < usage.startIndex && !getInitializer(candidate)?.contains(usage),
  );
  return last ? [last] : usage.file.semantics.requiresDeclarationBeforeUse ? [] : candidates;
}

function resolveInScope(
  resolver: NameResolver,
  usage: AstNode,
  scope: AstNode,
  isInnermost: boolean,
): readonly Referent[] {
  const { text: name, file } = usage;
  const { hasImplicitSelf, findExports } = file.semantics;
  const container = getContainerRule(scope);
  const imports = listImportBindings(file).filter((candidate) => candidate.scope === scope && !candidate.reexport);
  // `import a.b` binds `a`.
  const matchingImports = imports.flatMap((candidate) =>
    candidate.local === name
      ? [candidate]
      : candidate.local.startsWith(`${name}.`)
        ? [{ ...candidate, source: name }]
        : [],
  );
  if (matchingImports.length > 0)
    return matchingImports.flatMap((candidate) => resolveImport(resolver, file.path, candidate)).concat({});

  let scopeBindings = filterVisibleBindings(usage, scope, listScopeBindings(scope, name));
  if (container && !container.isNamespace && !hasImplicitSelf) {
    // Only in Python can the statements of a class body reference its members unqualified.
    const isClassBody = isInnermost && scope.type === 'class_definition' && selectNode(scope, '.body')?.contains(usage);
    scopeBindings = scopeBindings.filter(
      (candidate) =>
        candidate.binder.denotes === 'placeholder' ||
        candidate.node === scope ||
        (isClassBody && candidate.node.endIndex <= usage.startIndex),
    );
  }
  // The arguments of `new A(…)` are evaluated outside the scope of the members of `A`.
  const isMemberScope =
    hasImplicitSelf &&
    (container
      ? ![selectNode(scope, '.type, .superclass, .name'), selectNode(scope, '.arguments')].some((part) =>
          part?.contains(usage),
        )
      : selectNode(scope, getCallableRule(scope)?.owner)?.contains(usage) === false);
  if (
    isMemberScope &&
    (container || scopeBindings.length === 0) &&
    !scopeBindings.some(({ binder }) => binder.denotes === 'placeholder')
  ) {
    const members = resolveMember(resolver, resolveOwnerType(resolver, scope), name).filter(
      (member) =>
        member.name &&
        (TYPE_NAME.test(usage.type) ? isTypeDeclaration(member.name) : isSameJavaNamespace(usage, member.name)),
    );
    if (members.length > 0) return members;
  }
  const referents: Referent[] = scopeBindings.map((binding) => ({ name: binding.name }));
  if (!scope.parent && listImplicitlyVisibleFiles(resolver.index, file.path).length > 0) {
    referents.push(
      ...resolveImplicitlyVisibleName(resolver, file.path, name).filter(
        (candidate) => !scopeBindings.some((binding) => binding.name === candidate.name),
      ),
    );
  }
  return referents.length > 0 || findExports ? referents : resolveWildcardImports(resolver, file.path, imports, name);
}

/** Resolves the unqualified name `usage` by searching its scopes from the innermost outward. */
export function lookUpName(resolver: NameResolver, usage: AstNode): readonly Referent[] {
  let isInnermost = true;
  for (let scope = findEnclosingScope(usage); ; scope = findEnclosingScope(scope)) {
    const referents = resolveInScope(resolver, usage, scope, isInnermost);
    // An unresolved import still shadows outer scopes.
    if (referents.length > 0) return referents.filter(({ name, values }) => name ?? values);
    if (!scope.parent) break;
    isInnermost = false;
  }
  const receivers = usage.file.semantics.listImplicitReceivers?.(usage) ?? [];
  const members = receivers.flatMap((receiver) =>
    resolveMember(resolver, evaluateNode(resolver, receiver), usage.text),
  );
  if (members.some(({ name }) => name)) return members;
  const module = usage.file.semantics.getModulePath?.(usage, usage.text);
  if (module) return resolveImport(resolver, usage.file.path, { source: module, imported: '*' });
  return [{ values: EXTERNAL_VALUES, isFree: true }];
}

function resolveInImportStatement(resolver: NameResolver, name: AstNode): readonly Referent[] | undefined {
  const imports = listImportBindings(name.file).filter(
    ({ node, statement }) => (node ?? statement).contains(name) || statement.contains(name),
  );
  const [first] = imports;
  if (!first) return undefined;
  const clause = imports.find(
    (candidate) =>
      (candidate.node ?? candidate.statement).contains(name) &&
      (candidate.imported === name.text || candidate.local === name.text),
  );
  if (clause) return resolveImport(resolver, name.file.path, clause);
  // The name is a segment of the module path.
  const parts = (imports.find((candidate) => candidate.node?.contains(name)) ?? first).source.split(/(::|[.\\])/);
  const segmentIndex = parts.lastIndexOf(name.text);
  return segmentIndex < 2
    ? [{ values: EXTERNAL_VALUES }]
    : resolveImport(resolver, name.file.path, {
        source: parts.slice(0, segmentIndex - 1).join(''),
        imported: name.text,
      });
}

/** Resolves the type `name` of a fully qualified Java name, such as `org.shop.Cart`. */
function resolvePackageMember(resolver: NameResolver, receiver: AstNode, name: AstNode): readonly Referent[] {
  const { path } = name.file;
  if (!path.endsWith('.java') || !/^[A-Z]/.test(name.text) || !/^[a-z]\w*(\.[a-z]\w*)*$/.test(receiver.text)) return [];
  return resolveImport(resolver, path, { source: receiver.text, imported: name.text }).filter((member) => member.name);
}

function computeReferents(resolver: NameResolver, name: AstNode, generics: Generics): readonly Referent[] {
  const fromImport = resolveInImportStatement(resolver, name);
  if (fromImport) return fromImport;
  const receiver = findReceiver(name);
  const binding = findBinding(name);
  if (receiver) {
    const receiverValues = evaluateNode(resolver, receiver, generics);
    const members = resolveMember(resolver, receiverValues, name.text);
    const fallbacks = members.some((member) => member.name)
      ? []
      : [...findTraitMethods(resolver, receiverValues, name), ...resolvePackageMember(resolver, receiver, name)];
    if (fallbacks.length > 0) return fallbacks;
    return binding && !members.some((candidate) => candidate.name === name)
      ? [...members.filter((candidate) => candidate.name), { name }]
      : members;
  }
  if (binding && !(isShorthand(name) && binding.node === name)) return [{ name }];
  const entry = findEntryByKey(name);
  const keyReferents = entry && resolveEntryKey(resolver, name, entry);
  if (keyReferents) return keyReferents;
  const tokenReferents = isMacroToken(name) ? resolveMacroToken(resolver, name) : [];
  if (tokenReferents.length > 0) return tokenReferents;
  const precedingText = name.file.text.slice(Math.max(0, name.startIndex - 3), name.startIndex);
  const followsReceiver =
    /([^.]\.|::|->)$/.test(precedingText) && !findCallByCallee(name)?.type.startsWith('function_call');
  if (MEMBER_NAME.test(name.type) || followsReceiver) return [];
  // A lowercase JSX tag such as `<div>` is an intrinsic element, not a variable.
  if (name.parent?.type.startsWith('jsx_') && name.field === 'name' && /^[a-z]/.test(name.text))
    return [{ values: EXTERNAL_VALUES }];
  return lookUpName(resolver, name.field === 'alias' ? (selectNode(name, '^ .name') ?? name) : name);
}

/** Resolves `name` in any syntactic position. Returns [] if the referent is unknown. */
export function resolveName(resolver: NameResolver, name: AstNode, generics?: Generics): readonly Referent[] {
  return resolver.runStep('name', name, !generics, () => {
    const referents = computeReferents(resolver, name, generics);
    // A type and a value may share a name.
    const sameNamespaceReferents = referents.filter(
      (candidate) => candidate.name && TYPE_NAME.test(candidate.name.type) === TYPE_NAME.test(name.type),
    );
    const isImported = name.parent?.type.endsWith('_specifier');
    return sameNamespaceReferents.length > 0 && !isImported && name.file.semantics.findExports
      ? sameNamespaceReferents
      : referents;
  });
}
