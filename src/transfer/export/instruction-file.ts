import { CtxosError } from '../../platform/index.ts';
import { TokenBudget } from '../../text/index.ts';

export interface ExportedFact {
  readonly id: string;
  readonly type: string;
  readonly text: string;
  readonly about: readonly string[];
}

const BEGIN_MARKER = '<!-- ctxos export: begin. The next export replaces this block. -->';
const END_MARKER = '<!-- ctxos export: end -->';
export const CURSOR_FRONTMATTER = '---\ndescription: Memory exported from ctxos\nalwaysApply: true\n---\n';

/** The importer recognises these two patterns, so that an exported fact round-trips with its type and anchors. */
export const TYPE_HEADING = /^Memory: (.+)$/;
export const ABOUT_SUFFIX = / \(about `([^`\n]+)`\)$/;

/** Formats one list item. With `isFile`, it escapes comment openers and `@path`, which editors treat as an include. */
function formatFactItem({ text, about }: ExportedFact, isFile: boolean): string {
  const escapedText = isFile
    ? text
        .replaceAll('<!--', '&lt;!--')
        .replace(/`[^`\n]*`|(?<!\S)(@\S+)/g, (match, name) => (name ? `\`${name}\`` : match))
    : text;
  return `- ${escapedText.replace(/\n(?=.)/g, '\n  ')}${about.length > 0 ? ` (about \`${about.join(', ')}\`)` : ''}`;
}

/** Renders the `facts` that fit in `maxTokens`, grouped by type. `facts` must be sorted by descending priority. */
export function renderExportedFacts(
  facts: readonly ExportedFact[],
  maxTokens: number,
  isFile: boolean,
): { text: string; ids: string[] } {
  const budget = new TokenBudget(maxTokens);
  const preamble = isFile ? [] : ['Context about me and my work. Use it where it applies.'];
  budget.takeLines(isFile ? [BEGIN_MARKER, END_MARKER] : preamble);
  const itemsByType = new Map<string, string[]>();
  const ids: string[] = [];
  for (const fact of facts) {
    const items = itemsByType.get(fact.type);
    const text = `${items ? '' : `\n## Memory: ${fact.type.replace(/[\s<]+/g, ' ')}\n\n`}${formatFactItem(fact, isFile)}`;
    if (!budget.take(text)) continue;
    itemsByType.set(fact.type, [...(items ?? []), text]);
    ids.push(fact.id);
  }
  return { text: [...preamble, ...[...itemsByType.values()].flat()].join('\n'), ids };
}

/** Puts `text` between the export markers of `file`, or appends a new block. All other bytes are preserved. */
export function withExportBlock(file: Buffer, text: string): Buffer {
  const [begin, end] = [file.indexOf(BEGIN_MARKER), file.indexOf(END_MARKER)];
  if (begin > end || (begin === -1) !== (end === -1)) {
    throw new CtxosError(
      'damaged_file',
      'The "ctxos export" begin and end markers in the file do not match. Remove the rest of that block.',
    );
  }
  const encodeLines = (lines: string) => Buffer.from(file.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines);
  const block = `${BEGIN_MARKER}\n${text}\n\n${END_MARKER}`;
  if (begin !== -1)
    return Buffer.concat([file.subarray(0, begin), encodeLines(block), file.subarray(end + END_MARKER.length)]);
  const separator = file.length === 0 ? '' : file.at(-1) === 10 ? '\n' : '\n\n';
  return Buffer.concat([file, encodeLines(`${separator}${block}\n`)]);
}
