// Decides whether a later statement updates, revokes or repeats an earlier rule.
// A wrong "yes" hides a current rule, whereas a wrong "no" only shows both, the newer first. So the tests are strict.
import { PRACTICE_VERBS, REQUEST_FRAME, stripOpening } from './grammar.ts';

/** One directive of a rule. */
interface Clause {
  /** The stems of the words that say what it is about. */
  readonly subject: ReadonlySet<string>;
  /** Its literals, numbers and members of `ALTERNATIVES`. */
  readonly values: ReadonlySet<string>;
  /** The terms after "not", "instead of" and the like. */
  readonly rejected: ReadonlySet<string>;
  readonly isNegated: boolean;
  /** True if it names a rule in order to cancel it. */
  readonly isCancellation: boolean;
  /** True if two values can hold at once, as in "import x" and "import y". */
  readonly isAdditive: boolean;
}

/** The members of each group exclude each other. */
const ALTERNATIVES =
  `npm pnpm yarn bun|pip poetry uv pipenv conda|jest vitest mocha|pytest unittest|tab space|single double|
  camelcase snakecase pascalcase kebabcase uppercase lowercase|webpack vite rollup esbuild|maven gradle|eslint biome oxlint|
  british american|metric imperial|english german french spanish italian portuguese russian chinese japanese`
    .split('|')
    .map((group) => group.trim().split(' '));
