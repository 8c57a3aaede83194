// Resolves member accesses in the arguments of a Rust macro, which the grammar parses as a flat list of tokens.
import type { AstNode } from '../syntax-tree.ts';
import { resolveAllReturnValues } from './calls.ts';
import { evaluateNode } from './evaluate.ts';
import { ELEMENT_METHODS, TYPE_PRESERVING_METHODS } from './library.ts';
import { resolveElementType, resolveMember } from './members.ts';
import { resolveImport } from './modules.ts';
import type { NameResolver } from './resolver.ts';
import { findTraitMethods } from './trait-methods.ts';
import type { AbstractValues, Referent } from './values.ts';

export const isMacroToken = ({ parent }: AstNode) => /^token_(tree|repetition)$/.test(parent?.type ?? '');

/** Returns the named token before `token`, if the text between them matches `separatorPattern`. */
function findPreviousToken(token: AstNode, separatorPattern: RegExp): AstNode | undefined {
  const siblings = token.parent?.namedChildren ?? [];
  const previous = siblings[siblings.indexOf(token) - 1];
  const separator = previous && token.file.text.slice(previous.endIndex, token.startIndex);
  return separator !== undefined && separatorPattern.test(separator) ? previous : undefined;
}

const findReceiverToken = (name: AstNode) => findPreviousToken(name, /^\s*(\??\s*\.|::)\s*$/);

/** True if a `let`, a `for` or a closure among the preceding tokens binds `variable`, which hides any outer binding. */
function isBoundByTokens(variable: AstNode): boolean {
  const start = variable.closest((outer) => !isMacroToken(outer))?.startIndex;
  const name = RegExp.escape(variable.text);
  return new RegExp(`\\b(let|for) [^=;{]*?\\b${name}\\b|\\|[\\w\\s,&()]*\\b${name}\\b[\\w\\s,&()]*[|:]`).test(
    variable.file.text.slice(start, variable.startIndex),
  );
}

/** Evaluates the postfix expression or the path that ends with `token`. */
function evaluateTokens(resolver: NameResolver, token: AstNode): AbstractValues {
  if (/^(\$?crate|super)$/.test(token.text)) {
    const module = resolveImport(resolver, token.file.path, { source: token.text.replace('$', ''), imported: '*' });
    return module.flatMap(({ values = [] }) => values);
  }
  if (token.type !== 'token_tree')
    return token.isName && !findReceiverToken(token) && isBoundByTokens(token) ? [] : evaluateNode(resolver, token);
  const operand = findPreviousToken(token, /^$/);
  if (!operand) return [];
  if (token.text.startsWith('[')) return resolveElementType(resolver, evaluateTokens(resolver, operand));
  const results = resolveAllReturnValues(resolver, evaluateTokens(resolver, operand));
  const receiver = results.length === 0 && findReceiverToken(operand);
  if (!receiver) return results;
  if (TYPE_PRESERVING_METHODS.has(operand.text)) return evaluateTokens(resolver, receiver);
  return ELEMENT_METHODS.has(operand.text) ? resolveElementType(resolver, evaluateTokens(resolver, receiver)) : [];
}

/** Resolves `name` in `a.name`, `A::name` or `A { name: … }`. Returns [] unless the base declares it. */
export function resolveMacroToken(resolver: NameResolver, name: AstNode): readonly Referent[] {
  const isKey =
    name.parent?.text.startsWith('{') && /^:[^:]/.test(name.file.text.slice(name.endIndex, name.endIndex + 2));
  const owner = findReceiverToken(name) ?? (isKey && name.parent ? findPreviousToken(name.parent, /^\s*$/) : undefined);
  const values = owner ? evaluateTokens(resolver, owner) : [];
  const members = resolveMember(resolver, values, name.text).filter((member) => member.name);
  return members.length > 0 ? members : findTraitMethods(resolver, values, name);
}
