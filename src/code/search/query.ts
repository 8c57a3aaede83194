import { getWordTerms, iterateWords } from '../../text/index.ts';
import { listAssociatedTerms, predictSalience } from './lexicon.ts';

/** The kind of a query line. Terms are weighted by the zones in which they occur. */
export type QueryZone = 'title' | 'prose' | 'code' | 'trace' | 'message';

interface QueryWord {
  readonly text: string;
  readonly terms: readonly string[];
  /** True for a compound identifier, or a word adjacent to a dot, a parenthesis or a backtick. */
  readonly isCode: boolean;
  /** The previous word, if a member operator such as `.` or `::` joins them. */
  readonly owner: string | undefined;
  /** True if a hyphen joins it to the previous word. */
  readonly isHyphenated: boolean;
}

interface QueryLine {
  readonly zone: QueryZone;
  readonly words: readonly QueryWord[];
}

export interface QueryTerm {
  readonly text: string;
  /** A whole compound identifier, not one of its parts. */
  isCompound: boolean;
  /** The word index of its first occurrence. */
  readonly position: number;
  readonly counts: Record<QueryZone, number>;
  /** True if it is written as code in the title or in prose. */
  isInlineCode: boolean;
  /** True if it occurs only as the concatenation of adjacent words. */
  isJoined: boolean;
  /** The predicted probability that it occurs in the code to change. */
  salience: number;
  /** For a term that is not in the query: the strength of its association with the query's terms. Otherwise 0. */
  readonly association: number;
}

export interface SearchQuery {
  /** The intent, truncated to its first `HEAD_CHARS` and last `TAIL_CHARS` characters. */
  readonly text: string;
  readonly title: string;
  readonly lines: readonly QueryLine[];
  /** The terms of the query, followed by their associated terms. */
  readonly terms: readonly QueryTerm[];
  /** 1 up to `SHORT_QUERY_WORDS` words, falling linearly to 0 at `LONG_QUERY_WORDS`. */
  readonly brevity: number;
}

const [HEAD_CHARS, TAIL_CHARS, MAX_TITLE_CHARS, MAX_TERMS] = [12_000, 6_000, 240, 400];
const MAX_ASSOCIATED_TERMS = 12;
const [SHORT_QUERY_WORDS, LONG_QUERY_WORDS] = [16, 48];

const STOP_WORDS = new Set(
  `a about above actually after again also am an and any anyone anything are as at be because been before being below
  both but by can cannot could d did didn do does doesn doing don e eg etc even ever for from g get gets getting got had
  has have having he hello here hi how however i ie if in instead into is isn it its itself just know like ll m many may
  maybe me might more most much must my no nor not now of on once one only or other our out over please quite rather re
  really s same see seem seems shall she should since so some something still such sure t than thank thanks that the
  their them then there these they thing think this those though through thus to too tried try trying under until up upon
  us use used uses using ve very via want was way we well were what when where whether which while who why will with
  within without won would yet you your
  actual behavior behaviour bug currently describe description example expected following happen happens implemented
  issue problem reproduce steps work working works`
    .split(/\s+/)
    .flatMap((word) => getWordTerms(word)),
);

export const isQueryStopWord = (term: string) => STOP_WORDS.has(term);

