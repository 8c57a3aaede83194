// Finds the cells of secret columns in CSV and in the tables that SQL clients print.
import { getNameStrength, getSecretKind } from './names.ts';
import { matchAt, type Secret } from './secret.ts';
import { isSecretValue } from './values.ts';

const HEADER = /[ |│"]{0,80}\w{1,60}(?:[ "]{0,80}([|│,\t])[ "]{0,80}\w{1,60}){1,40}[ |│"]{0,80}(?=\r?\n)/y;
const NEXT_LINE = /\r?\n([^\r\n]{1,4000})/y;
const RULE_LINE = /^[-+|:=─┼├┤ ]+$/;

/** Reads the table whose header is the line at `lineStart`, if there is one. `end` is the offset after its last row. */
export function readTable(text: string, lineStart: number): { secrets: Secret[]; end: number } {
  const [header = '', delimiter] = matchAt(HEADER, text, lineStart) ?? [];
  const secrets: Secret[] = [];
  let end = lineStart + header.length;
  // A parameter list in source code has a space after each comma.
  if (!delimiter || header.includes(', ')) return { secrets, end };
  const names = header.split(delimiter).map((cell) => cell.replace(/\W/g, ''));
  for (let row = matchAt(NEXT_LINE, text, end); row; row = matchAt(NEXT_LINE, text, end)) {
    const [wholeLine, line = ''] = row;
    const cells = RULE_LINE.test(line) ? [] : line.split(delimiter);
    if (cells.length > 0 && cells.length !== names.length) break;
    end += wholeLine.length;
    let cellStart = end - line.length;
    for (const [index, cell] of cells.entries()) {
      const name = names[index] ?? '';
      const strength = getNameStrength(name);
      const value = cell.trim().replace(/^"(.*)"$/, '$1');
      const start = cellStart + cell.indexOf(value);
      if (strength && !value.includes(' ') && isSecretValue(value, strength, 'inline', true))
        secrets.push({ kind: getSecretKind(name), name, start, end: start + value.length, contextStart: lineStart });
      cellStart += cell.length + 1;
    }
  }
  return { secrets, end };
}
