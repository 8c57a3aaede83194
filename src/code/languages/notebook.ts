// Presents a Jupyter notebook as text: each cell's source under a marker line, without its outputs.
import { createLineLookup, skipWhitespaceBackward } from './lines.ts';
import type { Declaration } from './parse-result.ts';

interface NotebookCell {
  readonly cell_type?: string;
  readonly source?: string | readonly string[];
  readonly outputs?: readonly { output_type?: string; ename?: string; data?: object }[];
}

interface Notebook {
  readonly cells: readonly NotebookCell[];
  readonly metadata?: { kernelspec?: { language?: string }; language_info?: { name?: string } };
}

/** A cell in a notebook's text. `number` is undefined for a new cell, and `label` for Python code. */
export interface CellText {
  readonly number: number | undefined;
  readonly label: string | undefined;
  readonly markerStart: number;
  readonly sourceStart: number;
  readonly source: string;
}

const CELL_MARKER = /^# %% \[(?:new )?cell(?: (\d+))?(?:: (\w+))?\][^\n]*\n?/gm;
/** A line magic or a shell command. */
const MAGIC_LINE = /^([ \t]*)(?:\w+ *= *)?[%!][a-zA-Z./].*/gm;

export const isNotebookPath = (path: string) => path.toLowerCase().endsWith('.ipynb');
const getCellSource = ({ source = '' }: NotebookCell) => [source].flat().join('').replaceAll('\r\n', '\n');

/** Returns undefined if `json` is not a notebook of format 4. */
export function parseNotebook(json: string): Notebook | undefined {
  try {
    const notebook = JSON.parse(json);
    return notebook.cells.every((cell: NotebookCell) => typeof cell.cell_type === 'string') ? notebook : undefined;
  } catch {
    return undefined;
  }
}

function formatOutputKinds({ outputs }: NotebookCell): string {
  const kinds = (Array.isArray(outputs) ? outputs : []).map((output) =>
    output?.output_type === 'error'
      ? `error ${String(output.ename).match(/\w{1,60}/)}`
      : (Object.keys(output?.data ?? {}).find((type) => /^[\w/.+-]{1,60}$/.test(type) && type !== 'text/plain') ??
        'text'),
  );
  return kinds.length > 0 ? ` outputs: ${[...new Set(kinds)].slice(0, 5).join(', ')}` : '';
}

/** Returns the text form of the notebook `json`, or `json` itself if it is not a valid notebook. */
export function renderNotebook(json: string): string {
  const notebook = parseNotebook(json);
  if (!notebook) return json;
  const { kernelspec, language_info } = notebook.metadata ?? {};
  const language = String(kernelspec?.language ?? language_info?.name ?? 'python').toLowerCase();
  const cellTexts = notebook.cells.map((cell, index) => {
    const label = (cell.cell_type === 'code' ? language : `${cell.cell_type}`).replace(/\W/g, '');
    const marker = `# %% [cell ${index + 1}${/^(python|$)/.test(label) ? '' : `: ${label}`}]`;
    return `${marker}${formatOutputKinds(cell)}\n${getCellSource(cell)}\n`;
  });
  return cellTexts.join('');
}

/** Splits the text form of a notebook into cells. Text before the first marker is a new cell. */
export function splitCells(text: string): CellText[] {
  const markers = [...text.matchAll(CELL_MARKER)];
  const createCell = (
    markerStart: number,
    sourceStart: number,
    end: number | undefined,
    number?: string,
    label?: string,
  ) => ({
    number: number ? Number(number) : undefined,
    label,
    markerStart,
    sourceStart,
    source: text.slice(sourceStart, end).replace(/\n$/, ''),
  });
  const cells = markers.map(({ 0: marker, 1: number, 2: label, index }, position) =>
    createCell(index, index + marker.length, markers[position + 1]?.index, number, label),
  );
  const leadingCell = createCell(0, 0, markers[0]?.index);
  return leadingCell.source.trim() ? [leadingCell, ...cells] : cells;
}

/** Replaces everything but Python code with spaces. Offsets are preserved. */
export function extractNotebookCode(text: string): string {
  const blankText = (part: string) => part.replace(/[^\n]/g, ' ');
  let code = '';
  for (const { number, label, markerStart, sourceStart, source } of splitCells(text)) {
    const isPython =
      !label && (number !== undefined || markerStart < sourceStart) && !/^%%(?!time|capture)/.test(source);
    const pythonSource = source
      .replace(/^%%.*/, blankText)
      .replace(MAGIC_LINE, (line, indent) => `${indent}0`.padEnd(line.length));
    code += blankText(text.slice(code.length, sourceStart)) + (isPython ? pythonSource : blankText(source));
  }
  return code + blankText(text.slice(code.length));
}

/** Adds a `section` for each cell to the `declarations` of a notebook's code. The two do not nest. */
export function addCellDeclarations(text: string, declarations: readonly Declaration[]): Declaration[] {
  const getLineNumber = createLineLookup(text);
  const cells = splitCells(text).flatMap(({ number, label, markerStart, sourceStart, source }): Declaration[] => {
    const name = `cell ${number}`;
    const end = Math.max(sourceStart, skipWhitespaceBackward(text, sourceStart + source.length));
    const summary = source.trim().split('\n', 1)[0]?.slice(0, 60).toWellFormed();
    const line = getLineNumber(markerStart);
    const offsets = {
      docStart: markerStart,
      decoratorStart: markerStart,
      start: markerStart,
      end,
      nameStart: markerStart,
    };
    const lines = { firstLine: line, line, lastLine: getLineNumber(end - 1) };
    const signature = `${name}${label ? ` (${label})` : ''}: ${summary}`;
    return number ? [{ name, qualifiedName: name, kind: 'section', parent: -1, signature, ...offsets, ...lines }] : [];
  });
  const merged = [...cells, ...declarations].sort((a, b) => a.start - b.start);
  const indexes = new Map<Declaration | undefined, number>(merged.map((declaration, index) => [declaration, index]));
  return merged.map((declaration) => ({ ...declaration, parent: indexes.get(declarations[declaration.parent]) ?? -1 }));
}
