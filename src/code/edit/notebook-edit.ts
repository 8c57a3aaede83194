// Writes the edited text form of a notebook back to its JSON. Only the bytes of changed cells are rewritten.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { CtxosError } from '../../platform/index.ts';
import { decodeText } from '../../text/index.ts';
import { type CellText, isNotebookPath, parseNotebook, renderNotebook, splitCells } from '../languages/notebook.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { findLineStart, getIndent } from '../source-text.ts';
import type { Edit } from './edit.ts';
import type { Splice } from './splice.ts';

export const EMPTY_NOTEBOOK = Buffer.from(
  '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n',
);

const splitSource = (source: string) => source.match(/[^\n]*\n|[^\n]+/g) ?? [];
const getCellType = ({ label }: CellText) => (label === 'markdown' || label === 'raw' ? label : 'code');

export const isNotebook = (path: string, bytes: Buffer) =>
  isNotebookPath(path) && parseNotebook(decodeText(bytes)) !== undefined;

/** The JSON text of a notebook, with the layout that new values have to follow. */
class NotebookJson {
  readonly text: string;
  readonly root: Node | undefined;
  private readonly newline: string;
  private readonly indentUnit: string;
  private readonly escapesUnicode: boolean;

  constructor(text: string) {
    this.text = text;
    this.escapesUnicode = /(?<!\\)\\u(?!00[0-7])/.test(text);
    this.root = parseTree(text.replace(/^\ufeff/, ' '));
    [, this.newline = '', this.indentUnit = ''] = /^\ufeff?\{(\r?\n)([ \t]*)/.exec(text) ?? [];
  }

  findNode(...path: (string | number)[]): Node | undefined {
    return this.root && findNodeAtLocation(this.root, path);
  }

  getText({ offset, length }: Node): string {
    return this.text.slice(offset, offset + length);
  }

  /** Formats the JSON texts `items` as a replacement of `array`, keeping its whitespace if it has items. */
  formatArray(array: Node, items: readonly string[]): string {
    if (items.length === 0) return '[]';
    const [first, second] = array.children ?? [];
    const last = array.children?.at(-1);
    const indent = this.newline + (this.newline && getIndent(this.text.slice(findLineStart(this.text, array.offset))));
    const opening = first ? this.text.slice(array.offset + 1, first.offset) : indent + this.indentUnit;
    const closing = last ? this.text.slice(last.offset + last.length, array.offset + array.length - 1) : indent;
    const separator = first && second ? this.text.slice(first.offset + first.length, second.offset) : `,${opening}`;
    return `[${opening}${items.join(separator)}${closing}]`;
  }

  /** Escapes non-ASCII characters if the notebook has such escapes. */
  formatString(value: string): string {
    const escapeCharacter = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return this.escapesUnicode ? JSON.stringify(value).replace(/[^\0-\x7f]/g, escapeCharacter) : JSON.stringify(value);
  }

  formatNewCell(cell: CellText): string {
    const isCode = getCellType(cell) === 'code';
    const fields = {
      cell_type: getCellType(cell),
      ...(isCode && { execution_count: null }),
      ...(this.findNode('nbformat_minor')?.value >= 5 && { id: randomUUID().slice(0, 8) }),
      metadata: {},
      ...(isCode && { outputs: [] }),
      source: splitSource(cell.source),
    };
    return JSON.stringify(fields, undefined, this.indentUnit).replaceAll(
      '\n',
      this.newline + this.indentUnit.repeat(2),
    );
  }

  /** Returns the text of `cellNode` with `source`. Lines that are unchanged keep their escapes. */
  replaceSource(cellNode: Node, source: string): string | undefined {
    const sourceNode = findNodeAtLocation(cellNode, ['source']);
    if (!sourceNode) return undefined;
    const literals = new Map(
      sourceNode.children?.map((node) => [node.value.replace('\r\n', '\n'), this.getText(node)]),
    );
    const lines = splitSource(source).map((line) => literals.get(line) ?? this.formatString(line));
    return (
      this.text.slice(cellNode.offset, sourceNode.offset) +
      (sourceNode.type === 'array' ? this.formatArray(sourceNode, lines) : this.formatString(source)) +
      this.text.slice(sourceNode.offset + sourceNode.length, cellNode.offset + cellNode.length)
    );
  }
}

/** Returns the bytes of the notebook whose text form is that of `bytes` after the sorted `splices`. */
export function spliceNotebook(path: string, bytes: Buffer, splices: readonly Splice[]): Buffer {
  const json = new NotebookJson(bytes.toString());
  const oldText = renderNotebook(decodeText(bytes));
  const newText = splices.reduceRight(
    (text, splice) => text.slice(0, splice.start) + splice.text + text.slice(splice.end),
    oldText,
  );
  const [oldCells, newCells, cellsNode] = [splitCells(oldText), splitCells(newText), json.findNode('cells')];
  if (!cellsNode || !isUtf8(bytes) || oldCells.length !== cellsNode.children?.length)
    throw new CtxosError(
      'conflict',
      `Cannot edit ${path} by cell: it is not UTF-8, or a cell contains a marker line. Write its JSON with content.`,
    );
  const cellTexts = newCells.map((cell) => {
    const [oldCell, node] = [oldCells[(cell.number ?? 0) - 1], cellsNode.children?.[(cell.number ?? 0) - 1]];
    // If a number occurs twice, the unchanged cell is the original, and the other one is new.
    const sameNumberCells = newCells.filter(({ number }) => number === cell.number);
    const original = sameNumberCells.find(({ source }) => source === oldCell?.source) ?? sameNumberCells[0];
    if (!oldCell || !node || original !== cell || getCellType(cell) !== getCellType(oldCell))
      return json.formatNewCell({ ...cell, source: cell.source.replace(/\n+$/, '') });
    // An insertion after the cell leaves a blank line, which is not an edit of the cell.
    if (cell.source.replace(/\n+$/, '') === oldCell.source.replace(/\n+$/, '')) return json.getText(node);
    return json.replaceSource(node, cell.source) ?? json.formatNewCell(cell);
  });
  const { offset, length } = cellsNode;
  return Buffer.from(
    json.text.slice(0, offset) + json.formatArray(cellsNode, cellTexts) + json.text.slice(offset + length),
  );
}

/** Plans the replacement or removal of the cell `declaration`, or the insertion of a cell beside it. */
export function planCellEdit(text: string, declaration: Declaration, { append, prepend, replace }: Edit): Splice {
  const cells = splitCells(text);
  const index = cells.findIndex(({ markerStart }) => markerStart === declaration.start);
  const [start, end] = [declaration.start, cells[index + 1]?.markerStart ?? text.length];
  const source = `${(append ?? prepend ?? replace ?? '').replace(/^\n+|\n+$/g, '')}\n`;
  const hasMarker = splitCells(source)[0]?.sourceStart !== 0;
  if (append === undefined && prepend === undefined)
    return source.trim()
      ? { start: hasMarker ? start : (cells[index]?.sourceStart ?? start), end, text: source }
      : { start, end, text: '' };
  const offset = append === undefined ? start : end;
  return { start: offset, end: offset, text: hasMarker ? source : `# %% [new cell]\n${source}` };
}
