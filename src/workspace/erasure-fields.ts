import { loadYaml, splitFrontMatter, splitLines, splitRawLines } from '../text/index.ts';
import { type Erasure, type ErasureMatch, FORGOTTEN, type RetentionKind } from './erasable.ts';

/** Applies an erasure to the fields of one file, and records what it erased and retained. */
export class FieldEraser {
  readonly #erasure: Erasure;
  readonly #lines: string[] = [];
  readonly #retained = new Set<RetentionKind>();

  constructor(erasure: Erasure) {
    this.#erasure = erasure;
  }

  /** Returns the free text `text` without the phrases. */
  erase(text: string): string {
    const erasedText = this.#erasure.mayMatch(text) ? this.#erasure.scrub(text) : text;
    return this.recordChange(text, erasedText);
  }

  /** Records the lines of `text` that `erasedText` lacks, and returns `erasedText`. */
  recordChange(text: string, erasedText: string): string {
    if (erasedText === text) return text;
    const remainingLines = new Set(splitLines(erasedText));
    const changedLines = splitLines(text).filter((line) => !remainingLines.has(line));
    for (const line of changedLines.length > 0 ? changedLines : [text]) this.#lines.push(line);
    return erasedText;
  }

  /** Returns `text` unchanged, and records `kind` if it contains a phrase. */
  retain(kind: RetentionKind, text: string): string {
    if (this.#erasure.matches(text)) this.#retained.add(kind);
    return text;
  }

  /**
   * For the record of a command that was run. A phrase that includes the program name is the command itself, and is
   * retained. A phrase in the arguments is free text.
   */
  eraseCommandArguments(command: string): string {
    const isCommandItself = this.#erasure.scrub(command).trimStart().startsWith(FORGOTTEN);
    return isCommandItself ? this.retain('command', command) : this.erase(command);
  }

  /** Returns the recorded occurrences as the matches of `path`: one, or none. */
  toMatches(path: string): ErasureMatch[] {
    const [lines, retained] = [this.#lines, [...this.#retained]];
    return lines.length + retained.length > 0 ? [{ path, lines, retained }] : [];
  }
}

/** Returns the new text of a field or file. */
export type TextEraser = (text: string, fields: FieldEraser) => string;

/** Returns the new value of a string in JSON or YAML. `keys` are its enclosing object keys, outermost first. */
export type ValueEraser = (value: string, keys: readonly string[], fields: FieldEraser) => string;

export const eraseText: TextEraser = (text, fields) => fields.erase(text);
export const eraseValue: ValueEraser = (value, _keys, fields) => fields.erase(value);

const JSON_TOKEN_PATTERN = /("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4}|[\x7f-\x9f])*")(\s*:)?|[{}]/gu;

/** Applies `eraseString` to each string value. It tokenizes, so JSON Lines and unresolved merge conflicts work too. */
export function eraseJson(text: string, fields: FieldEraser, eraseString: ValueEraser): string {
  const keys: string[] = [];
  return text.replace(JSON_TOKEN_PATTERN, (token, literal?: string, colon?: string) => {
    if (token === '{') keys.push('');
    else if (token === '}') keys.pop();
    if (literal === undefined) return token;
    const value: string = JSON.parse(literal);
    if (colon) keys.splice(-1, 1, value);
    const erasedValue = colon ? value : eraseString(value, keys, fields);
    return erasedValue === value ? token : JSON.stringify(erasedValue);
  });
}

/** Applies `eraseString` to each string value, and erases comments. Invalid YAML has no structure, so it is free text. */
export function eraseYaml(text: string, fields: FieldEraser, eraseString: ValueEraser): string {
  const document = loadYaml().parseDocument(text);
  if (document.errors.length > 0) return fields.erase(text);
  let [output, offset] = ['', 0];
  // Between two scalars, every `#` starts a comment.
  const eraseComments = (end?: number) => text.slice(offset, end).replace(/(?<=#).*/g, (line) => fields.erase(line));
  loadYaml().visit(document, {
    Scalar(role, { value, range }, ancestors) {
      if (!range || typeof value !== 'string') return;
      const keys = ancestors.flatMap((node) => (loadYaml().isPair(node) ? String(node.key) : []));
      const erasedValue = role === 'key' ? value : eraseString(value, keys, fields);
      const source = text.slice(range[0], range[1]);
      // The range of a block scalar includes its final line ending.
      const trailingSpace = source.slice(source.trimEnd().length);
      output +=
        eraseComments(range[0]) + (erasedValue === value ? source : JSON.stringify(erasedValue) + trailingSpace);
      offset = range[1];
    },
  });
  return output + eraseComments();
}

/** Applies `eraseString` to the front matter of a Markdown file, and erases its body as free text. */
export function eraseWithFrontMatter(text: string, fields: FieldEraser, eraseString: ValueEraser): string {
  const { head, yaml, body } = splitFrontMatter(text);
  return (yaml ? head.replace(yaml, () => eraseYaml(yaml, fields, eraseString)) : head) + fields.erase(body);
}

/**
 * Erases `text`, except for the lines to which `getRetentionKind` assigns a kind. `index` is 0-based. Consecutive
 * free-text lines are erased together, since a phrase may be wrapped.
 */
export function eraseLines(
  text: string,
  fields: FieldEraser,
  getRetentionKind: (line: string, index: number) => RetentionKind | undefined,
): string {
  let [output, freeText] = ['', ''];
  for (const [index, line] of splitRawLines(text).entries()) {
    const kind = line.trim() ? getRetentionKind(line.trim(), index) : undefined;
    if (kind) [output, freeText] = [output + fields.erase(freeText) + fields.retain(kind, line), ''];
    else freeText += line;
  }
  return output + fields.erase(freeText);
}

/** Returns whether `line` is one of the HTML comments that mark a format version or a generated block. */
export const isMarkerComment = (line: string) => /^<!-- ctxos [^<>]*-->$/.test(line);
