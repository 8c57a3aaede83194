// Recognizes questions about code by their wording. The patterns are English, and each must match a whole clause.

export type QuestionKind =
  | 'definition'
  | 'callers'
  | 'callees'
  | 'tests'
  | 'uses'
  | 'overview'
  | 'path'
  | 'implementations'
  | 'impact'
  | 'history'
  | 'diff'
  | 'branchDiff'
  | 'recentDiff'
  | 'commitDiff';

export interface QuestionMatch {
  readonly kind: QuestionKind;
  /** The symbols, paths or revisions that it names, in the order of the pattern. */
  readonly names: readonly string[];
}

const SYMBOL_KIND =
  '(?:function|method|(?:abstract |base )?class|type|interface|trait|protocol|struct|enum|constant|variable|field|symbol|file|module|package|directory|folder)';

/** The placeholders of `QUESTION_PATTERNS`. `NAME` captures one word, and `FIRST` the word that is reported first. */
const PLACEHOLDERS: Readonly<Record<string, string>> = {
  NAME: `(?:the |an? )?(?:${SYMBOL_KIND} )?[\`'"]?([^\\s\`'"(),]+)(?:\\(\\))?[\`'"]?(?:'s)?(?: ${SYMBOL_KIND})?`,
  FIRST: `(?:the )?(?:${SYMBOL_KIND} )?[\`'"]?(?<first>[^\\s\`'"(),]+)(?:\\(\\))?[\`'"]?(?: ${SYMBOL_KIND})?`,
  WHO: '(?:who|what|(?:which|what|how many)(?: [\\w/]+){1,3})',
  THE: '(?:(?:what|which|where|who) (?:is|are) )?(?:all (?:of )?|every |any )?(?:the |an? )?',
  PROJECT:
    '(?:this|the|our|my) (?:whole )?(?:repo(?:sitory)?|project|code ?base|code|library|app(?:lication)?|service|package|crate)',
  MODIFY: '(?:chang|modify|edit|remov|delet|renam|refactor|touch|updat|rewrit|drop|mov)(?:e|es|ed|ing|ping)?',
  CHANGES:
    '(?:my|the|our|these|this) (?:(?:current|local|uncommitted|pending|staged|unstaged) )?(?:changes?|diff|edits|working (?:tree|copy|directory))',
  CHANGED:
    "(?:what|(?:which|what) \\w+)(?: has| have|'s| was| were| are| did| have i| did i| did we| have we)?(?: been)? (?:changed?|modified|touched|different|new)",
  DESCRIBE:
    "(?:(?:summari[sz]e|explain|describe|review|what(?:'s| is| are)(?: in)?|(?:an? |the )?(?:summary|overview|impact) of) )",
  PART: '(?:the (?:signature|return type|type|behaviou?r|parameters|arguments|default|value|implementation) of )?',
};

