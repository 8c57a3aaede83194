import { memoize } from '../platform/index.ts';
import { removeMasks, tokenizeText } from '../text/index.ts';
import { translateFunctionWords } from './function-words.ts';

const MAX_CHARACTERS = 600;
const MAX_CACHED_TEXTS = 500;
/** Word lists are tokenized on first use, because every hook loads this module and few use it. */
const toTermSet = memoize(40, (words) => new Set(tokenizeText(words)));
const STOP_WORDS =
  'a an the am is are was were be been has have had do does did to of in on at for with by from as and or it its this that ' +
  'we our i my you your they their should must will now also please t s';
/** Terms that do not identify a subject: "We use Redis" does not contradict "We use React". */
const GENERIC_WORDS = 'use prefer like want need run write keep add user team project repo here all every';
/** A subject usually has one of each set, so two members are different values for it. */
const ALTERNATIVE_SETS = [
  'npm pnpm yarn bun',
  'pip poetry uv pipenv conda',
  'maven gradle',
  'jest vitest mocha',
  'pytest unittest',
  'eslint biome oxlint',
  'tabs spaces',
  'webpack vite parcel',
  'postgres postgresql mysql mariadb',
  'rebase squash',
];
const NEGATION_PATTERN = /\b(?:not|no|never|none|cannot|without|avoids?|stop(?:ped)?)\b|n['’]t\b|[不没勿别]|禁止/giu;
const EMPHASIS_PATTERN = /\b(?:always|longer|anymore|ever)\b/giu;
/** A clause that names the value that the text rejects, in group 1: "pnpm, not npm", "moved from Jira to Linear". */
const REJECTED_VALUE_PATTERN =
  /(?:(?:[,;:(–—-] ?|\b(?:and|but) )(?:not|never|no longer|no more)|\binstead of|\brather than|\bin place of|\breplac(?:es|ed|ing)|\b(?:took|takes|taken|taking) over from|\b(?:switch|mov|migrat|chang|renam)\w+ (?:\S+ ){0,3}?from) (.+?)(?= (?:to|with|by|for|in|on|as|because|since|anymore)\b|[,;:)]|\.(?: |$)|$)/giu;
/** Splits a statement of a role that one holder has into the holder (group 1) and the rest (group 2). */
const ROLE_PATTERN =
  /^(.{1,40}?) (?:now )?((?:owns|leads|maintains|manages|heads|approves|is (?:now )?(?:the|our|my|responsible for|in charge of|on call for)) .+)/iu;

/** Returns the distinct terms in the first `MAX_CHARACTERS` of `text`, without stop words, negations and emphasis. */
export function extractTopicTerms(text: string): readonly string[] {
  return extractPrefixTerms(text.slice(0, MAX_CHARACTERS));
}

const extractPrefixTerms = memoize(MAX_CACHED_TEXTS, (text): readonly string[] => {
  const prefix = removeMasks(text).replace(/\b(?:can|won|don|doesn|isn|aren)['’]t\b/gi, ' ');
  return [...new Set(tokenizeText(prefix.replace(NEGATION_PATTERN, ' ').replace(EMPHASIS_PATTERN, ' ')))].filter(
    (term) => !toTermSet(STOP_WORDS).has(term),
  );
});

const extractSpecificTerms = (text: string) => new Set(extractTopicTerms(text)).difference(toTermSet(GENERIC_WORDS));
const isNegated = (text: string) => text.search(NEGATION_PATTERN) >= 0;
const isNumber = (term: string) => /^v?\d+$/.test(term);

/** Returns the Dice coefficient (0 to 1) of the two texts' terms, without generic ones. */
export function computeTermOverlap(a: string, b: string): number {
  const [termsOfA, termsOfB] = [extractSpecificTerms(a), extractSpecificTerms(b)];
  return (2 * termsOfA.intersection(termsOfB).size) / Math.max(1, termsOfA.size + termsOfB.size);
}

/** Splits `text` into the terms of the values that it rejects, and the remaining text. */
const splitRejectedValues = memoize(
  MAX_CACHED_TEXTS,
  (originalText): { rejectedTerms: Set<string>; assertion: string } => {
    const text = translateFunctionWords(originalText);
    const values = Array.from(text.matchAll(REJECTED_VALUE_PATTERN), ([, value]) => value);
    return {
      rejectedTerms: extractSpecificTerms(values.join(' ')),
      assertion: text.replace(REJECTED_VALUE_PATTERN, ' '),
    };
  },
);

/** Returns whether `assertion` states the rejected value about the same subject as `rejectingAssertion`. */
function assertsRejectedValue(assertion: string, rejectedTerms: Set<string>, rejectingAssertion: string): boolean {
  if (rejectedTerms.size === 0) return false;
  const terms = extractSpecificTerms(assertion);
  const valueTerms = rejectedTerms.difference(extractSpecificTerms(rejectingAssertion));
  if (valueTerms.size === 0 || isNegated(assertion) || !valueTerms.isSubsetOf(terms)) return false;
  const subjectTerms = terms.difference(valueTerms);
  const sharedCount = subjectTerms.intersection(extractSpecificTerms(rejectingAssertion)).size;
  return subjectTerms.size - sharedCount <= Math.max(2, sharedCount);
}

function hasDifferentRoleHolder(newer: string, older: string): boolean {
  const [, newerHolder = '', newerRole = ''] = newer.match(ROLE_PATTERN) ?? [];
  const [, olderHolder = '', olderRole = ''] = older.match(ROLE_PATTERN) ?? [];
  if (!newerRole || !olderRole || /\b(also|too|as well)\b/i.test(newer)) return false;
  const [newerTerms, olderTerms] = [extractSpecificTerms(newerRole), extractSpecificTerms(olderRole)];
  const isSameRole = newerTerms.size > 0 && olderTerms.size > 0 && olderTerms.isSubsetOf(newerTerms);
  return (
    isSameRole && newerTerms.size - olderTerms.size <= 2 && newerHolder.toLowerCase() !== olderHolder.toLowerCase()
  );
}

function scoreAssertions(newer: string, older: string): number {
  const [newerTerms, olderTerms] = [extractTopicTerms(newer), extractTopicTerms(older)];
  const sharedTerms = newerTerms.filter((term) => olderTerms.includes(term));
  // No rule below accepts texts that both have more than three terms of their own.
  if (Math.min(newerTerms.length, olderTerms.length) - sharedTerms.length > 3) return 0;
  const similarity = sharedTerms.length / Math.max(newerTerms.length, olderTerms.length, 1);
  const [newerOnlyTerms, olderOnlyTerms] = [newerTerms, olderTerms].map((terms) =>
    terms.filter((term) => !sharedTerms.includes(term)),
  );
  if (!newerOnlyTerms || !olderOnlyTerms || sharedTerms.length === 0) return 0;
  const isSubset = newerOnlyTerms.length === 0 || olderOnlyTerms.length === 0;
  if (isNegated(newer) !== isNegated(older)) return isSubset && similarity >= 0.5 ? similarity : 0;
  // The same terms in a different order: "prefer tabs over spaces" and "prefer spaces over tabs".
  if (newerOnlyTerms.length + olderOnlyTerms.length === 0)
    return newerTerms.join() !== olderTerms.join() && newerTerms[0] === olderTerms[0] ? 0.9 : 0;
  if (isSubset || isNegated(newer)) return 0;
  if (hasDifferentRoleHolder(newer, older)) return 0.9;

  const minUniqueTermCount = Math.min(newerOnlyTerms.length, olderOnlyTerms.length);
  const hasAlternatives = ALTERNATIVE_SETS.map(toTermSet).some(
    (values) => newerOnlyTerms.some((term) => values.has(term)) && olderOnlyTerms.some((term) => values.has(term)),
  );
  if (hasAlternatives && minUniqueTermCount === 1) return Math.max(0.5, similarity);
  // Texts that differ in two separate positions have different subjects: "Worker 1 uses port 80", "Worker 2 uses port 81".
  const countDifferingSpans = (terms: readonly string[]) =>
    terms.filter((term, index) => !sharedTerms.includes(term) && sharedTerms.includes(terms[index - 1] ?? '')).length;
  const hasSameSubject =
    sharedTerms.includes(newerTerms[0] ?? '') &&
    sharedTerms.includes(olderTerms[0] ?? '') &&
    sharedTerms.some((term) => !toTermSet(GENERIC_WORDS).has(term)) &&
    Math.min(countDifferingSpans(newerTerms), countDifferingSpans(olderTerms)) === 1;
  const hasDifferentNumbers = newerOnlyTerms.some(isNumber) && olderOnlyTerms.some(isNumber);
  return hasSameSubject && minUniqueTermCount <= 2 && similarity >= (hasDifferentNumbers ? 0.4 : 0.5) ? similarity : 0;
}

/**
 * Scores from 0 to 1 how likely two texts are to contradict each other: one negates or rejects the other, they give a
 * role to different holders, or they have the same subject and different values. "A uses port 80" and "B uses port 81"
 * have different subjects, and score 0.
 */
export function scoreContradiction(newerText: string, olderText: string): number {
  const newer = splitRejectedValues(newerText.slice(0, MAX_CHARACTERS));
  const older = splitRejectedValues(olderText.slice(0, MAX_CHARACTERS));
  const isRejected =
    assertsRejectedValue(older.assertion, newer.rejectedTerms, newer.assertion) ||
    assertsRejectedValue(newer.assertion, older.rejectedTerms, older.assertion);
  return isRejected ? 1 : scoreAssertions(newer.assertion, older.assertion);
}
