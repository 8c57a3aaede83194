import { formatLineRange, type SymbolHit } from '../../code/index.ts';
import { truncateText } from '../../text/index.ts';

/** Formats `hits` under a heading for their enclosing symbol or file. Consecutive hits share a heading. */
export function formatSymbolHits(hits: readonly SymbolHit[]): string[] {
  const lines: string[] = [];
  let currentHeading = '';
  for (const { path, line, text, declaration } of hits) {
    const code = truncateText(text.trim(), 200);
    const heading = declaration
      ? `${path}:${formatLineRange(declaration.firstLine, declaration.lastLine)} ${truncateText(declaration.qualifiedName, 80)}`
      : path;
    if (heading !== currentHeading) lines.push(heading);
    lines.push(` ${line}: ${code}`);
    currentHeading = heading;
  }
  return lines;
}
