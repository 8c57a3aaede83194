import type { NodeSelector, SyntaxNode } from '../../languages/node-selector.ts';

/** The part of `AstNode` that language rules can use. */
export interface SemanticNode extends SyntaxNode {
  readonly field: string | null;
  readonly file: { readonly text: string; findNameNodes(name: string): readonly SemanticNode[] };
  contains(other: SemanticNode): boolean;
  closest(predicate: (node: SemanticNode) => unknown): SemanticNode | undefined;
}

type NodeTypeTable<Entry> = Readonly<Record<string, Entry>>;

/** The rule for a node type that binds names. */
export interface Binder {
  /** Selects the bound names, or the patterns that contain them. Default: `.name`. */
  readonly names?: NodeSelector;
  readonly when?: (node: SemanticNode) => unknown;
  /**
   * `declaration`: the name denotes the function or type node itself. `placeholder`: it is a type parameter or a
   * typedef.
   */
  readonly denotes?: 'declaration' | 'placeholder';
  readonly type?: NodeSelector;
  /** Selects the initializer, which is used if `type` is missing or uninformative. */
  readonly value?: NodeSelector;
  /** Selects the collection that a loop variable iterates over. */
  readonly iterable?: NodeSelector;
  /** True for a variadic parameter, whose value is a list of `type`. */
  readonly isVariadic?: boolean;
  /** Overrides the enclosing scope with the node itself (`own`), the enclosing type, or the module's exports. */
  readonly scope?: 'own' | 'type' | 'exports';
}

export interface DestructuringPattern {
  readonly parts: NodeSelector;
  /**
   * What each part extracts: a member by key, an item by index, or one of multiple return values. Default: the whole
   * value.
   */
  readonly extracts?: 'member' | 'item' | 'result';
  /** Default: the part itself. */
  readonly key?: NodeSelector;
}

export interface CallableRule {
  readonly parameters: NodeSelector;
  readonly returns?: NodeSelector;
  /** Selects the owning type of a method that is declared outside it. */
  readonly owner?: NodeSelector;
  /** True if the function has its own `this`, which is unknown unless the function is a member. */
  readonly rebindsSelf?: boolean;
}

/** The rule for a node type that has members. */
export interface ContainerRule {
  /** Selects the types from which it inherits members. */
  readonly supertypes?: NodeSelector | (<Node extends SemanticNode>(node: Node) => readonly Node[]);
  /** Selects the type to which it adds members, as a Rust `impl` does. */
  readonly extends?: NodeSelector;
  /** True if it is an alias of its `supertypes`. */
  readonly isAlias?: boolean;
  /** True if its members are visible unqualified inside it, as in a namespace. */
  readonly isNamespace?: boolean;
  /** True for an object literal, whose members implement its contextual type. */
  readonly isLiteral?: boolean;
}

/** How to evaluate an expression or type node. Names, member accesses, callables and containers need no entry. */
export type ExpressionForm =
  | { readonly anyOf: NodeSelector | readonly NodeSelector[] }
  | { readonly cast: NodeSelector }
  | { readonly call: NodeSelector; readonly arguments?: NodeSelector }
  | { readonly generic: NodeSelector; readonly arguments: NodeSelector }
  | { readonly listOf: NodeSelector; readonly key?: NodeSelector }
  | { readonly tupleOf: NodeSelector }
  | { readonly index: NodeSelector; readonly key: NodeSelector }
  | 'external';

/** The name resolution rules of one language, in addition to its `LanguageQueries`. Tables are keyed by node type. */
export interface LanguageSemantics {
  readonly binders: NodeTypeTable<Binder | readonly Binder[]>;
  readonly patterns?: NodeTypeTable<DestructuringPattern>;
  readonly callables: NodeTypeTable<CallableRule>;
  readonly containers: NodeTypeTable<ContainerRule>;
  /** Node types, other than callables and containers, that create a scope. */
  readonly blocks?: readonly string[];
  readonly expressionForms: NodeTypeTable<ExpressionForm | ((node: SemanticNode) => ExpressionForm | undefined)>;
  /** Key-value entries and named arguments, which set a member or a parameter by name. */
  readonly keyedEntries?: NodeTypeTable<readonly [key: NodeSelector, value: NodeSelector]>;
  /** The node types of shorthand properties, or of their parents. A shorthand is both a key and a variable. */
  readonly shorthands?: readonly string[];
  readonly assignments?: NodeTypeTable<readonly [target: NodeSelector, value: NodeSelector]>;
  /** Selects the type parameter names of a generic declaration. */
  readonly typeParameters?: NodeSelector;
  readonly self?: RegExp;
  readonly super?: RegExp;
  /** True if members can be referenced without `this`. */
  readonly hasImplicitSelf?: boolean;
  /** True if members can be declared outside their type. */
  readonly hasOpenTypes?: boolean;
  /** True if a local name is visible only after its declaration (no hoisting). */
  readonly requiresDeclarationBeforeUse?: boolean;
  /** True if interfaces are satisfied implicitly and an embedded type is also a field, as in Go. */
  readonly hasStructuralInterfaces?: boolean;
  /** True if functions can be overloaded by their parameters. */
  readonly hasOverloads?: boolean;
  /** True if iterating over a collection yields (key, element) pairs. */
  readonly loopsWithKeys?: boolean;
  /** Returns the nodes that are exported as `name` by an export clause or a default export. */
  readonly findExports?: <Node extends SemanticNode>(root: Node, name: string) => readonly Node[];
  /** Returns the value of the whole module, such as the right side of `module.exports =`. */
  readonly findModuleValue?: <Node extends SemanticNode>(root: Node) => Node | undefined;
  /** Returns the module specifier that `node` denotes, relative to the file's top-level module. */
  readonly getModulePath?: (node: SemanticNode, pathText: string) => string | undefined;
  /** Identifies the leaf nodes that are names. Default: those whose type is an identifier. */
  readonly isName?: (node: SemanticNode) => boolean;
  /** Returns the receiver of the member `name`, for a grammar that has no node for a member access. */
  readonly findReceiver?: <Node extends SemanticNode>(name: Node) => Node | undefined;
  /** Returns the callable whose body is `node`, for a grammar in which the two are siblings. */
  readonly findBodyOwner?: <Node extends SemanticNode>(node: Node) => Node | undefined;
  /** Returns the names of the members called `name` that later statements add to `container`. */
  readonly findAddedMembers?: (container: SemanticNode, name: string) => readonly SemanticNode[];
  /** Returns the expressions and types whose members `usage` can name without a receiver, as in a template. */
  readonly listImplicitReceivers?: <Node extends SemanticNode>(usage: Node) => readonly Node[];
  /** The names of constructors that aren't named after their type. */
  readonly constructors?: readonly string[];
  /** Matches the names that the language or its standard library calls implicitly. They cannot be renamed. */
  readonly implicitlyCalledNames?: RegExp;
}

/** Maps each of the space-separated node `types` to `entry`. */
export function mapNodeTypes<Entry>(types: string, entry: Entry): Record<string, Entry> {
  return Object.fromEntries(types.split(' ').map((type) => [type, entry]));
}

export const DECLARATION_BINDER: Binder = { denotes: 'declaration' };
export const LAST_CHILD_FORM: ExpressionForm = { anyOf: '-1' };
