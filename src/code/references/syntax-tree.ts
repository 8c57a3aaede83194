import type { Tree } from 'web-tree-sitter';
import { createLineLookup } from '../languages/lines.ts';
import { QUERIES } from '../languages/queries/index.ts';
import type { LanguageQueries } from '../languages/queries.ts';
import type { GrammarId } from '../languages/registry.ts';
import { SEMANTICS } from './semantics/index.ts';
import type { LanguageSemantics, SemanticNode } from './semantics/semantics.ts';

const NAME_TYPE = /identifier(_pattern)?$|^(name|constant|implicit_parameter|instance_variable)$/;
const EMPTY_LIST: readonly never[] = [];

/** A copy of a tree-sitter node on the JavaScript heap, which is faster to traverse and is garbage-collected. */
export class AstNode implements SemanticNode {
  namedChildren: readonly this[] = EMPTY_LIST;
  /** Anonymous children (keywords and operators) that have a field name. */
  tokens: readonly this[] = EMPTY_LIST;
  readonly parent: this | null;
  readonly file: SourceFile;
  readonly type: string;
  readonly field: string | null;
  readonly startIndex: number;
  readonly endIndex: number;

  constructor(
    file: SourceFile,
    parent: AstNode | null,
    type: string,
    field: string | null,
    startIndex: number,
    endIndex: number,
  ) {
    this.file = file;
    this.type = type;
    this.field = field;
    this.startIndex = startIndex;
    this.endIndex = endIndex;
    this.parent = parent as this | null;
  }

  get text(): string {
    return this.file.text.slice(this.startIndex, this.endIndex);
  }

  get line(): number {
    return this.file.getLineNumber(this.startIndex);
  }

  get isName(): boolean {
    return this.namedChildren.length === 0 && (this.file.semantics.isName?.(this) ?? NAME_TYPE.test(this.type));
  }

  childForFieldName(field: string): this | null {
    const hasField = (child: AstNode) => child.field === field;
    return this.namedChildren.find(hasField) ?? this.tokens.find(hasField) ?? null;
  }

  childrenForFieldName(field: string): readonly this[] {
    return this.namedChildren.filter((child) => child.field === field);
  }

  contains(other: AstNode): boolean {
    return this.file === other.file && this.startIndex <= other.startIndex && other.endIndex <= this.endIndex;
  }

  /** Returns the closest ancestor that satisfies `predicate`. */
  closest(predicate: (node: AstNode) => unknown): AstNode | undefined {
    let node: AstNode | null = this.parent;
    while (node && !predicate(node)) node = node.parent;
    return node ?? undefined;
  }
}

/** A parsed file, with indexes of its identifiers and import statements. */
export class SourceFile {
  readonly root: AstNode;
  readonly queries: LanguageQueries;
  readonly semantics: LanguageSemantics;
  readonly getLineNumber: (offset: number) => number;
  readonly importStatements: AstNode[] = [];
  private readonly names = new Map<string, AstNode[]>();
  private readonly cache = new Map<string, unknown>();
  readonly path: string;
  readonly text: string;

  constructor(path: string, text: string, grammar: GrammarId, tree: Tree) {
    this.path = path;
    this.text = text;
    this.queries = QUERIES[grammar];
    this.semantics = SEMANTICS[grammar];
    this.getLineNumber = createLineLookup(text);
    this.root = new AstNode(this, null, tree.rootNode.type, null, 0, text.length);
    this.copyTree(tree);
  }

  /** Returns the identifier nodes whose text is `name`, in source order. */
  findNameNodes(name: string): readonly AstNode[] {
    return this.names.get(name) ?? EMPTY_LIST;
  }

  findNamesInRange(start: number, end: number): AstNode[] {
    const nodesInRange = [...this.names.values()]
      .flat()
      .filter((node) => node.startIndex >= start && node.endIndex <= end);
    return nodesInRange.sort((a, b) => a.startIndex - b.startIndex);
  }

  /** Memoizes `compute` under `key`. Its result must depend only on this file. */
  getOrCompute<T>(key: string, compute: () => T): T {
    return this.cache.getOrInsertComputed(key, compute) as T;
  }

  private copyTree(tree: Tree): void {
    const { language } = tree;
    const isNamed = language.types.map((_, id) => language.nodeTypeIsNamed(id));
    const cursor = tree.walk();
    let parent = this.root;
    for (let hasNext = cursor.gotoFirstChild(); hasNext;) {
      const [id, field] = [cursor.nodeTypeId, cursor.currentFieldName];
      // The type ID of an ERROR node is outside `language.types`.
      const isNamedNode = isNamed[id] ?? true;
      if (isNamedNode || field) {
        const node = new AstNode(
          this,
          parent,
          language.types[id] ?? 'ERROR',
          field,
          cursor.startIndex,
          cursor.endIndex,
        );
        const listKey = isNamedNode ? 'namedChildren' : 'tokens';
        if (parent[listKey] === EMPTY_LIST) parent[listKey] = [node];
        else (parent[listKey] as AstNode[]).push(node);
        if (isNamedNode && Object.hasOwn(this.queries.imports, node.type)) this.importStatements.push(node);
        if (isNamedNode && cursor.gotoFirstChild()) {
          parent = node;
          continue;
        }
        if (node.isName) this.names.getOrInsert(node.text, []).push(node);
      }
      for (hasNext = cursor.gotoNextSibling(); !hasNext && parent.parent; hasNext = cursor.gotoNextSibling()) {
        cursor.gotoParent();
        parent = parent.parent;
      }
    }
    cursor.delete();
  }
}
