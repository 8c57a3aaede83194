/** Increment whenever the same text would produce a different `ParseResult`: it is part of the cache file name. */
export const PARSE_RESULT_VERSION = 7;

/**
 * The symbols of one file. It depends only on content and language, so it is cached by content hash.
 * Offsets are UTF-16 code units in the output of `decodeText`. Lines are 1-based, and line ranges are inclusive.
 */
export interface ParseResult {
  /** In source order, each parent before its members. */
  readonly declarations: readonly Declaration[];
  readonly imports: readonly Import[];
  readonly calls: readonly Call[];
}

export type DeclarationKind =
  | 'function'
  | 'method'
  | 'class'
  | 'interface'
  | 'struct'
  | 'enum'
  | 'type'
  | 'module'
  | 'impl'
  | 'variable'
  | 'field'
  | 'macro'
  | 'test'
  | 'section';

export interface Declaration {
  readonly name: string;
  /**
   * The name prefixed by its owners, joined by dots in every language: `Cache.get`, also for a Go receiver or a Rust
   * impl.
   */
  readonly qualifiedName: string;
  readonly kind: DeclarationKind;
  /** The index of the declaration that encloses it, or -1. */
  readonly parent: number;
  /** The declaration's header on one line, without the body. */
  readonly signature: string;
  /** The offset of the doc comment, or `decoratorStart` if there is none. */
  readonly docStart: number;
  /** The offset of the first decorator, annotation or attribute, or `start` if there is none. */
  readonly decoratorStart: number;
  /** The offset of the declaration itself, including `export` and other modifiers. */
  readonly start: number;
  /** The exclusive end offset. The range includes a trailing semicolon. */
  readonly end: number;
  /** The line of `docStart`. */
  readonly firstLine: number;
  /** The line of `start`. */
  readonly line: number;
  readonly lastLine: number;
  /** The offset of the name. */
  readonly nameStart: number;
  /**
   * Set if the statement also declares other names. The range is then its own declarator (`b = 2` in `let a = 1, b =
   * 2;`), or the shared statement if it has none (`a, b = 1, 2`).
   */
  readonly sharesStatement?: true;
}

export interface Import {
  /** The module as written: `./cache`, `django.db`, `crate::io`. */
  readonly source: string;
  /** The name in the source module, or `*` for the whole module. */
  readonly imported: string;
  /** The local binding. Empty for a side-effect or wildcard import. */
  readonly local: string;
  /** Set for a re-export such as `export { a as b } from`. `local` is then the exported name. */
  readonly reexport?: true;
  readonly line: number;
}

export interface Call {
  readonly name: string;
  /**
   * The receiver expression, such as `this` or `cache`. Empty for an unqualified call, `?` for a complex expression.
   */
  readonly receiver: string;
  readonly line: number;
}