const STACK_FRAME_PATTERN =
  /^\s*(File ["/~\w].*(, line |:)\d+|at \S.*:\d+|#?\d+:? +(0x|\S+::)|\S+\.\w+(:\d+| in \S+\())/;
const ERROR_MESSAGE_PATTERN = /(error|exception|warning|panic(ked)?|fatal)(\[\w+\])?(:| at) /i;
const CODE_LINE_PATTERN =
  /^(\t| {4}|\s*(>>>|\$ |In \[|import |from \S+ import|def |class |#include))|[;{}]\s*$|^\s*[\w.]+( = |\(.*\)\s*$)/;
const VERSION_LISTING = /^\W*[\w. -]{1,30}(:|==|\s)\s*(v?\d+\.\d+\S*|None)\s*$/;

/** Removes HTML comments and URLs. The last segment of a source link or an anchor stays, since it may be a name. */
function stripCommentsAndUrls(text: string): string {
  return text
    .replace(/<!--[\s\S]*?(-->|$)/g, ' ')
    .replace(/https?:\/\/[^\s)>\]]+/g, (link) =>
      /\/blob\/|#\D/.test(link) ? link.replace(/.*[/#](?=\D\D)/, '') : ' ',
    );
}

function parseWords(line: string): QueryWord[] {
  const words: QueryWord[] = [];
  let end = 0;
  for (const { 0: text, index } of iterateWords(line)) {
    const [gap, terms] = [line.slice(end, index), getWordTerms(text)];
    end = index + text.length;
    const owner = /^(\.|::|->|#|\(\)\.)$/.test(gap) ? words.at(-1)?.text : undefined;
    const isCode = terms.length > 1 || /[.`]$/.test(gap) || /^([(`]|\.\w|::)/.test(line.slice(end, end + 2));
    words.push({ text, terms, isCode: isCode || owner !== undefined, owner, isHyphenated: gap === '-' });
  }
  return words;
}

function parseLines(title: string, body: string): QueryLine[] {
  const lines: QueryLine[] = [{ zone: 'title', words: parseWords(title) }];
  let [isFenced, isAfterFrame] = [false, false];
  for (const line of body.split('\n')) {
    if (/^\s*(```|~~~)[\w+ -]*$/.test(line)) isFenced = !isFenced;
    else if (line.trim() && !VERSION_LISTING.test(line)) {
      const head = line.slice(0, 300);
      const isFrame = STACK_FRAME_PATTERN.test(head);
      let zone: QueryZone = isFenced || CODE_LINE_PATTERN.test(head) ? 'code' : 'prose';
      if (ERROR_MESSAGE_PATTERN.test(head)) zone = 'message';
      else if (isFrame || (isAfterFrame && /^(\s|-+>)/.test(head))) zone = 'trace';
      isAfterFrame = zone === 'trace';
      lines.push({ zone, words: parseWords(line) });
    }
  }
  return lines;
}

const createTerm = (text: string, position: number, association = 0): QueryTerm => ({
  text,
  position,
  counts: { title: 0, prose: 0, code: 0, trace: 0, message: 0 },
  isCompound: false,
  isInlineCode: false,
  isJoined: true,
  salience: 0,
  association,
});

/** Returns the concatenations that start at `words[index]`, so that "query set" and `query-set` match `QuerySet`. */
function joinAdjacentWords({ zone, words }: QueryLine, index: number): string[] {
  const [word, next] = [words[index], words[index + 1]];
  if (!word || !next) return [];
  if (next.isHyphenated && !word.isHyphenated) {
    let end = index + 2;
    while (words[end]?.isHyphenated) end++;
    const parts = words.slice(index, end).map(({ text }) => text);
    return getWordTerms(parts.join('_')).slice(-1);
  }
  if (zone !== 'title' || word.isCode || next.isCode) return [];
  const joined = getWordTerms(`${word.text}_${next.text}`);
  return joined.some(isQueryStopWord) ? [] : joined.slice(-1);
}

function collectTerms(lines: readonly QueryLine[], keepStopWords: boolean): QueryTerm[] {
  const terms = new Map<string, QueryTerm>();
  let position = 0;
  for (const line of lines) {
    const { zone, words } = line;
    const recordTerm = (text: string, isCompound: boolean) => {
      const term = terms.getOrInsertComputed(text, () => createTerm(text, position));
      term.isCompound ||= isCompound;
      term.counts[zone]++;
      return term;
    };
    words.forEach((word, wordIndex) => {
      word.terms.forEach((text, partIndex) => {
        const isName = word.isCode && word.terms.length === 1;
        const isNoise = /^(\d{1,2}|\w)$/.test(text)
          ? !(isName && /^[A-Z]$/.test(word.text) && zone !== 'code')
          : isQueryStopWord(text) && !isName;
        if (isNoise && !keepStopWords) return;
        const term = recordTerm(text, partIndex > 0 && partIndex === word.terms.length - 1);
        term.isJoined = false;
        term.isInlineCode ||= word.isCode && (zone === 'title' || zone === 'prose');
      });
      for (const text of joinAdjacentWords(line, wordIndex)) recordTerm(text, true);
      position++;
    });
  }
  const isCodeOnly = ({ counts }: QueryTerm) => Number(counts.title + counts.prose + counts.message === 0);
  return [...terms.values()].sort((a, b) => isCodeOnly(a) - isCodeOnly(b)).slice(0, MAX_TERMS);
}

/** Returns the features from which `predictSalience` scores `term`, in a query with `termCount` terms. */
export function describeTermContext(term: QueryTerm, termCount: number): Record<string, number> {
  const { title, prose, code, trace, message } = term.counts;
  return {
    intercept: 1,
    isInTitle: Math.min(title, 1),
    logProseCount: Math.log1p(prose),
    logCodeCount: Math.log1p(code),
    logTraceCount: Math.log1p(trace),
    logMessageCount: Math.log1p(message),
    logTotalCount: Math.log(title + prose + code + trace + message),
    zoneCount: [title, prose, code, trace, message].filter(Boolean).length,
    positionDecay: Math.exp(-term.position / 50),
    logPosition: Math.log1p(term.position) / 5,
    isCompound: Number(term.isCompound),
    isInlineCode: Number(term.isInlineCode),
    isJoined: Number(term.isJoined),
    hasDigit: Number(/\d/.test(term.text)),
    logTermCount: Math.log(termCount) / 5,
  };
}

/** Returns the code terms that are most strongly associated with the title, other than `terms` themselves. */
function findAssociatedTerms(terms: readonly QueryTerm[]): QueryTerm[] {
  const weights = new Map<string, number>();
  for (const { text } of terms.filter(({ counts }) => counts.title > 0))
    for (const [associated, weight] of listAssociatedTerms(text))
      weights.set(associated, (weights.get(associated) ?? 0) + weight);
  for (const { text } of terms) weights.delete(text);
  return [...weights]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_ASSOCIATED_TERMS)
    .map(([text, weight]) => createTerm(text, Infinity, weight));
}

export function parseSearchQuery(intent: string): SearchQuery {
  // A long report has the description at its start and the error at its end, so the middle is dropped.
  const isLong = intent.length > HEAD_CHARS + TAIL_CHARS;
  const truncated = isLong ? `${intent.slice(0, HEAD_CHARS)}\n${intent.slice(-TAIL_CHARS)}` : intent;
  const text = truncated.replace(/\r\n?/g, '\n').trim();
  const cleanedText = stripCommentsAndUrls(text).trim() || text;
  const firstLine = cleanedText.split('\n', 1)[0] ?? '';
  const title =
    firstLine.length <= MAX_TITLE_CHARS
      ? firstLine
      : (/^.{20,240}?[.?!。]\s|^.{240}/.exec(firstLine)?.[0] ?? firstLine);
  const lines = parseLines(title, cleanedText.slice(title.length));
  const discriminativeTerms = collectTerms(lines, false);
  const wordCount = lines.reduce((sum, line) => sum + line.words.length, 0);
  const brevity = Math.min(1, Math.max(0, (LONG_QUERY_WORDS - wordCount) / (LONG_QUERY_WORDS - SHORT_QUERY_WORDS)));
  const terms = discriminativeTerms.length > 0 ? discriminativeTerms : collectTerms(lines, true);
  for (const term of terms) term.salience = predictSalience(term.text, describeTermContext(term, terms.length));
  return { text, title, lines, terms: [...terms, ...findAssociatedTerms(terms)], brevity };
}

const saturateCount = (count: number) => (count * 3) / (count + 2);

/** The query term weighting functions. Each produces the BM25 feature of the same name. */
export const TERM_WEIGHTINGS = {
  text: ({ counts }: QueryTerm) =>
    saturateCount(counts.title * 2 + counts.prose + counts.message + (counts.code + counts.trace) / 2),
  title: ({ counts }: QueryTerm) => Math.min(counts.title, 1),
  prose: ({ counts }: QueryTerm) => saturateCount(counts.title + counts.prose),
  code: ({ counts }: QueryTerm) => saturateCount(counts.code),
  positionDecay: ({ position }: QueryTerm) => Math.exp(-position / 50),
  compounds: ({ counts, isCompound }: QueryTerm) =>
    isCompound ? saturateCount(counts.title * 2 + counts.prose + counts.message + counts.code / 2) : 0,
  salience: ({ salience }: QueryTerm) => salience,
  association: ({ association }: QueryTerm) => association,
};
