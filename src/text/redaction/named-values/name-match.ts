// An occurrence of a secret name, and the tests that a candidate for its value must pass.
import { completeLiteral, type Literal } from '../literals.ts';
import type { NameStrength } from '../names.ts';
import { isRandomToken } from '../randomness.ts';
import type { TextSpan } from '../secret.ts';
import { isPlaceholder, isSecretValue, type ValueSyntax } from '../values.ts';

/** An occurrence of a secret name. */
export interface NameMatch extends TextSpan {
  readonly text: string;
  readonly name: string;
  readonly strength: NameStrength;
  /** The text of the line before the name. */
  readonly prefix: string;
}

const EMPHASIZED_SENTENCE_START = /^(\*\*?)[A-Za-z][a-z']*\1? [a-z]+\b/;
const PLURAL_LABEL = /^(?:Secret|Password)s$/;
const PLAIN_WORDS = /^[A-Za-z][a-z']*(?:,? [A-Za-z][a-z']*)+\.?$/;
const DOTFILE_CODE_SPAN = /^`\.[a-z]+(?:\.[a-z]+)*`/;

/** True if the name is a label in Markdown, and `literal` starts a sentence about secrets or names their file. */
function isProseAfterLabel({ text, name }: NameMatch, { start, end, isQuoted }: Literal): boolean {
  if (isQuoted) return DOTFILE_CODE_SPAN.test(text.slice(start - 1, start + 40));
  const value = text.slice(start, Math.min(end, start + 400));
  return (
    /^[A-Z][a-z]+$/.test(name) &&
    (EMPHASIZED_SENTENCE_START.test(text.slice(start, start + 60)) ||
      (PLURAL_LABEL.test(name) && PLAIN_WORDS.test(value)))
  );
}

export function acceptLiteral(match: NameMatch, literal: Literal | undefined, syntax: ValueSyntax): TextSpan[] {
  if (!literal || isProseAfterLabel(match, literal)) return [];
  const { text, strength } = match;
  const value = text.slice(literal.start, Math.min(literal.end, literal.start + 400));
  return isSecretValue(value, strength, syntax, literal.isQuoted) ? [completeLiteral(text, literal)] : [];
}

export function acceptBlock({ text, strength }: NameMatch, block: TextSpan | undefined): TextSpan[] {
  if (!block || block.start === block.end) return [];
  const firstLine = text.slice(block.start, Math.min(block.end, block.start + 400)).split(/\r?\n/, 1)[0] ?? '';
  // The private key rule masks a PEM block and keeps its boundary lines.
  if (firstLine.startsWith('-----BEGIN') || isPlaceholder(firstLine)) return [];
  return strength !== 'weak' || isRandomToken(firstLine, 12) ? [block] : [];
}
