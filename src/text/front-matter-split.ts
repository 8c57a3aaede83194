// Separate from front-matter.ts so that hooks can skip front matter without loading `yaml`.

export interface FrontMatterSplit {
  /** The source up to the end of the closing delimiter's line. Empty if there is no front matter. */
  readonly head: string;
  /** The source between the delimiters. */
  readonly yaml: string;
  /** The source after `head`. */
  readonly body: string;
  /** True if the text starts with `---` and a key, but has no closing delimiter. */
  readonly isUnclosed: boolean;
}

const OPENING_DELIMITER = /^\ufeff?(\s*)---[ \t]*(?:\r\n?|\n)/;
const CLOSING_DELIMITER = /(?<![^\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/;
const KEY = /^[^:]+:(?:\s|$)|^[\w-]+:/;

/**
 * Distinguishes a YAML mapping from Markdown between two thematic breaks, without parsing it.
 * A `## ` line is a YAML comment only if every other line can be part of a mapping.
 */
export function isMappingLike(yaml: string): boolean {
  const lines = yaml.split(/\r\n?|\n/).slice(0, -1);
  const [first, ...rest] = lines.filter((line) => !/^\s*(#|$)/.test(line));
  if (first === undefined) return lines.every((line) => line.trim() !== '');
  if (!KEY.test(first)) return false;
  return !lines.some((line) => line.startsWith('## ')) || rest.every((line) => /^(\s|- )/.test(line) || KEY.test(line));
}

/** Splits `text` after its front matter, so that `head + body === text`. Leading whitespace is allowed before a mapping. */
export function splitFrontMatter(text: string): FrontMatterSplit {
  const absent = { head: '', yaml: '', body: text, isUnclosed: false };
  const opening = OPENING_DELIMITER.exec(text);
  if (!opening) return absent;
  const rest = text.slice(opening[0].length);
  const closing = CLOSING_DELIMITER.exec(rest);
  if (!closing) return { ...absent, isUnclosed: /^[\w-]+:/.test(rest) };
  const yaml = rest.slice(0, closing.index);
  if (opening[1] && !isMappingLike(yaml)) return absent;
  const bodyStart = opening[0].length + closing.index + closing[0].length;
  return { head: text.slice(0, bodyStart), yaml, body: text.slice(bodyStart), isUnclosed: false };
}
