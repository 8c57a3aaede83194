import type { Node } from 'web-tree-sitter';
import { detectGrammar } from '../languages/registry.ts';
import { listNodesAt, withRootNode } from './file-tree.ts';

/** The text around an insertion. It lets a fragment such as a method be parsed in its scope. */
export interface InsertionContext {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** The node types, in all grammars, whose whitespace is part of a value. PHP's `text` is inline HTML. */
const LITERAL_TYPE =
  /^(?!concatenated_|chained_).*(string|heredoc|nowdoc|regex)|^(template_literal_type|subshell|delimited_symbol|shell_command_expression|text|text_interpolation|preproc_arg)$/;

/** Python removes the common indentation of a docstring, so it is indented with its function. */
function isDocstring({ type, parent }: Node): boolean {
  if (type !== 'string' || parent?.type !== 'expression_statement' || parent.namedChildCount > 1) return false;
  return parent.parent?.namedChildren.find((child) => child.type !== 'comment')?.id === parent.id;
}

/** Returns for each of `lines` whether it starts inside a literal, such as a multi-line string or a heredoc. */
export async function markLiteralLines(
  { path, before, after }: InsertionContext,
  lines: readonly string[],
): Promise<boolean[]> {
  if (lines.length < 2) return [];
  // Python that is not yet reindented is invalid in its context, but valid alone.
  const isPython = detectGrammar(path, before) === 'python';
  const [prefix, suffix] = isPython ? [/^#!.*\n/.exec(before)?.[0] ?? '', '\n'] : [`${before}\n`, `\n${after}`];
  const marks = await withRootNode(path, prefix + lines.join('\n') + suffix, (root) => {
    let nextLineStart = prefix.length;
    return lines.map((line) => {
      const newlineOffset = nextLineStart - 1;
      nextLineStart += line.length + 1;
      if (newlineOffset < prefix.length) return false;
      const literal = listNodesAt(root, newlineOffset).findLast(({ type }) => LITERAL_TYPE.test(type));
      return literal !== undefined && !(isPython && isDocstring(literal));
    });
  });
  return marks ?? [];
}
