// Relates code by name. It needs no syntax tree, so it is fast, and it can confuse declarations that share a name.
import { memoizeWeak } from '../../platform/index.ts';
import type { CodeSegment } from './segments.ts';

const IDENTIFIER = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
const COMMENT = /"""[\s\S]*?"""|\/\*[\s\S]*?\*\/|(?:^|\s)(?:\/\/|# ).*/g;

export const listIdentifiers = (text: string): Set<string> => new Set(text.match(IDENTIFIER));

/** A name of several words, such as `parseHeader`, is unlikely to be an English word or the name of something else. */
export const isCompoundName = (name: string) => /[a-z\d][A-Z]|[a-z\d]_[a-z]/.test(name);

/** Returns whether `text` spells `name` as code, in a code span or after a dot, and selects no member of it. */
export const isNamedAsCode = (text: string, name: string) =>
  new RegExp(String.raw`(\`|\w(\.|::|#))${RegExp.escape(name)}(?![\w$]|(\.|::|#)\w)`).test(text);

/** Returns the identifiers of a segment, except those in comments and docstrings. */
export const getUsedNames = memoizeWeak(({ text }: CodeSegment) => listIdentifiers(text.replace(COMMENT, ' ')));

/** Returns whether the code of `segment` contains the identifier `name`. */
export const usesName = (segment: CodeSegment, name: string) =>
  segment.text.includes(name) && getUsedNames(segment).has(name);