/** Regular expression sources. A clause is tried against them in order, until one names something that exists. */
const QUESTION_PATTERNS: readonly (readonly [QuestionKind, ...string[]])[] = [
  [
    'overview',
    "what(?: is|'s| does) (?:PROJECT|this)(?: about| for| do| all about)?|what PROJECT (?:is|does|is about|is for)|what am i looking at|what(?: is|'s) in PROJECT",
    '(?:(?:what is )?(?:an? |the )?(?:(?:high[- ]level|quick|brief|short|project|repo|codebase|overall|general) )*)(?:overview|tour|architecture|structure|layout|purpose)(?: of (?:PROJECT|NAME))?',
    '(?:explain|describe|summari[sz]e|about|a summary of|walk me through|help me understand) (?:PROJECT|the (?:overall )?(?:architecture|structure|layout)(?: of PROJECT)?)',
    'how (?:is|are) (?:PROJECT|it|things) (?:organi[sz]ed|structured|laid out|built|tested)|how does PROJECT work',
    'how (?:do|can|should|would) (?:i|we|you) (?:build|test|run|compile|set up|get started with)(?:,? (?:and )?(?:build|test|run))*(?: PROJECT| this| it| (?:the )?(?:unit )?(?:tests|test suite))?(?: locally)?|how to (?:build|test|run)(?: and \\w+)?(?: PROJECT| this| (?:the )?tests)?',
    'THE(?:main |major |key )?(?:entry ?points?|components|modules|parts|packages)(?: of PROJECT)?|where (?:do|should) i start(?: reading)?',
    "what(?: is|'s) in NAME|how is NAME (?:organi[sz]ed|structured)",
  ],
  [
    'diff',
    'CHANGED(?: so far| locally| in CHANGES)?|DESCRIBE?CHANGES|(?:git )?diff|what (?:do|does|could|might) CHANGES (?:affect|break|touch|do)',
    "(?:are|is) CHANGES (?:tested|covered(?: by (?:a )?tests?)?)|(?:which|what)(?: \\w+)? (?:of|in) CHANGES (?:is|are|has|have|lack|isn't|aren't)[\\w ]* (?:untested|tested|covered|tests?)",
    '(?:which|what) tests (?:(?:should|do|must) (?:i|we) (?:need to )?run|cover|are affected by)(?: for)? CHANGES|(?:which|what) tests (?:should|do) (?:i|we) (?:need to )?run',
    '(?:CHANGED|DESCRIBE?(?:the )?(?:changes|diff)) (?:since|compared (?:to|with)|against|vs\\.?|relative to) NAME',
    '(?:CHANGED|DESCRIBE?(?:the )?(?:changes|diff|differences?)) (?:between|from) NAME (?:and|to) NAME',
    '(?:CHANGED in|(?:git )?diff(?: of)?) (\\S+\\.\\.\\S*)',
  ],
  [
    'branchDiff',
    '(?:CHANGED (?:on|in) |DESCRIBE(?:the changes (?:on|in) )?)(?:this|my|the current) branch|what does (?:this|my) branch (?:change|do)',
  ],
  [
    'recentDiff',
    '(?:CHANGED in |DESCRIBE)the (?:last|latest|previous) (?:(\\d+) )?commits?|what did the (?:last|latest) commit (?:change|do)',
  ],
  [
    'commitDiff',
    '(?:CHANGED in |DESCRIBE)(?:commit )?([\\da-f]{7,40})|what did (?:commit )?([\\da-f]{7,40}) (?:change|do)',
  ],
  [
    'path',
    'how (?:does|do|can|would) (?:a call to )?NAME (?:eventually |ultimately )?(?:reach|call|invoke|trigger|get to|lead to|end up (?:calling|in|at)|flow (?:in)?to|connect to) NAME',
    '(?:THE|trace (?:the )?)(?:(?:call|code|execution|control) )?(?:path|chain|stack|flow|route|calls|graph)s? (?:that leads? )?(?:from|between) NAME (?:down to|to|and) NAME',
    '(?:trace|how (?:do (?:i|we|you)|does (?:\\w+ )?\\w+) (?:get|go|flow)|what calls lead)(?: from)? NAME to NAME',
    '(?:does|can) NAME (?:ever |eventually |indirectly )?(?:call|reach|invoke) NAME',
    '(?:how )?(?:is|does) NAME (?:get )?(?:reached|reachable|called|invoked) (?:from|by) FIRST',
  ],
  [
    'implementations',
    'WHO (?:implements?|extends?|subclass(?:es)?|overrides?|satisf(?:y|ies)|(?:inherits?|derives?) from|conforms? to) NAME',
    'THE(?:concrete |known )?(?:implementations?|implement[eo]rs|impls|subclass(?:es)?|subtypes|overrides) (?:of|for) NAME(?: are there| exist)?',
    '(?:which|what|how many) (?:implementations|subclasses) (?:of NAME (?:are there|exist)|does NAME have)',
    'THE(?:types|classes|structs|everything) (?:that |which )?(?:implement|extend|satisfy|inherit from|implementing|extending|implements) NAME',
    'THE(?:NAME) (?:implementations|subclasses)|where is NAME (?:implemented|overridden|subclassed)',
  ],
  [
    'impact',
    '(?:what|who|(?:which|what) \\w+)(?: else)?(?: would| will| could| might| is| are| gets?)?(?: be)? (?:breaks?|affected|impacted|happens?|fails?|needs? (?:to change|updating))(?: if| when| by)(?: i| we| you)? MODIFY PARTNAME(?: .*)?',
    'what (?:would|will|does|could) (?:MODIFY|a change (?:to|in)) PARTNAME (?:break|affect|reach|impact)',
    'if (?:i|we) MODIFY PARTNAME(?: [^,]*)?,? (?:what|who|which) .*',
    "(?:what(?: is|'s| would be) )?(?:the )?(?:impact|blast radius|effects?|consequences)(?: analysis)? (?:of|for) (?:MODIFY |a change to )?PARTNAME",
    '(?:is it safe to|can (?:i|we)(?: safely)?) MODIFY PARTNAME(?: safely)?|WHO (?:depends?|rel(?:y|ies)) on NAME|is NAME (?:still used|used anywhere|unused|dead code|safe to MODIFY)',
    '(?:which|what) tests (?:should|do|must) (?:i|we) (?:need to )?run (?:for|(?:if|when|after) (?:i |we )?MODIFY) NAME',
  ],
  [
    'history',
    "(?:what(?: is|'s) )?(?:the )?(?:git |commit |change )?(?:history|log|blame) (?:of|for|behind|on) NAME|(?:git )?blame NAME",
    '(?:why|when) (?:was|were|did (?:we|they|someone) \\w+) NAME(?: last| first)?(?: added| changed| introduced| written| modified| created| renamed| rewritten)?(?: (?:this|that) way| like (?:this|that))?',
    'who(?: last)? (?:wrote|added|changed|introduced|modified|touched|created) NAME(?: last)?',
    '(?:which|what) commits?(?: last)? (?:touched|changed|introduced|added|modified|explains?) NAME',
    'how (?:has|did) NAME (?:changed?|evolved?)(?: over time| recently)?|when did NAME(?: last)? change|why does NAME exist|why is NAME (?:written )?(?:like this|this way|the way it is)',
    '(?:CHANGED|THE(?:recent|latest) (?:changes|commits))(?: recently)? (?:in|to) NAME(?: recently)?',
  ],
  [
    'callers',
    'WHO (?:calls?|invokes?) NAME|THE(?:callers? of|calls to|call sites (?:of|for)) NAME|where (?:is|does) NAME (?:get )?(?:called|invoked)(?: from)?|where do (?:we|i) call NAME',
  ],
  ['callees', 'WHO does NAME call|THEcallees of NAME'],
  [
    'tests',
    '(?:what|which) tests (?:cover |test |exercise |call )?NAME|where is NAME tested|THEtests (?:for|of) NAME|is NAME tested|are there (?:any )?tests for NAME',
  ],
  [
    'uses',
    'WHO (?:uses?|imports?) NAME|where (?:is NAME (?:used|referenced)|do we use NAME)|THE(?:usages of|uses of|references to) NAME',
  ],
  [
    'definition',
    "where(?: is| are|'s) NAME(?: defined| declared| implemented| located)?|THEdefinition of NAME|(?:which|what) file (?:defines|declares) NAME",
  ],
];

