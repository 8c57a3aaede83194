// A Python docstring is inside the body, so replacing a declaration removes it unless it is copied to the new body.
import type { Node } from 'web-tree-sitter';
import { detectGrammar } from '../languages/registry.ts';
import { findLineEnd } from '../source-text.ts';
import { listNodesAt, withRootNode } from './file-tree.ts';
import { getIndentAt } from './indentation.ts';
import type { Splice } from './splice.ts';

/** A function or class, as the text of its file and the offset of its first keyword. */
interface DefinitionSource {
  readonly text: string;
  readonly start: number;
}

interface DefinitionBody {
  /** The offset after the colon that ends the signature. */
  readonly signatureEnd: number;
  readonly firstStatementStart: number;
  /** True if the body starts on the last line of the signature. */
  readonly isInline: boolean;
  /** Undefined if the first statement is not a docstring. */
  readonly docstringEnd: number | undefined;
}

/** Returns whether `node` is a constant `str`. An f-string, a t-string or a bytes literal is not a docstring. */
function isStringConstant(node: Node | null): boolean {
  if (node?.type === 'string') return /^[ru]?['"]/i.test(node.text);
  const parts = node?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];
  const isWrapper = /^(?:expression_statement|parenthesized_expression)$/.test(node?.type ?? '') && parts.length === 1;
  return (isWrapper || node?.type === 'concatenated_string') && parts.every(isStringConstant);
}

function parseDefinitionBody(path: string, { text, start }: DefinitionSource): Promise<DefinitionBody | undefined> {
  return withRootNode(path, text, (root) => {
    const definition = listNodesAt(root, start).find(
      ({ type, startIndex }) => startIndex === start && /^(?:function|class)_definition$/.test(type),
    );
    const colon = definition?.children.find(({ type }) => type === ':');
    const statement = definition?.childForFieldName('body')?.namedChildren.find(({ type }) => type !== 'comment');
    if (!colon || !statement) return undefined;
    return {
      signatureEnd: colon.endIndex,
      firstStatementStart: statement.startIndex,
      isInline: statement.startPosition.row === colon.endPosition.row,
      docstringEnd: isStringConstant(statement) ? statement.endIndex : undefined,
    };
  });
}

/**
 * Returns the splice of `newDefinition.text` that inserts the docstring of `oldDefinition`. Returns undefined if `path`
 * is not Python, `oldDefinition` has no docstring, or `newDefinition` has its own.
 */
export async function createDocstringInsertion(
  path: string,
  oldDefinition: DefinitionSource,
  newDefinition: DefinitionSource,
): Promise<Splice | undefined> {
  const [oldText, newText] = [oldDefinition.text, newDefinition.text];
  if (detectGrammar(path, oldText) !== 'python') return undefined;
  const oldBody = await parseDefinitionBody(path, oldDefinition);
  if (oldBody?.docstringEnd === undefined) return undefined;
  const newBody = await parseDefinitionBody(path, newDefinition);
  if (!newBody || newBody.docstringEnd !== undefined) return undefined;

  const oldIndent = getIndentAt(oldText, oldBody.firstStatementStart);
  const definitionIndent = getIndentAt(newText, newDefinition.start);
  const defaultIndent = oldBody.isInline ? definitionIndent + (/^\t/m.test(oldText) ? '\t' : '    ') : oldIndent;
  const indent = newBody.isInline ? defaultIndent : getIndentAt(newText, newBody.firstStatementStart);
  const oldLineEnd = findLineEnd(oldText, oldBody.docstringEnd);
  const hasTrailingComment = /^\s*#/.test(oldText.slice(oldBody.docstringEnd, oldLineEnd));
  const docstring = oldText
    .slice(oldBody.firstStatementStart, hasTrailingComment ? oldLineEnd : oldBody.docstringEnd)
    .replace(new RegExp(`\n${oldIndent}(?=.)`, 'g'), `\n${indent}`);
  if (newBody.isInline)
    return {
      start: newBody.signatureEnd,
      end: newBody.firstStatementStart,
      text: `\n${indent}${docstring}\n${indent}`,
    };

  const offset = findLineEnd(newText, newBody.signatureEnd);
  const needsBlankLine = oldText.startsWith(`\n\n${oldIndent}`, oldLineEnd) && !newText.startsWith('\n\n', offset);
  return {
    start: offset,
    end: offset,
    text: `\n${indent}${docstring}${needsBlankLine && !oldBody.isInline ? '\n' : ''}`,
  };
}
