import { CtxosError } from '../../platform/index.ts';
import { findClosestName, formatList, splitLines, truncateText } from '../../text/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectLanguage } from '../languages/registry.ts';
import { formatLocation } from '../source-text.ts';

const stripWhitespace = (text: string) => text.replace(/\s+/g, '');

/** Replaces the scope separators of other languages (`::`, `->`, `#`, `\`) with dots. */
export const toDottedName = (name: string) => name.replace(/::|->|[#\\]/g, '.');

/**
 * Matches the names that only a signature holds: the object in `res.send = function () {}` or
 * `defineGetter(req, 'ip', …)`, and the function's own name in `a = function b() {}`.
 */
function filterBySignature(declarations: readonly Declaration[], dottedName: string): Declaration[] {
  const parts = dottedName.split('.').filter((part) => part !== 'prototype');
  const [name = '', owner] = parts.toReversed().map((part) => RegExp.escape(part));
  const pattern = new RegExp(
    owner
      ? `(^|[(.]|= )${owner}(\\.prototype)?(\\.|\\[['"]|, ['"])${name}(['"]| \\W*=)`
      : `[=:,(] ?(async )?function\\*? ${name} ?\\(`,
  );
  return declarations.filter(
    (candidate) => (!owner || candidate.name === parts.at(-1)) && pattern.test(candidate.signature),
  );
}

function filterByName(declarations: readonly Declaration[], name: string): Declaration[] {
  const dottedName = toDottedName(name);
  const exact = declarations.filter(({ qualifiedName }) => qualifiedName === name || qualifiedName === dottedName);
  const matches =
    exact.length > 0
      ? exact
      : declarations.filter(
          (candidate) => candidate.name === name || candidate.qualifiedName.endsWith(`.${dottedName}`),
        );
  if (matches.length === 0) return filterBySignature(declarations, dottedName);
  // A type sorts before the impl blocks and tests that share its name.
  const isSecondary = ({ kind }: Declaration) => kind === 'impl' || kind === 'test';
  return [...matches.filter((candidate) => !isSecondary(candidate)), ...matches.filter(isSecondary)];
}

/** Returns the declarations that match `selector`: `get`, `Cache.get`, `Till.add[2]` (1-based overload) or `Till.add(String)`. */
export function selectDeclarations(declarations: readonly Declaration[], selector: string): Declaration[] {
  const nameMatches = filterByName(declarations, selector);
  const primary = nameMatches.filter(({ kind }) => kind !== 'impl' && kind !== 'test');
  if (nameMatches.length > 0) return primary.length > 0 ? primary : nameMatches;

  const [, name = '', ordinal] = selector.match(/^(.+)\[(\d+)\]$/) ?? [];
  if (ordinal) return filterByName(declarations, name).slice(Number(ordinal) - 1, Number(ordinal));

  const parenthesisIndex = selector.indexOf('(');
  if (parenthesisIndex <= 0) return [];
  const overloads = filterByName(declarations, selector.slice(0, parenthesisIndex).trim());
  const parameters = stripWhitespace(selector.slice(parenthesisIndex));
  const attempts = [parameters, parameters.slice(0, -1)].map((part) =>
    overloads.filter((candidate) => stripWhitespace(candidate.signature).includes(part)),
  );
  return attempts.find((matches) => matches.length > 0) ?? [];
}

/** Returns a selector that matches only `declaration`. */
export function formatSymbolSelector(declarations: readonly Declaration[], declaration: Declaration): string {
  const { qualifiedName } = declaration;
  const matches = selectDeclarations(declarations, qualifiedName);
  if (matches.length === 1 && matches[0] === declaration) return qualifiedName;
  return `${qualifiedName}[${filterByName(declarations, qualifiedName).indexOf(declaration) + 1}]`;
}

/** Formats why `path` has no declarations to select from. */
export function formatNoDeclarations(path: string, text: string): string {
  return detectLanguage(path, text)
    ? `${path} declares no symbols.`
    : `${path} is in a language that ctxos does not parse.`;
}

/** Formats the message for a `selector` without a match, with the nearest names or the lines that mention it. */
export function formatMissingSymbol(
  { path, declarations, text = '' }: { path: string; declarations: readonly Declaration[]; text?: string },
  selector: string,
): string {
  const name = toDottedName(selector).split('.').at(-1) ?? '';
  if (declarations.length === 0) {
    const lineNumbers = splitLines(text).flatMap((line, index) => (name && line.includes(name) ? `${index + 1}` : []));
    const mentions =
      lineNumbers.length > 0 ? ` ${truncateText(name, 80)} occurs at line ${formatList(lineNumbers, 8)}.` : '';
    return `${formatNoDeclarations(path, text)} Use a text match or a line range.${mentions}`;
  }
  const closestName = findClosestName(
    name,
    declarations.map((candidate) => candidate.name),
  );
  const similar = declarations.filter((candidate) =>
    closestName
      ? candidate.name === closestName
      : name.length > 3 && candidate.name.toLowerCase().includes(name.toLowerCase()),
  );
  const suggestions = similar.length > 0 ? similar : declarations.filter(({ kind }) => kind !== 'field');
  const names = formatList([...new Set(suggestions.map(({ qualifiedName }) => truncateText(qualifiedName, 60)))], 15);
  return `${path} has no symbol ${truncateText(selector, 80)}. ${similar.length > 0 ? `Did you mean ${names}?` : `It declares ${names}.`}`;
}

/** Returns the only match of `selector`. If several match, throws an error that lists a unique selector for each. */
export function selectUniqueDeclaration(
  path: string,
  declarations: readonly Declaration[],
  selector: string,
): Declaration {
  const [first, ...others] = selectDeclarations(declarations, selector);
  if (!first) throw new CtxosError('no_symbol', formatMissingSymbol({ path, declarations }, selector));
  if (others.length === 0) return first;
  const choices = [first, ...others]
    .slice(0, 12)
    .map(
      (candidate) =>
        `${formatSymbolSelector(declarations, candidate)} ${formatLocation(path, candidate)} ${truncateText(candidate.signature, 120)}`,
    );
  throw new CtxosError(
    'ambiguous_symbol',
    `${others.length + 1} symbols match. Pass one of these as symbol:\n${choices.join('\n')}`,
  );
}

/** Finds the innermost declaration, other than a field, that contains `line`. */
export function findEnclosingDeclaration(declarations: readonly Declaration[], line: number): Declaration | undefined {
  return declarations.findLast(
    ({ kind, firstLine, lastLine }) => kind !== 'field' && firstLine <= line && line <= lastLine,
  );
}