const STOP_WORDS = new Set(
  `a about actually adopt again all allowed also always an and any anymore appreciate are as at avoid be been bit but by can cancel disregard
  change code coding consistently convention could d do don dont earlier each ensure ever every feel fine follow for forget forward
  free from future go going guideline has have here i if ignore implement important in instead into is it its just keep let like ll longer m
  make may me mind more moving must my need never new no not now of ok okay on one only onward or our out please practice prefer re regarding
  remember rule s said scratch should so specific standard stick stop sure switch t team that the their them then there these they this those to
  told update us use using utilize ve want was we what when whenever which will with would write writing you your come`.split(
    /\s+/,
  ),
);
const SYNONYMS: Record<string, string> = {
  prefix: 'start',
  begin: 'start',
  beginn: 'start',
  suffix: 'end',
  parameter: 'argument',
  edit: 'touch',
  modify: 'touch',
  modifi: 'touch',
};
const LITERAL = /(?<!\w)['"`‘“]([^\s'"`]{1,40}?)[.,]?['"`’”](?!\w)/g;
const CONJUNCTION = new RegExp(
  `(?:,? (?:and|but)|;) (?:also )?(?=(?:always|never|don['’]?t|do not|${PRACTICE_VERBS})\\b)`,
  'i',
);
const RATIONALE =
  /,? (?:because|since|so that|as (?:it|this|they)|even if|to (?:ensure|help|improve|maintain|avoid))\b.*/i;
const REJECTION = /(?:, not|\binstead of|\brather than|\b(?:switch|mov|migrat)\w* (?:away )?from) (.*?)(?=,| to |$)/i;
const NEGATION =
  /\b(?:never|not|no longer|no more|no need|avoid|stop|quit|refrain|forget|scratch|ignore|drop|off[- ]limits|forbidden)\b|n['’]t\b|\bdont\b/i;
const ADDITIVE_VERB = /\b(?:add|import|includ|run|appl|incorporat|decorat)\w*/i;
const CANCELLATION = /^(?:forget|scratch|ignore|disregard|drop|cancel)\b.*\b(?:rule|said|told you)\b/i;
const PRONOUN = /\b(?:it|them)\b/i;
const MAX_CACHED_RULES = 1000;
const MIN_SUBJECT_OVERLAP = 0.75;

const toStem = (word: string) =>
  word.length > 3 ? word.replace(/(?<=..[^s])s$/, '').replace(/(?<=...)(?:ing|ed|e)$/, '') : word;
const ALTERNATIVE_GROUPS = new Map(ALTERNATIVES.flatMap((group, index) => group.map((word) => [toStem(word), index])));

function extractTerms(text: string): string[] {
  const words =
    text
      .toLowerCase()
      .replace(/(camel|snake|pascal|kebab)[ _-]case/g, '$1case')
      .match(/[\w\u00c0-\u1fff\u3040-\ud7ff]+(?:[./-]\w+)*/g) ?? [];
  return words.flatMap((word) =>
    STOP_WORDS.has(word) || STOP_WORDS.has(toStem(word)) ? [] : (SYNONYMS[toStem(word)] ?? toStem(word)),
  );
}

function parseClause(text: string, inheritedSubject: Iterable<string>): Clause {
  const literals = (part: string) => Array.from(part.matchAll(LITERAL), ([, literal = '']) => literal.toLowerCase());
  const rejectedText = text.match(REJECTION)?.[1] ?? '';
  const assertion = text.replace(REJECTION, ' ').replace(/\b(?:don['’]?t forget|start(?= \w+ing\b))/i, '');
  const terms = extractTerms(assertion.replace(LITERAL, ' '));
  const isValue = (term: string) => /^\d+$/.test(term) || ALTERNATIVE_GROUPS.has(term);
  return {
    subject: new Set([...terms.filter((term) => !isValue(term)), ...inheritedSubject]),
    values: new Set([...literals(assertion), ...terms.filter(isValue)]),
    rejected: new Set([...literals(rejectedText), ...extractTerms(rejectedText.replace(LITERAL, ' '))]),
    isNegated: NEGATION.test(assertion),
    isCancellation: CANCELLATION.test(text),
    isAdditive: ADDITIVE_VERB.test(assertion),
  };
}

function splitClauses(rule: string): Clause[] {
  const body = stripOpening(rule.replace(/^no[,.!]? (?!more|need)/i, ''))
    .replace(RATIONALE, '')
    .replace(REQUEST_FRAME, '');
  const clauses: Clause[] = [];
  for (const text of body.split(CONJUNCTION)) {
    // The pronoun stands for the previous clause's object, which follows its verb.
    const inheritedSubject = PRONOUN.test(text) ? [...(clauses.at(-1)?.subject ?? [])].slice(1) : [];
    clauses.push(parseClause(text, inheritedSubject));
  }
  return clauses.filter(({ subject, values }) => subject.size + values.size > 0);
}

/** Not an `LRUCache`, because loading that library would add 2 ms to each hook. */
const clauseCache = new Map<string, Clause[]>();

function parseClauses(rule: string): Clause[] {
  if (clauseCache.size > MAX_CACHED_RULES) clauseCache.clear();
  return clauseCache.getOrInsertComputed(rule, splitClauses);
}

const computeOverlap = (first: ReadonlySet<string>, second: ReadonlySet<string>) =>
  first.size + second.size === 0 ? 1 : first.intersection(second).size / first.union(second).size;
const listGroups = ({ values }: Clause) =>
  new Set([...values].flatMap((value) => ALTERNATIVE_GROUPS.get(toStem(value)) ?? []));

function replacesClause(newer: Clause, older: Clause): boolean {
  const [newerTerms, olderTerms] = [newer.subject.union(newer.values), older.subject.union(older.values)];
  if (newer.isCancellation) return newerTerms.isSubsetOf(olderTerms);
  // A repetition, or a reversal.
  if (computeOverlap(newerTerms, olderTerms) === 1) return true;
  if (newer.isNegated !== older.isNegated)
    return (
      computeOverlap(newer.values, older.values) === 1 && computeOverlap(newerTerms, olderTerms) >= MIN_SUBJECT_OVERLAP
    );
  if (newer.isNegated) return false;
  if (olderTerms.isSubsetOf(newer.rejected.union(newer.subject)) && !olderTerms.isDisjointFrom(newer.rejected))
    return true;
  if (newer.values.size === 0 || older.values.size === 0 || newer.isAdditive || older.isAdditive) return false;
  const isSameChoice = !listGroups(newer).isDisjointFrom(listGroups(older));
  if (isSameChoice && newer.subject.size === 0 && older.subject.size <= 1) return true;
  return (isSameChoice || newer.subject.size > 1) && computeOverlap(newer.subject, older.subject) === 1;
}

/** Returns whether each directive of the rule `older` is updated, revoked or repeated by one of `newerStatements`. */
export function isRuleReplaced(older: string, newerStatements: readonly string[]): boolean {
  const [olderClauses, newerClauses] = [parseClauses(older), newerStatements.flatMap(parseClauses)];
  return (
    olderClauses.length > 0 &&
    olderClauses.every((clause) => newerClauses.some((newer) => replacesClause(newer, clause)))
  );
}

/** Returns whether `statement` updates, revokes or repeats any directive of the rule `older`. */
export function affectsRule(statement: string, older: string): boolean {
  return parseClauses(older).some((clause) => parseClauses(statement).some((newer) => replacesClause(newer, clause)));
}

/** Returns whether `fact` has most of the terms and all the values of each directive of `rule`. */
export function isRuleInFact(rule: string, fact: string): boolean {
  const factClauses = parseClauses(fact);
  const ruleClauses = parseClauses(rule);
  return (
    ruleClauses.length > 0 &&
    ruleClauses.every(({ subject, values, isNegated }) =>
      factClauses.some((clause) => {
        const [terms, factTerms] = [subject.union(values), clause.subject.union(clause.values)];
        const sharedCount = terms.intersection(factTerms).size;
        const isSimilar = sharedCount >= terms.size * MIN_SUBJECT_OVERLAP && sharedCount * 4 >= factTerms.size;
        return clause.isNegated === isNegated && values.isSubsetOf(factTerms) && isSimilar;
      }),
    )
  );
}
