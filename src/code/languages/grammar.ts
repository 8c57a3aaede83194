import { readFileSync } from 'node:fs';
import type { Parser, Tree } from 'web-tree-sitter';
import { getDistPath, setWasmTiering } from '../../platform/index.ts';
import { rewriteNewerSyntax } from './newer-syntax.ts';
import { QUERIES } from './queries/index.ts';
import type { GrammarId } from './registry.ts';

const MAX_CHARACTERS = 2_000_000;
const PARSE_TIMEOUT_MS = 10_000;

/** The grammars that parse the code inside other formats, which `preprocess` extracts. */
const EMBEDDED_GRAMMARS: Partial<Record<GrammarId, GrammarId>> = {
  vue: 'typescript',
  svelte: 'typescript',
  astro: 'tsx',
  notebook: 'python',
};

let runtime: Promise<void> | undefined;
const grammars = new Map<GrammarId, Promise<Grammar>>();

class Grammar {
  private readonly parser: Parser;
  readonly id: GrammarId;

  constructor(id: GrammarId, parser: Parser) {
    this.id = id;
    this.parser = parser;
  }

  /**
   * Parses `text`, passes the tree to `callback`, then frees it. Returns undefined if `text` exceeds `MAX_CHARACTERS`
   * or parsing exceeds `PARSE_TIMEOUT_MS`.
   */
  withSyntaxTree<T>(text: string, callback: (tree: Tree) => T): T | undefined {
    if (text.length > MAX_CHARACTERS) return undefined;
    const preprocessedText = QUERIES[this.id].preprocess?.(text) ?? text;
    let tree = this.parse(preprocessedText);
    if (tree?.rootNode.hasError) {
      const embeddedGrammar = EMBEDDED_GRAMMARS[this.id];
      const rewrittenText = rewriteNewerSyntax(embeddedGrammar ?? this.id, preprocessedText);
      if (rewrittenText !== preprocessedText) tree = this.selectTree(tree, rewrittenText, true);
      // Preprocessing is heuristic. If it causes syntax errors and the original text has none, use the original.
      if (tree.rootNode.hasError && preprocessedText !== text && !embeddedGrammar)
        tree = this.selectTree(tree, text, false);
    }
    try {
      return tree ? callback(tree) : undefined;
    } finally {
      tree?.delete();
    }
  }

  /** Returns the tree of `otherText` if it has no error or `mayHaveErrors`, and otherwise `tree`. Frees the other one. */
  private selectTree(tree: Tree, otherText: string, mayHaveErrors: boolean): Tree {
    const otherTree = this.parse(otherText);
    const isSelected = otherTree !== null && (mayHaveErrors || !otherTree.rootNode.hasError);
    (isSelected ? tree : otherTree)?.delete();
    return isSelected ? otherTree : tree;
  }

  private parse(text: string): Tree | null {
    const deadline = Date.now() + PARSE_TIMEOUT_MS;
    const tree = this.parser.parse(text, null, { progressCallback: () => Date.now() > deadline });
    // Without a reset, the next parse would resume the one that timed out.
    if (!tree) this.parser.reset();
    return tree;
  }
}

async function createGrammar(id: GrammarId): Promise<Grammar> {
  const { Language, Parser } = await import('web-tree-sitter');
  runtime ??= Parser.init({ locateFile: () => getDistPath('grammars/web-tree-sitter.wasm') });
  await runtime;
  // A grammar is mostly one very large lexer function. Optimizing it costs V8 more time than it saves, and gigabytes of
  // memory for Swift. The tree-sitter runtime, compiled above, is still optimized.
  setWasmTiering(false);
  const language = await Language.load(
    readFileSync(getDistPath(`grammars/tree-sitter-${EMBEDDED_GRAMMARS[id] ?? id}.wasm`)),
  );
  return new Grammar(id, new Parser().setLanguage(language));
}

export function loadGrammar(id: GrammarId): Promise<Grammar> {
  return grammars.getOrInsertComputed(id, createGrammar);
}
