// Detects the keys of an object literal that a library's type requires.
import { CtxosError } from '../../platform/index.ts';
import { selectNode } from '../languages/node-selector.ts';
import { getCallableRule, getContainerRule, listImportBindings } from './bindings.ts';
import { locateInstalledPackages } from './modules/dependencies.ts';
import { createDependencyIndex } from './modules/dependency-index.ts';
import { getMemberContainer } from './related-declarations.ts';
import { getContextualType } from './resolve/contextual-types.ts';
import { resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { isExternalValue } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

/**
 * Returns the annotation or the callee that gives `node` its type. An object that is directly the value of another's
 * key has none, because it is often a dictionary with keys of the user's choice.
 */
function findTypeSource(node: AstNode): AstNode | undefined {
  const { parent } = node;
  if (!parent) return undefined;
  if (/^(array|parenthesized_expression)$/.test(parent.type)) return findTypeSource(parent);
  if (parent.type === 'pair') return node.type === 'array' && parent.parent ? findTypeSource(parent.parent) : undefined;
  if (parent.type === 'arguments') return selectNode(parent, '^ .function, ^ .constructor');
  const callable = parent.type === 'return_statement' ? parent.closest(getCallableRule) : parent;
  return selectNode(callable ?? parent, '=satisfies_expression|as_expression 1, .type, .return_type');
}

/** The standard functions that read the keys of an options or handler object, with the index of that argument. */
const STANDARD_OPTIONS_INDEXES: readonly (readonly [callee: RegExp, argumentIndex: number])[] = [
  [/^(Proxy|Proxy\.revocable|fetch|Request|Response|Error|Event|Worker|Blob|TextDecoder|Intl\.\w+)$/, 1],
  [/^(Object|Reflect)\.defineProperty$/, 2],
  [/^(Readable|Writable|Transform)Stream$/, 0],
];

/** Returns the standard function to which `literal` is passed as its options, unless the file binds that name. */
function findStandardCallee(resolver: NameResolver, literal: AstNode, callee: AstNode): string | undefined {
  const argumentIndex = literal.parent?.type === 'arguments' ? literal.parent.namedChildren.indexOf(literal) : -1;
  const isOptions = STANDARD_OPTIONS_INDEXES.some(
    ([pattern, index]) => index === argumentIndex && pattern.test(callee.text),
  );
  const [globalName] = callee.file.findNamesInRange(callee.startIndex, callee.endIndex);
  const isShadowed = () => !globalName || resolveName(resolver, globalName).some(({ name }) => name);
  return isOptions && !isShadowed() ? callee.text : undefined;
}

/** Throws if `key` belongs to an object literal whose type a library declares with a member of that name. */
export async function assertNotLibraryKey(resolver: NameResolver, key: AstNode): Promise<void> {
  const [literal, { file }] = [getMemberContainer(key), key];
  const typeSource = literal && getContainerRule(literal)?.isLiteral && findTypeSource(literal);
  if (!typeSource) return;
  const standardCallee = await resolver.retryAfterLoad(() => findStandardCallee(resolver, literal, typeSource));
  if (standardCallee)
    throw new CtxosError(
      'cannot_rename',
      `Cannot rename ${key.text}: ${file.path}:${key.line} sets a member that ${standardCallee} reads by name.`,
    );
  if (!isExternalValue(await resolver.retryAfterLoad(() => getContextualType(resolver, literal)))) return;
  const names = file.findNamesInRange(typeSource.startIndex, typeSource.endIndex).map(({ text }) => text);
  const importEntry = listImportBindings(file).find(({ local }) => names.includes(local));
  if (!importEntry) return;
  const packages = locateInstalledPackages(resolver.index.root, file.path, importEntry.source);
  const memberPattern = new RegExp(`^\\s*(readonly )?${RegExp.escape(key.text)}\\??[:(<]`, 'm');
  const isDeclared = packages.some((installed) => {
    const { files, readText } = createDependencyIndex(resolver.index, installed);
    return files.keys().some((path) => /\.[cm]?ts$/.test(path) && memberPattern.test(readText(path) ?? ''));
  });
  if (isDeclared || (packages.length === 0 && typeSource.type.includes('type')))
    throw new CtxosError(
      'cannot_rename',
      `Cannot rename ${key.text}: ${file.path}:${key.line} sets a member that ${importEntry.source} declares, outside the base.`,
    );
}
