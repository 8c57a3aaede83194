import { isDeepStrictEqual } from 'node:util';
import type { Document } from 'yaml';
import { type FrontMatterSplit, splitFrontMatter } from './front-matter-split.ts';
import { loadYaml } from './load-yaml.cjs';

export interface FrontMatter extends FrontMatterSplit {
  /** Keeps comments and key order. Its `contents` is null if there are no keys. */
  readonly document: Document;
  /** Why the YAML is not a valid mapping, in one line. */
  readonly error: string | undefined;
}

export function parseFrontMatter(text: string): FrontMatter {
  const split = splitFrontMatter(text);
  const document: Document = loadYaml().parseDocument(split.yaml);
  const typeError =
    document.contents === null || loadYaml().isMap(document.contents) ? undefined : 'it is not a mapping';
  return { ...split, document, error: document.errors[0]?.message.split('\n')[0]?.replace(/:$/, '') ?? typeError };
}

/** Parses another tool's front matter. Invalid YAML, such as Cursor's `globs: *.ts`, is read as `key: string` lines. */
export function parseLenientYaml(yaml: string): unknown {
  try {
    return loadYaml().parse(yaml, { logLevel: 'error' });
  } catch {
    const pairs = [...yaml.matchAll(/^[ \t]*([\w-]+):[ \t]*(.*)$/gm)];
    return Object.fromEntries(pairs.map(([, key, value = '']) => [key, value.trim().replace(/^(["'])(.*)\1$/, '$2')]));
  }
}

/**
 * Applies `changes` to `document` in place, or to a new document if it is undefined or has no keys, and returns the result.
 * An `undefined` value deletes its key. A key whose value is unchanged keeps its style and comments.
 */
export function updateFrontMatter(document: Document | undefined, changes: Record<string, unknown>): Document {
  const updated = document?.contents ? document : new (loadYaml().Document)({}, { aliasDuplicateObjects: false });
  if (document && updated !== document) updated.commentBefore = document.commentBefore ?? document.comment;
  const previous: Record<string, unknown> = updated.toJS();
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) updated.delete(key);
    else if (!isDeepStrictEqual(previous[key], value)) updated.set(key, value);
  }
  return updated;
}

/** Serializes `document` between `---` lines, with LF line endings and no line folding. */
export function formatFrontMatter(document: Document): string {
  return `---\n${document.toString({ lineWidth: 0 })}---\n`;
}

/** Converts `text` to CRLF if `original` contains a CRLF, else to LF. */
export function matchLineEndings(text: string, original: string): string {
  return text.replace(/\r?\n/g, original.includes('\r\n') ? '\r\n' : '\n');
}
