import { listSections } from '../../text/index.ts';
import { createLineLookup, skipWhitespaceBackward } from './lines.ts';
import type { Declaration, ParseResult } from './parse-result.ts';

/** Returns one declaration per heading. A section ends at the next heading of the same or a higher level. */
export function parseMarkdownSections(text: string): ParseResult {
  const getLineNumber = createLineLookup(text);
  const declarations: Declaration[] = [];
  for (const { level, title: name, start, end: sectionEnd, parent } of listSections(text)) {
    const end = skipWhitespaceBackward(text, sectionEnd);
    const line = getLineNumber(start);
    declarations.push({
      name,
      qualifiedName: parent < 0 ? name : `${declarations[parent]?.qualifiedName}.${name}`,
      kind: 'section',
      parent,
      signature: `${'#'.repeat(level)} ${name}`,
      docStart: start,
      decoratorStart: start,
      start,
      end,
      firstLine: line,
      line,
      lastLine: getLineNumber(end - 1),
      nameStart: text.indexOf(name, start),
    });
  }
  return { declarations, imports: [], calls: [] };
}
