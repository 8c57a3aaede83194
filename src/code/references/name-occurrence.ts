import type { AstNode } from './syntax-tree.ts';

/** One role of a name node. A shorthand has two: `{ a }` is both the key `a` and the variable `a`. */
export interface NameOccurrence {
  readonly name: AstNode;
  /** `quoted`: `name` is a synthetic node for text that is no identifier, such as `a` in `getattr(x, 'a')`. */
  readonly role: 'name' | 'key' | 'variable' | 'quoted';
  /**
   * The vertex in the reference graph: `name`, or a unique object for the role of a shorthand that declares nothing.
   */
  readonly identity: object;
  readonly linkedDeclarations: readonly AstNode[];
  /** `free`: no scope binds the name. `external`: it belongs to a value that is declared outside the base. */
  readonly resolution: 'declared' | 'external' | 'free' | 'unknown';
}

/** An edge of the reference graph between two identities that must keep the same name. */
export type DeclarationLink = readonly [object, object];