const PLACEHOLDER = new RegExp(
  Object.keys(PLACEHOLDERS)
    .sort((a, b) => b.length - a.length)
    .join('|'),
  'g',
);
const expandPlaceholders = (source: string): string =>
  source.replace(PLACEHOLDER, (name) => `(?:${expandPlaceholders(PLACEHOLDERS[name] ?? '')})`);

let compiledPatterns: (readonly [QuestionKind, RegExp])[] | undefined;

// Compiling the patterns takes longer than a search, so a clause must first have a word that one of them needs.
const PATTERN_OPENING =
  /^(who|what|which|where|when|why|how|is|are|does|can|if|explain|describe|summari[sz]e|about|walk|help|review|trace|git)\b/i;
const PATTERN_SUBJECT =
  /\b(overview|tour|architecture|structure|layout|purpose|summary|entry ?points?|components|modules|parts|packages|diff(erences?)?|changes?|edits|working|branch|commits?|[\da-f]{7,40}|(path|chain|stack|flow|route|calls|graph)s? (that|from|between)|impl\w*|subclass\w*|subtypes|overrides|extend\w*|inherit|satisfy|impact|blast|effects?|consequences|history|log|blame|callers?|callees|calls to|call sites|tests (for|of)|usages|uses of|references|definition)\b/i;

