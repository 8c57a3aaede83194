import type { Node } from 'web-tree-sitter';
import { splitLines } from '../../text/index.ts';
import { loadGrammar } from './grammar.ts';
import { createLineLookup } from './lines.ts';
import type { GrammarId } from './registry.ts';

/**
 * `line` and `column` are 1-based. `message` contains no position, so it is unchanged if an edit only moves the error.
 */
export interface SyntaxDiagnostic {
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

function formatUnparsedMessage(node: Node): string {
  const [firstLine = ''] = splitLines(node.text.trim().slice(0, 100));
  return `cannot parse \`${[...firstLine.slice(0, 80)].slice(0, 40).join('')}\``;
}

/** Reports only the errors at whose offset `isReported` returns true. */
export async function findGrammarErrors(
  id: GrammarId,
  text: string,
  isReported: (offset: number) => boolean = () => true,
): Promise<SyntaxDiagnostic[]> {
  const errors: { offset: number; message: string }[] = [];
  (await loadGrammar(id)).withSyntaxTree(text, (tree) => {
    const pending = tree.rootNode.hasError ? [tree.rootNode] : [];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const [offset, errorChildren] = [
        node.startIndex,
        node.children.filter((child) => child.hasError || child.isError),
      ];
      if (node.isMissing) errors.push({ offset, message: `missing ${node.isNamed ? node.type : `\`${node.type}\``}` });
      else if (node.isError || errorChildren.length === 0)
        errors.push({ offset, message: formatUnparsedMessage(node) });
      for (const child of errorChildren.reverse()) if (child.childCount > 0 || !node.isError) pending.push(child);
    }
  });
  if (errors.length === 0) return [];
  const getLineNumber = createLineLookup(text);
  return errors
    .filter(({ offset }) => isReported(offset))
    .map(({ offset, message }) => ({
      line: getLineNumber(offset),
      column: offset === 0 ? 1 : offset - text.lastIndexOf('\n', offset - 1),
      message,
    }));
}
