// smol-toml parses and validates, but discards comments, so edits splice whole statements in the source.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { CtxosError } from '../../platform/index.ts';
import { detectLineEnding } from './json.ts';
import { toRecord } from './record.ts';

type Table = Record<string, unknown>;

export function readToml(text: string, path: readonly string[] = []): unknown {
  try {
    return path.reduce<unknown>((value, key) => toRecord(value)?.[key], parse(text, { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The remaining lines of the message quote the file, which may contain an API key.
    const cause = error.message.split('\n')[0]?.replace(/^Invalid TOML document: /, '');
    throw new CtxosError('bad_config', `is not valid TOML (${cause} at line ${error.line})`);
  }
}

interface Statement {
  /** The full key path of the table header or key. */
  readonly path: string[];
  /** `start` and `end` (exclusive) are the offsets of the statement's complete lines. */
  readonly start: number;
  readonly end: number;
  /** The offsets of the value. Undefined for a table header. */
  readonly value?: [start: number, end: number];
}

const TOKEN = /"""(?:[^\\]|\\.)*?"{3,5}|'''.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\n]*|[[\]{}=\n]|[^\s"'#[\]{}=]+|$/gs;

function parseKeyPath(key: string): string[] {
  const path: string[] = [];
  for (let table = toRecord(parse(`${key} = 0`)); table; table = toRecord(Object.values(table)[0])) {
    path.push(...Object.keys(table));
  }
  return path;
}

/** Splits `text`, which must be valid TOML, into table headers and key/value pairs. */
function parseStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let [table, tokens, start, depth] = [[] as string[], [] as RegExpExecArray[], 0, 0];
  for (const token of text.matchAll(TOKEN)) {
    const [tokenText] = token;
    if (tokenText === '[' || tokenText === '{') depth++;
    if (tokenText === ']' || tokenText === '}') depth--;
    if (tokenText.trim() && !tokenText.startsWith('#')) tokens.push(token);
    if (tokenText.trim() || depth > 0) continue;
    const [end, lastToken] = [token.index + tokenText.length, tokens.at(-1)];
    const tokenTexts = tokens.map(([tokenValue]) => tokenValue);
    const equalsIndex = tokenTexts.indexOf('=');
    if (lastToken && equalsIndex < 0) {
      table = parseKeyPath(tokenTexts.filter((tokenValue) => tokenValue !== '[' && tokenValue !== ']').join(''));
      statements.push({ path: table, start, end });
    } else if (lastToken) {
      const path = [...table, ...parseKeyPath(tokenTexts.slice(0, equalsIndex).join(''))];
      statements.push({
        path,
        start,
        end,
        value: [tokens[equalsIndex + 1]?.index ?? 0, lastToken.index + lastToken[0].length],
      });
    }
    [tokens, start] = [[], end];
  }
  return statements;
}

const createInlineTableError = (path: readonly string[]) =>
  new CtxosError('bad_config', `defines ${path[0]} as an inline table, but [${path[0]}.NAME] tables are required`);

/** Removes the table at `path` and its sub-tables, in any TOML notation. Full-line comments are preserved. */
export function removeTomlTable(text: string, path: readonly string[]): string {
  if (readToml(text, path) === undefined) return text;
  const matchingStatements = parseStatements(text).filter((statement) =>
    path.every((key, index) => statement.path[index] === key),
  );
  if (matchingStatements.length === 0) throw createInlineTableError(path);
  return matchingStatements.reduceRight((remainingText, { start, end, value }) => {
    const prefix = remainingText.slice(0, start);
    return (value ? prefix : prefix.replace(/(?<=\n)\r?\n$/, '')) + remainingText.slice(end);
  }, text);
}

function withTable(text: string, path: readonly string[], table: Table): string {
  const eol = detectLineEnding(text);
  const serializedTable = stringify(path.reduceRight<Table>((inner, key) => ({ [key]: inner }), table)).trim();
  const separator = text === '' ? '' : text.endsWith('\n') ? eol : eol + eol;
  return text + separator + serializedTable.split('\n').join(eol) + eol;
}

function withKey(text: string, path: readonly string[], key: string, value: unknown): string {
  const table = toRecord(readToml(text, path));
  if (isDeepStrictEqual(table?.[key], value)) return text;
  const statements = parseStatements(text);
  const line = stringify({ [key]: value }).trim();
  const valueRange = statements.find((statement) => isDeepStrictEqual(statement.path, [...path, key]))?.value;
  if (valueRange) return text.slice(0, valueRange[0]) + line.slice(line.indexOf('=') + 2) + text.slice(valueRange[1]);
  const matchingStatements = statements.filter((statement) => isDeepStrictEqual(statement.path, path));
  const header = matchingStatements.find((statement) => !statement.value);
  if (!header) return withTable(removeTomlTable(text, path), path, { ...table, [key]: value });
  const prefix = text.slice(0, header.end);
  return (
    prefix +
    (prefix.endsWith('\n') ? '' : detectLineEnding(text)) +
    line +
    detectLineEnding(text) +
    text.slice(header.end)
  );
}

/** Sets `keys` in the table at `path`, preserving its other keys. */
export function setTomlKeys(text: string, path: readonly string[], keys: Table): string {
  if (readToml(text, path) !== undefined) {
    return Object.entries(keys).reduce((edited, [key, value]) => withKey(edited, path, key, value), text);
  }
  if (
    parseStatements(text).some((statement) => statement.value && isDeepStrictEqual(statement.path, path.slice(0, 1)))
  ) {
    throw createInlineTableError(path);
  }
  return withTable(text, path, keys);
}
