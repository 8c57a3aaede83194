import { detectGrammar } from '../languages/registry.ts';
import { getIndent } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import type { Edit } from './edit.ts';
import type { PlannedSplice } from './edit-reports.ts';
import { trimCode } from './indentation.ts';
import { createFileInsertion } from './insert.ts';

const CONTEXT_LINE_COUNT = 3;

/** Plans `append` or `prepend` on a whole file. The scope of indented code depends on the file, so it is reported. */
export async function planFileInsertion(
  source: string,
  edit: Edit,
  parseText: (text: string) => Promise<ParsedFile>,
): Promise<PlannedSplice> {
  const position = edit.append === undefined ? 'prepend' : 'append';
  const splice = createFileInsertion(source, position, edit[position] ?? '');
  if (getIndent(trimCode(splice.text)) === '') return { splice };
  const { path, declarations } = await parseText(
    source.slice(0, splice.start) + splice.text + source.slice(splice.end),
  );
  if (!detectGrammar(path, source)) return { splice };
  const codeStart = splice.start + splice.text.search(/\S/);
  const scope = declarations.findLast(({ docStart, end }) => docStart < splice.start && codeStart < end);
  return { splice, placement: { scope, contextLineCount: CONTEXT_LINE_COUNT } };
}
