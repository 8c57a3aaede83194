// Finds every line with an identifier that the intent names, which is the search that an agent would run next.
import { countBudgetTokens, truncateText } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { grepFiles } from '../index/grep.ts';
import { type FileRole, getFileRole } from '../search/file-role.ts';
import type { SearchQuery } from '../search/query.ts';
import { isCompoundName, isNamedAsCode, listIdentifiers } from './identifiers.ts';

interface IdentifierUse {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

export interface IdentifierUses {
  readonly identifier: string;
  /** Every line that has it as a whole word: source first, then tests, then other files. */
  readonly uses: readonly IdentifierUse[];
  /** True if only source files were searched, because it is too common in the others. */
  readonly isSourceOnly: boolean;
}

const [MAX_IDENTIFIERS, MAX_SEARCHED_IDENTIFIERS] = [2, 4];
/** An identifier in more files or lines is too common for a list of its uses to help. */
const [MAX_FILES, MAX_USES] = [12, 30];
const MAX_MENTIONING_FILES = 100;
const MAX_SEARCHED_BYTES = 2 ** 20;
const MAX_LINE_LENGTH = 110;
const ROLE_RANKS: Partial<Record<FileRole, number>> = { source: 0, test: 1 };

const getRoleRank = (path: string) => ROLE_RANKS[getFileRole(path)] ?? 2;

export function estimateUseTokens(results: readonly IdentifierUses[]): number {
  const lines = results.flatMap(({ identifier, uses }) => [
    `Every other line that has ${identifier}:`,
    ...new Set(uses.map(({ path }) => path)),
    ...uses.map(({ line, text }) => `${line}: ${text}`),
  ]);
  return countBudgetTokens(lines.join('\n'));
}

async function grepUses(index: CodeIndex, identifier: string, paths: string[]): Promise<IdentifierUse[] | undefined> {
  const byteCount = paths.reduce((sum, path) => sum + (index.files.get(path)?.size ?? 0), 0);
  if (paths.length > MAX_FILES || byteCount > MAX_SEARCHED_BYTES) return undefined;
  const pattern = new RegExp(String.raw`\b${RegExp.escape(identifier)}\b`);
  const { files, complete } = await grepFiles(paths, index.readText, pattern, { maxHits: MAX_USES });
  if (!complete) return undefined;
  return files.flatMap(({ path, hits }) =>
    hits.map(({ line, text }) => ({ path, line, text: truncateText(text.trim(), MAX_LINE_LENGTH) })),
  );
}

async function findUses(index: CodeIndex, identifier: string): Promise<IdentifierUses | undefined> {
  const paths = index.findFilesMentioning(identifier);
  const pathsByRank = paths.length > MAX_MENTIONING_FILES ? [] : paths.sort((a, b) => getRoleRank(a) - getRoleRank(b));
  const sourcePaths = pathsByRank.filter((path) => getFileRole(path) === 'source');
  const allUses = await grepUses(index, identifier, pathsByRank);
  const uses = allUses ?? (await grepUses(index, identifier, sourcePaths));
  const hasSourceUse = uses?.some(({ path }) => sourcePaths.includes(path));
  return uses && hasSourceUse ? { identifier, uses, isSourceOnly: !allUses } : undefined;
}

/**
 * Returns the uses of the first rare identifiers of `query` that occur in source files. Those that `code`, the likeliest
 * code, contains come first. A single word counts only if it is `subjectName`, the name of the likeliest declaration.
 */
export async function findIdentifierUses(
  index: CodeIndex,
  query: SearchQuery,
  code: string,
  subjectName: string | undefined,
): Promise<IdentifierUses[]> {
  const codeNames = listIdentifiers(code);
  // The code samples and logs of a report have many identifiers that say nothing about its subject.
  const proseLines = query.lines.filter(({ zone }) => zone === 'title' || zone === 'prose');
  const proseNames = new Set(proseLines.flatMap(({ words }) => words.map(({ text }) => text)));
  const isSubject = (name: string) => name === subjectName && isNamedAsCode(query.text, name);
  const identifiers = [...listIdentifiers(query.text)]
    .filter((name) => (isCompoundName(name) ? codeNames.has(name) || proseNames.has(name) : isSubject(name)))
    .sort((a, b) => Number(codeNames.has(b)) - Number(codeNames.has(a)));
  const results: IdentifierUses[] = [];
  for (const identifier of identifiers.slice(0, MAX_SEARCHED_IDENTIFIERS)) {
    const uses = results.length < MAX_IDENTIFIERS ? await findUses(index, identifier) : undefined;
    if (uses) results.push(uses);
  }
  return results;
}
