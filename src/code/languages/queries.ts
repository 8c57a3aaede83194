import { type NodeSelector, type PathOrFunctionSelector, type SyntaxNode, selectNode } from './node-selector.ts';
import type { DeclarationKind, Import } from './parse-result.ts';

export interface DeclarationQuery {
  readonly kind: DeclarationKind;
  /** Default: `.name`. The query does not apply if this selector has no match. */
  readonly name?: PathOrFunctionSelector;
  /** The name to use for an anonymous declaration, such as a default export. */
  readonly fixedName?: string;
  /** The query applies only if this selector matches or this predicate returns true. */
  readonly when?: NodeSelector | ((node: SyntaxNode) => boolean);
  /** The query applies only if the parent declaration has one of these kinds. */
  readonly within?: readonly DeclarationKind[];
  /** Selects the owning type of a member that is declared outside it, such as a Go receiver. */
  readonly owner?: NodeSelector;
  /** Selects the node at which the signature ends. Default: `.body`. */
  readonly body?: PathOrFunctionSelector;
  /** Selects an ancestor that defines the range. Without a match, the node itself does. */
  readonly range?: PathOrFunctionSelector;
  /** Selects the node at which the range ends, for a declaration that consists of sibling nodes. */
  readonly last?: PathOrFunctionSelector;
  /** The query does not apply if the parent declaration has the same body, as `b` in `const a = function b() {}`. */
  readonly isFallback?: boolean;
}

/** A statement with one or more declarators. The queries in `each` are applied to every match of `parts`. */
export interface StatementQuery {
  readonly parts: NodeSelector;
  readonly each: readonly DeclarationQuery[];
}

export interface ImportMatch extends Omit<Import, 'line'> {
  /** The import's own clause, if the statement has several. */
  readonly node?: SyntaxNode;
}

/**
 * The extraction rules of one language, in tables keyed by node type. They use selectors over a single tree traversal,
 * because compiling tree-sitter queries would delay every process's first response.
 */
export interface LanguageQueries {
  /** The first matching query is used. */
  readonly declarations: Readonly<Record<string, readonly DeclarationQuery[] | StatementQuery>>;
  /** Node types that wrap a declaration and extend its range, such as `export` and `template<…>`. */
  readonly wrappers?: readonly string[];
  readonly decorators?: readonly string[];
  /** Identifies the decorators among nodes of a type that has other uses too. */
  readonly isDecorator?: (node: SyntaxNode) => boolean;
  readonly comments: readonly string[];
  /** Node types, other than function declarations, that start a local scope. */
  readonly locals?: readonly string[];
  /** True if the grammar puts a declaration's terminating semicolon outside its node. */
  readonly hasDetachedSemicolons?: boolean;
  readonly imports: Readonly<Record<string, (node: SyntaxNode) => ImportMatch[]>>;
  /** Selects the callee of each call node type. */
  readonly calls: Readonly<Record<string, PathOrFunctionSelector>>;
  /** Selects the receiver and the name of a member access `a.b`. */
  readonly members: Readonly<Record<string, readonly [receiver: NodeSelector, name: NodeSelector]>>;
  /** Node types that wrap a name, such as `*T` and `T<U>`, with the selector for the inner name. */
  readonly nameWrappers?: Readonly<Record<string, NodeSelector>>;
  /** Calls that declare a test. `callee` matches the start of the call's text. */
  readonly testCalls?: { readonly callee: RegExp; readonly title: NodeSelector; readonly body: NodeSelector };
  /** Matches the decorators and signature of a test function. */
  readonly testSignature?: RegExp;
  /** Rewrites syntax that the grammar misparses, such as macros. It must preserve every offset. */
  readonly preprocess?: (text: string) => string;
}

export const replaceWithSpaces = (text: string): string => ' '.repeat(text.length);

interface NameParts<N> {
  readonly name: N;
  readonly receiver?: N | undefined;
}

/** Splits `a.b<T>` into the final name `b` and its receiver `a`. */
export function splitQualifiedName<N extends SyntaxNode>(node: N, queries: LanguageQueries): NameParts<N> {
  let name = node;
  let receiver: N | undefined;
  for (;;) {
    const member = queries.members[name.type];
    const inner = selectNode(name, member ? member[1] : queries.nameWrappers?.[name.type]);
    if (!inner) return { name, receiver };
    if (member) receiver = selectNode(name, member[0]) ?? receiver;
    name = inner;
  }
}

export function createModuleImport(source: string | undefined, local = ''): ImportMatch[] {
  return source ? [{ source, imported: '*', local }] : [];
}

/** Parses an import path whose last segment is the imported name, such as `a.b.C` or `a.b.*`. */
export function parseQualifiedImport(path: string | undefined, separator: string, alias?: string): ImportMatch[] {
  if (!path) return [];
  const segments = path.replace(/\s/g, '').split(separator);
  const imported = segments.pop() ?? '';
  return [{ source: segments.join(separator), imported, local: alias ?? (imported === '*' ? '' : imported) }];
}