const POLITE_OPENING =
  /^((hi|hey|ok(ay)?|so|and|also|now|please|quick question|question)[,:]? |(can|could|would) you |i('d| would)? (want|need|like) to (know|see|understand) |(do you know|tell me|show( me)?|give me|list|find|get|explain(?= (how|what|why|who|where|when|which)\b)) )+/i;
const SCOPE_ENDING =
  /(,? (in|across|throughout) (this|the|our) (repo(sitory)?|project|package|library|code ?base|code)| here|,? please| for me| to me| exactly|, (with|along with|including) [^,]*)+$/i;

/** Returns each reading of `clause`, most specific first. */
export function matchQuestion(clause: string): QuestionMatch[] {
  const text = clause
    .replace(/[\s?？.!]+$/, '')
    .replace(POLITE_OPENING, '')
    .replaceAll('’', "'")
    .replace(
      /\blines? (\d+)(?:(?:-| to )(\d+))? (?:of|in) (\S+)/i,
      (_, first, last, path) => `${path}:${first}-${last ?? first}`,
    );
  // A single word such as `layout` or `diff` is a search term.
  if (!/\s|^overview$/i.test(text)) return [];
  if (!PATTERN_OPENING.test(text) && !PATTERN_SUBJECT.test(text)) return [];
  compiledPatterns ??= QUESTION_PATTERNS.flatMap(([kind, ...sources]) =>
    sources.map((source) => [kind, new RegExp(`^(?:${expandPlaceholders(source)})$`, 'i')] as const),
  );
  const variants = [...new Set([text, text.replace(SCOPE_ENDING, '')])];
  return compiledPatterns.flatMap(([kind, pattern]) => {
    const match = variants.map((variant) => variant.match(pattern)).findLast(Boolean);
    const names = match?.slice(1).filter(Boolean) ?? [];
    return match ? [{ kind, names: match.groups?.first ? names.toReversed() : names }] : [];
  });
}

const MAX_QUESTION_LENGTH = 700;
const MAX_QUESTION_LINES = 6;
const CLAUSE_SEPARATOR = /(?<=[.?？!])\s+|\n+|[,;]? and (?=(?:who|what|which|where|when|why|how)\b)/i;

/** A text that states more words than this before it asks anything is a report. */
const MAX_PREAMBLE_WORDS = 25;

/** Splits a short text into sentences, and those at "and" before a question word. A report or code yields none. */
export function splitClauses(text: string): string[] {
  const isShort = text.length <= MAX_QUESTION_LENGTH && text.split('\n').length <= MAX_QUESTION_LINES;
  const clauses = isShort && !text.includes('```') ? text.trim().split(CLAUSE_SEPARATOR) : [];
  const preamble = clauses.slice(0, Math.max(0, clauses.findIndex(isQuestionClause)));
  return preamble.join(' ').split(' ').length > MAX_PREAMBLE_WORDS ? [] : clauses;
}

/** Wording that reports a defect or requests a change, unlike "error" or "failure", which can name a feature. */
const DEFECT_WORDING =
  /\b(bugs?|broken|breaks?|crash(es|ing)|wrong(ly)?|incorrect(ly)?|should(n't)?|regression|to (fix|change|edit|add))\b/i;
const FAILURE_REPORT =
  /^why\b.*(n't\b|\b(not|never|fail\w*|crash|hang|throw|panic|leak|slow|lose|ignored?|twice)\b)|\b(no longer|any ?more|instead of|is failing|(doesn't|does not|isn't|not) work(ing)?|i('m)? (still )?(get|got|getting|see|expected))\b/i;
const CHANGE_REQUEST =
  /(^|\b(then|and|please|let's) )(add|fix|implement|change|make|rename|remove|refactor|update|write|create|delete|replace|move|migrate|convert|support)\b(?! (no|nothing)\b)|^how (do|can|would|could) (i|we) (?!(get|go) from )|^how to |\b(i|we) (want|need|'d like) (?!to (know|see|understand))/i;
const QUESTION_OPENING =
  /^((in|at|from|for|under|by|on) )?(how|what|why|when|where|which|who)\b|^(explain|describe|trace|walk (me )?through|take me through|help me understand)\b/i;

const stripPoliteOpening = (clause: string) => clause.replace(POLITE_OPENING, '');

/** Returns whether `clause` reports a defect or requests a change, so that its author needs code to edit. */
export const isTaskClause = (clause: string) =>
  [DEFECT_WORDING, FAILURE_REPORT, CHANGE_REQUEST].some((pattern) => pattern.test(stripPoliteOpening(clause)));

/** Returns whether `clause` asks something. "When the cache is full, …" states a condition. */
export function isQuestionClause(clause: string): boolean {
  const text = stripPoliteOpening(clause);
  const isCondition = /^when (?!(is|are|does|do|was|were|did|will|would|can)\b)/i.test(text);
  return /[?？]$/.test(text) || (QUESTION_OPENING.test(text) && !isCondition);
}

const MAX_LOCATION_QUESTION_WORDS = 16;
/** A second sentence or clause. */
const CLAUSE_BOUNDARY = /[.?!,;:] \S|\s[-–—]+\s|\b(because|but|since|although|so that|instead of)\b|\n/i;

/**
 * Returns whether `intent` asks only for locations, such as "Where are cookies signed?". A report that starts with such
 * a question needs code.
 */
export function isLocationQuestion(intent: string): boolean {
  return (
    intent.length <= MAX_QUESTION_LENGTH &&
    /^(where('s| is| are| does| do)\b|(in )?(which|what) (file|module|function|class|method)s?\b)/i.test(intent) &&
    intent.split(/\s+/).length <= MAX_LOCATION_QUESTION_WORDS &&
    !CLAUSE_BOUNDARY.test(intent) &&
    !DEFECT_WORDING.test(intent)
  );
}

/** Returns whether `intent` is a question, which does not replace the active task. A report of a defect is not one. */
export function isQuestion(intent: string): boolean {
  const clauses = splitClauses(intent);
  const otherClauses = clauses.filter((clause) => matchQuestion(clause).length === 0);
  return !otherClauses.some(isTaskClause) && (otherClauses.length < clauses.length || clauses.some(isQuestionClause));
}
