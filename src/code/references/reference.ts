import type { Declaration, ParseResult } from '../languages/parse-result.ts';

export interface Reference {
  readonly path: string;
  readonly line: number;
  /** The caller, the callee or the test. */
  readonly declaration?: Declaration | undefined;
  /** False for a match by name only, and if `isDispatched`. */
  readonly resolved: boolean;
  /** True if a function or class is used without being called, as a callback or a type. */
  readonly isValue?: boolean;
  /** True for a use of a member that the target overrides or implements, which may dispatch to the target. */
  readonly isDispatched?: boolean;
  /** True if `line` is a test file's import of the target file. */
  readonly isImport?: boolean;
}

/** A declaration with the path of its file. */
export interface CodeSymbol {
  readonly path: string;
  readonly declaration: Declaration;
}

export const getSymbolKey = ({ path, declaration }: CodeSymbol) => `${path}\0${declaration.nameStart}`;

/** Returns the innermost declaration that contains `line`. */
export function findDeclarationAtLine({ declarations }: ParseResult, line: number): Declaration | undefined {
  return declarations.findLast((declaration) => declaration.firstLine <= line && line <= declaration.lastLine);
}

/** Returns regex source that matches `name` as a whole identifier. It requires the `u` flag. */
export function buildWholeWordPattern(name: string): string {
  return `(?<![\\p{ID_Continue}$])${RegExp.escape(name)}(?![\\p{ID_Continue}$])`;
}
