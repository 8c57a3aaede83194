import { extractSymbols, listQueriedNodeTypes } from './extract.ts';
import { loadGrammar } from './grammar.ts';
import type { ParseResult } from './parse-result.ts';
import { QUERIES } from './queries/index.ts';
import type { GrammarId } from './registry.ts';

export async function parseWithGrammar(id: GrammarId, text: string): Promise<ParseResult | undefined> {
  const queries = QUERIES[id];
  return (await loadGrammar(id)).withSyntaxTree(text, (tree) => {
    const { declared, imports, calls } = extractSymbols(
      tree.rootNode.descendantsOfType(listQueriedNodeTypes(queries)),
      text,
      queries,
    );
    return { declarations: declared.map(({ declaration }) => declaration), imports, calls };
  });
}
