import type { Declaration } from '../languages/parse-result.ts';
import { findLineEnd, findLineStart } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import { createDocstringInsertion } from './docstring.ts';
import { getIndentAt, reindentCode } from './indentation.ts';
import type { Splice } from './splice.ts';

/** Removes a declaration with its doc comment, its line endings and the blank lines on one side. */
function createRemovalSplice(source: string, { docStart, end }: Declaration): Splice {
  const [firstLineStart, lastLineEnd] = [findLineStart(source, docStart), findLineEnd(source, end)];
  if (source.slice(firstLineStart, docStart).trim() !== '' || source.slice(end, lastLineEnd).trim() !== '')
    return { start: docStart, end, text: '' };
  let [start, removalEnd] = [firstLineStart, Math.min(lastLineEnd + 1, source.length)];
  const hasBlankAbove = source.endsWith('\n\n', start);
  const hasBlankBelow = source[removalEnd] === '\n';
  if (hasBlankBelow && (hasBlankAbove || start === 0 || /[{:]\n$/.test(source.slice(start - 2, start)))) {
    while (source[removalEnd] === '\n') removalEnd++;
  } else if (/^\s*(}|end\b|$)/.test(source.slice(removalEnd, removalEnd + 200))) {
    while (source.endsWith('\n\n', start)) start--;
  }
  return { start, end: removalEnd, text: '' };
}

/**
 * Replaces a whole declaration. Its doc comment, decorators and Python docstring are each preserved unless
 * `replacement` has its own. That is detected by parsing the file with `replacement` inserted.
 */
export async function createSymbolReplacement(
  { path, text: source }: ParsedFile,
  oldDeclaration: Declaration,
  replacement: string,
  parseDeclarations: (text: string) => Promise<readonly Declaration[]>,
): Promise<{ splice: Splice; keepsDocstring?: boolean }> {
  if (replacement.trim() === '') return { splice: createRemovalSplice(source, oldDeclaration) };
  const [before, after] = [source.slice(0, oldDeclaration.docStart), source.slice(oldDeclaration.end)];
  const code = await reindentCode(replacement, getIndentAt(source, oldDeclaration.docStart), { path, before, after });
  const candidateText = before + code + after;
  const codeEnd = oldDeclaration.docStart + code.length;
  const insertedDeclarations = (await parseDeclarations(candidateText)).filter(
    ({ start }) => start >= oldDeclaration.docStart && start < codeEnd,
  );
  const outermost = insertedDeclarations.filter(({ parent }) => parent === insertedDeclarations[0]?.parent);
  const newDeclaration = outermost.find(({ name }) => name === oldDeclaration.name) ?? outermost[0];
  if (!newDeclaration) return { splice: { start: oldDeclaration.start, end: oldDeclaration.end, text: code } };

  const sliceInserted = (from: number, to: number) =>
    candidateText.slice(Math.max(from, oldDeclaration.docStart), Math.max(to, oldDeclaration.docStart));
  const docComment =
    sliceInserted(newDeclaration.docStart, newDeclaration.decoratorStart) ||
    source.slice(oldDeclaration.docStart, oldDeclaration.decoratorStart);
  const decorators =
    sliceInserted(newDeclaration.decoratorStart, newDeclaration.start) ||
    source.slice(oldDeclaration.decoratorStart, oldDeclaration.start);
  const docstring = await createDocstringInsertion(
    path,
    { text: source, start: oldDeclaration.start },
    { text: candidateText, start: newDeclaration.start },
  );
  const definition = docstring
    ? sliceInserted(newDeclaration.start, docstring.start) + docstring.text + sliceInserted(docstring.end, codeEnd)
    : sliceInserted(newDeclaration.start, codeEnd);
  const splice = {
    start: oldDeclaration.docStart,
    end: oldDeclaration.end,
    text: sliceInserted(oldDeclaration.docStart, newDeclaration.docStart) + docComment + decorators + definition,
  };
  return { splice, keepsDocstring: docstring !== undefined };
}
