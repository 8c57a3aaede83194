// Recognizes the lasting statements of a short prompt that have no explicit marker such as "from now on": a fact about
// the user or the project, a convention, a complaint about a habit, and a directive about a class of things.
// A statement lasts if it is in the simple present and generic, and not if it reports an event or points at something.
// Patterns match the result of `normalizeSpelling`, unless they have capitals.
import { normalizeSpelling } from './chat-spelling.ts';
import { EVALUATION, isOneOffRequest, isQuestionSentence, startsWithVerb, stripOpening } from './grammar.ts';
import {
  ARTIFACTS,
  CONVENTION_VERBS,
  MANNERS,
  PERSONAL_ATTRIBUTES,
  PLATFORMS,
  ROLES,
  STYLE_TOPICS,
  TOOL_NAMES,
  TRAITS,
} from './informal-vocabulary.ts';

interface Statement {
  /** The user's own spelling. */
  readonly sentence: string;
  /** Normalized, and without the remarks around it. */
  readonly body: string;
  /** The clauses of `body`, without `PROJECT_SCOPE`. There is at least one. */
  readonly clauses: readonly [string, ...string[]];
  readonly isAside: boolean;
  readonly isCorrection: boolean;
  readonly isRepetition: boolean;
  readonly hasProjectScope: boolean;
}

interface StatementContext {
  /** True if the prompt is only a remark. In any other, an unmarked prohibition is a constraint of its task. */
  readonly isRemark: boolean;
  /** True if another sentence asks for one piece of work, to which a directive about manner or style then applies. */
  readonly hasTask: boolean;
}

// Remarks around a statement.
/** Offers a statement as background. */
const ASIDE =
  /^(?:btw|fyi|by the way|heads up|just so you know|for (?:the record|context)|(?:keep|bear) in mind|(?:a )?reminder|(?:remember|don't forget)(?! to| the\b| when))\b[,:]?(?: that)? |,? (?:btw|fyi|by the way)\b/;
const CORRECTION =
  /^(?:yeah )?(?:no|nope|nah|wrong|correction|that's not (?:how we do it|right))[,.:!—]* (?!more|need)/;
const REPETITION =
  /^(?:(?:as |like )?i(?:'ve)? (?:already )?(?:said|mentioned|told you)(?: before| earlier| twice| already)*|how many times(?=,)|for the last time)[,:]?(?: that)? /;

// Evidence that a statement lasts.
/** Declares the rest of the sentence to be lasting. */
const DECLARATION =
  /^(?:(?:note|one thing|something|tip|lesson) (?:for|to remember for) (?:later|the future|next time)|rule of thumb|as a (?:general )?rule|general rule|(?:the |our )?(?:policy|convention|rule)(?: here)? is|didn't i (?:tell|ask) you|how many times (?:do|have|must) i|(?:make|get into) (?:a|the) habit)\b|, (?:keep (?:that|this) in mind|remember (?:that|this)|always|do (?:it|that) every time)$/;
/** A request to record something in an agent's instruction file, together with its content. */
const INSTRUCTION_FILE_NOTE =
  /\b(?:add|put|remember|note|save|update)\b.*\b(?:agents|claude|gemini)[. ]md(?::| -| that| about) (?:\S+ ){3}|(?:\S+ ){4}\(?remember (?:this|that) in (?:agents|claude|gemini)[. ]md/;
const HABIT_COMPLAINT =
  /^(?:why (?:do )?)?you (?:keep (?!timing|crashing|failing|getting|stopping|hanging)\w+ing|always (?:forget|add|use))\b/;
const PROJECT_SCOPE =
  /\b(?:(?:in|^for|^on|across) (?:this|our) (?:whole |entire )?(?:repo|repository|project|codebase|package|system|team|company|house|org)(?=,|$| we | is | \w+s )|this (?:whole|entire) (?:repo|project|codebase) is|around here)\b/;
/** Extends a directive to all later work. */
const GENERAL_SCOPE =
  /, in general$|^(?:be|keep|use) .* in general$|^in general,? (?:i |don't|use|avoid|prefer|keep)|^(?:use|avoid|prefer) .* (?:everywhere|(?:where|when)(?:ever)? (?:possible|you can))$|^only use \S+ for |^(?:reply|answer|respond) in \w+$|\bin any (?:\w+ )?(?:file|commit|message|doc)|\bfor anything\b|, ever$|\bno exceptions\b|\b(?:any|every)thing you (?:write|do|make|send)\b|\b(?:each|every|in your) (?:repl|answer|response|message)|\bunless (?:asked|told|i (?:\w+ly )?(?:ask|say|tell))|\bwithout (?:telling|asking) me\b|^only ever |^never(?:, ever,| assume)|^(?:don't|only) (?:commit|push|merge|deploy)\b.* (?:(?:until|before|when|if|after) i (?:tell|say|ask|approve)|(?:main|master) directly)|^don't (?:run|do) .* yourself\b|\bdon't \w+ (?:\w+ )?(?:by hand|manually)|^you (?:need|have) to .* before \w+ing anything\b|^(?:talk|speak) to me in |^explain \w+ like i'm /;
/** A condition that recurs. */
const TRIGGER =
  /^(?:(?:whenever|any ?time|every ?time|each time) you |(?:after|before|on|with) (?:every|each|any) \w+|(?:when|before) (?:(?:commit|push|merg|review|deploy)t?ing\b(?! (?:the|this|that|it|an?)\b)|(?:writ|add|creat|nam|edit)ing (?=(?:new )?(?:tests|code|docs|commit|function|comment|migration|script)))|for (?:\w+ )?(?:scripts|tests|commits|docs|dates|styles|styling)(?=,? use )|(?:when|whenever|if) i say |by default,? (?=use )|(?:if|when) (?:you're (?:ever )?(?:unsure|not sure)|in doubt))/;
/** A terse rule about something without an article. */
const MAXIM =
  /^(?:avoid (?!\w+ing\b)\w+ \w+$|(?:\S+ ){1,2}only, no \w|use .* (?:whenever|wherever) |\S+ \w+s (?:are|is) (?:a no-go|not allowed|not permitted)|(?:\S+ ){1,2}(?:in|are) (?:upper|lower|title|snake|camel|kebab|pascal)[ _-]?case$|(?:\S+ ){2,3}never \w+$)/;
const MAX_MAXIM_LENGTH = 80;
const MAX_LASTING_REMARK_LENGTH = 200;
const CONTRAST = /, (?:not|never) \S| instead of | rather than /;

// Evidence that it does not.
/** A reference to something that only the chat identifies. */
const DEICTIC = /\b(?:it|its|this|that|these|those|them|there|above|below|other|same|one|ones|both)\b/;
const DETERMINER =
  /\b(?:the|this|that|these|those|it|some|both|other|existing|an?|my|anything|and|if|which|what|with)\b/;
/** The report of an event, of work in progress or of a fault. */
const EPISODE =
  /\b(?:just|still|already|again|currently|recently|was|were|did|didn't|had|got|been|will|would|seems?|looks?|says?|said|sent|shows?|fail\w*|broke\w*|crash\w*|bug|error|wrong|missing|empty|down|done|ready|stuck|merged|page|button|line|meant?)\b|(?:\b(?:is|are|keep)|'m|'re)(?: not| now)? (?!using)\w+ing\b/;

// Forms.
const CLAUSE_BOUNDARY = /,? (?:so(?! \w+$)|but|because) |[,;:] | [-—] /;
const PROHIBITION =
  /^(?:don't|stop|quit|no more|you (?:shouldn't|mustn't)(?: be)?|you're not (?:allowed|supposed) to|i (?:don't|never) want (?:you to|to see)|i don't(?= like \w+ \w+s$)) (?!worry|know|think|see|understand|have|need|want|get|forget|care|mind|bother)(\S.*)/;
/** The action of a prohibition that limits one task: "change any code", "list PRs in the doc", "commit a.ts". */
const TASK_CONSTRAINT =
  /^\S+ (?:or \S+ )?(?:any )?(?:code(?: changes| or .*)?|files|tests|errors)$|^\S+ any new | (?:till|until) |s (?:in|on|to|from) (?:this |the (?!docs|code|commit|readme))| \S+\.[a-z]{1,4}\b/;
const FIRST_PERSON_FACT =
  /^i(?:'m (?:based in|from|new to|\d\d (?:years|and))| live (?:in|with|near)| work (?:at|for|as|remotely|nights|part|from)| get (?:migraines|headaches|seasick|carsick)| like (?:seeing|getting|having|to see|to review)| (?:only |don't |can't )?(?:speak|eat|drink|drive)| don't do (?!that|it|any)\w+$| have (?:\w+ )?(?:kids|children|son|daughter|dog|cat)| (?:like|want|prefer) my \w+s| (?:usually|normally|generally|typically) (?!see|get)\w+)\b/;
const RESIDENCE =
  /\b[Ii](?:(?:['’]ve| have)? (?:just )?(?:moved|relocated) to|['’]m in) [A-Z][a-z]+(?:$|[.,]| in | last )/;
const OWNERSHIP =
  /^(?:[Ii]t['’]s )?(?!(?:Your|The|Th[ia][st]|It|Which|Code|All) )(?:[A-Z][a-z]+ ){1,2}(?:who )?(?:now )?(?:owns|leads|maintains|manages|approves|reviews|handles|does(?= the \w+ now)|is (?:now )?(?:in charge of|responsible for)) | (?:belongs to|is owned by) [A-Z][a-z]+\b(?! [a-z]+s\b)/;
const ROLE_HOLDER =
  / is (?:now )?(?:the|our|my) (?:new )?(?:\w+ )?(?:lead|owner|manager|maintainer|designer|pm|cto|boss)\b/;
const TEAM_FACT =
  /^we(?:(?:'ve)? (?:(?:decided|agreed) (?:on|to (?:use|go with|stick))|(?:moved|switched|migrated) (?:from|off|to) (?!the|an? ))|'re (?:an? (?:\S+ ){0,2}(?:\w+[- ](?:person|man)|remote|small|distributed) (?:team|company)|an? \S+ shop|on (?!the|an? )\S+ v?\d)|(?: aren't|'re not) allowed | can't use (?!the|it|th)\S+ \w+s$)| is the (?:minimum|oldest|only \w+) we /;
const TEAM_HABIT =
  /^(?:we (?:always|never) (?!\w+ed\b|see|saw|get|have|want|need|made|ran|built|wrote|knew|dealt|found|did|had|got)|(?:this|our) (?:repo|project|codebase|team) (?:doesn't|never) (?:use|allow|support) |nobody here uses |we \w+(?<!ed) everything (?:in|through|with|via) |we(?:'ve)? dropped (?:\S+ ){0,3}support\b)/;
const NORM =
  /^(?:i(?:'d like| want) )?((?:[\w-]+ ){1,3}?)(should(?:n't)?|must(?:n't)?|ha(?:ve|s) to|to (?:be|have|use)|needs?|(?:always )?go(?:es)? (?:in|into|at|to|under|through|next)|lives? (?:in|under|next)|belongs? (?:in|under)|(?:start|end) with|(?:is|are) (?:always|never)) (?!have been|be able|show|load|appear|display|pass)/;
const STATIVE_VERB =
  / (?:lives?|go(?:es)?|runs?|uses?|starts?|ends?|belongs?|means?|stands for|ha(?:s|ve) to (?:support|stay|keep)) /;
/** A copula whose complement is a location, a time or a name, and not a quality. */
const VALUE_COPULA =
  / (?:is|are) (?:now |mostly |always )?(?:(?:in|on|at|called|spelled|\S*\d|\w+ed by)\b|#|\w+ on \w+days|\w+[^su]s\W*$)| (?:is|are) (?:now )?[A-Z]/;

const splitWords = (text: string): string[] => text.replace(/'s\b/g, '').match(/[\w'-]+/g) ?? [];
const hasWordIn = (words: readonly string[], vocabulary: ReadonlySet<string>) =>
  words.some((word) => vocabulary.has(word));

function parseStatement(sentence: string): Statement {
  const text = normalizeSpelling(sentence).replace(/^(?:(?:oh|ok|hey|and|also)[, ]+)+/, '');
  const correctedText = text.replace(CORRECTION, '');
  const body = stripOpening(correctedText.replace(REPETITION, '').replace(ASIDE, ''))
    .replace(/^(?:can|could|would) you (?:please )?(.*?)\??$/, '$1')
    .replace(/,? please(?=,|$)/, '');
  const [mainClause = '', ...otherClauses] = body
    .replace(PROJECT_SCOPE, '')
    .split(CLAUSE_BOUNDARY)
    .flatMap((clause) => stripOpening(clause.trim()) || []);
  return {
    sentence,
    body,
    clauses: [mainClause, ...otherClauses],
    isAside: ASIDE.test(correctedText),
    isCorrection: correctedText !== text || /^actually\b/i.test(sentence),
    isRepetition: REPETITION.test(correctedText),
    hasProjectScope: PROJECT_SCOPE.test(body),
  };
}

function isPersonalFact(clause: string): boolean {
  const words = splitWords(clause);
  if (words[0] === 'my') {
    const verbIndex = words.findIndex((word) => /^(?:is|are|has|lives|works)$/.test(word));
    return verbIndex > 0 && verbIndex < 5 && hasWordIn(words.slice(0, verbIndex), PERSONAL_ATTRIBUTES);
  }
  if (!/^i\b/.test(clause)) return false;
  if (/^i(?:'m| have) /.test(clause) && hasWordIn(words.slice(1, 5), TRAITS)) return true;
  if (/^i'm (?:not an?|an?|the) (?!bit|little)/.test(clause)) return hasWordIn(words.slice(2, 6), ROLES);
  if (/^i(?:'m (?:on|using)| (?:work|develop) on) /.test(clause)) return hasWordIn(words.slice(2, 5), PLATFORMS);
  return FIRST_PERSON_FACT.test(clause);
}

export const isPersonalStatement = (sentence: string) => isPersonalFact(parseStatement(sentence).clauses[0]);

function isTeamPractice(clause: string): boolean {
  if (!/\b(?:we|use|uses|allow|support)\b/.test(clause)) return false;
  if (TEAM_HABIT.test(clause)) return !DEICTIC.test(clause.replace(/^this /, ''));
  const [, negation, verb = '', complement = ''] =
    clause.match(/^we (?:(don't|no longer) |(?:can )?only |all |usually |tend to )?(\w+)(.*)/) ?? [];
  const isGeneric = !DEICTIC.test(complement) && !/^ (?:the|an?) /.test(complement);
  return TEAM_FACT.test(clause) || (isGeneric && (CONVENTION_VERBS.has(verb) || (verb === 'do' && Boolean(negation))));
}

/** Returns whether `clause` says how a whole class of things is or must be, as "tests live in spec/" does. */
function isGenericNorm(clause: string): boolean {
  const [, subject = '', verb = ''] = clause.match(NORM) ?? [];
  if (!subject || DETERMINER.test(subject)) return false;
  const noun = splitWords(subject).at(-1) ?? '';
  if (/^(?:every|all|any) /.test(subject)) return ARTIFACTS.has(noun) || ARTIFACTS.has(`${noun}s`);
  if (/^(?:always go|go|live|belong) /.test(verb) && noun.endsWith('s')) return !noun.startsWith('let');
  const isAmbiguous = subject === 'files ' || (verb.startsWith('need') && !/ need an? /.test(clause));
  return ARTIFACTS.has(noun) && !isAmbiguous;
}

function isGenericProhibition(clause: string): boolean {
  const action = clause.match(PROHIBITION)?.[1];
  if (action === undefined) return false;
  const words = splitWords(action);
  if (hasWordIn(words.slice(0, 4), MANNERS)) return true;
  if (/^(?:stop|quit) (?!\w+ing\b)/.test(clause)) return false;
  if (/^you're not/.test(clause) || (/^us(?:e|ing) /.test(action) && words.length === 2)) return !DEICTIC.test(action);
  if (/^(?:force[- ]push|ask(?:ing)? me|apologi[sz])/.test(action)) return true;
  // "Don't log secrets" is about a class of things, and "don't log the secrets" about particular ones.
  const objectIndex = words.findIndex((word) => ARTIFACTS.has(word));
  if (objectIndex < 1 || objectIndex > 5 || DETERMINER.test(words.slice(0, objectIndex).join(' '))) return false;
  return !TASK_CONSTRAINT.test(action);
}

/** Returns whether the statement tells the agent how to act in general. */
function isStandingDirective(statement: Statement, { isRemark, hasTask }: StatementContext): boolean {
  const { body, clauses, isRepetition, hasProjectScope } = statement;
  const [mainClause] = clauses;
  if (TRIGGER.test(body)) {
    const consequence = body.replace(TRIGGER, '');
    const hasAction = consequence
      .split(' ')
      .some((word) => startsWithVerb(word) || /^(?:re\w+|only|don't|never|always|stop)$/.test(word));
    return /\bi mean /.test(consequence) || (hasAction && !EPISODE.test(consequence) && !DEICTIC.test(consequence));
  }
  if (isGenericProhibition(mainClause)) return isRemark || !mainClause.startsWith("don't");
  if (DEICTIC.test(mainClause)) return false;
  const isDirective = clauses.some(
    (clause) =>
      startsWithVerb(clause) ||
      /^(?:don't|stop|only|never|less|i (?:don't )?want|you (?:need|have|should|must))\b/.test(clause),
  );
  const words = splitWords(body);
  if (isDirective && GENERAL_SCOPE.test(body)) return true;
  if (hasTask && !isRepetition && !hasProjectScope) return false;
  if (body.length < MAX_MAXIM_LENGTH && MAXIM.test(body) && !/\b(?:the|an?)\b/.test(mainClause)) return true;
  if (/^be |^keep (?:your )?\w{4,}s /.test(body) && hasWordIn(words.slice(0, 4), MANNERS)) return true;
  if (/^(?:use|no|less|fewer|avoid|don't|stop|metric) /.test(body) && hasWordIn(words, STYLE_TOPICS))
    return !/\b(?:the|an?)\b/.test(body);
  if (isRepetition || hasProjectScope)
    return /^(?:only use|no|don't|prefer)\b/.test(mainClause) || (isRepetition && /^use \S+(?: \S+)?$/.test(body));
  return !isDirective && /^(?!should|works)(?:\S+ ){1,3}everywhere$/.test(body.replaceAll(',', ''));
}

/** Returns whether the statement is a fact that holds beyond the current work. */
function isStandingFact(statement: Statement, { hasTask }: StatementContext): boolean {
  const { sentence, body, clauses, isAside, isCorrection, isRepetition, hasProjectScope } = statement;
  const [mainClause] = clauses;
  if (EPISODE.test(mainClause)) return false;
  if (isPersonalFact(mainClause) || clauses.some((clause) => ROLE_HOLDER.test(clause))) return true;
  if (
    /. [A-Z]|^[A-Z]/.test(sentence) &&
    (OWNERSHIP.test(stripOpening(sentence.replace(/^no[,.]? /i, ''))) || RESIDENCE.test(sentence))
  )
    return true;
  if (EPISODE.test(body)) return false;
  if (/^(?:if|when) /.test(mainClause)) return false;
  if (clauses.slice(0, 2).some(isTeamPractice) || /^we call (?:them|it|those|these) \S+, not /.test(body)) return true;
  if (/^(?!it|th[ia]).* is (?:frozen|deprecated|read-only)$/.test(mainClause)) return true;
  if (clauses.some((clause) => DEICTIC.test(clause)) || EVALUATION.test(mainClause)) return false;
  if (isGenericNorm(mainClause))
    return !hasTask || /^(?:all|every) /.test(mainClause) || isAside || isRepetition || hasProjectScope;
  if (startsWithVerb(mainClause) || /^(?:i|you|he|she|if|when)\b/.test(mainClause)) return false;
  if (hasProjectScope)
    return / (?:is|are) (?!very|too|so )|\b(?:never|always) |^we (?!need|want|have|should|can)/.test(body);
  const isMarked =
    isAside ||
    isRepetition ||
    (isCorrection && (CONTRAST.test(body) || /\bdefault\b/.test(body))) ||
    /, never /.test(body);
  if (!isMarked && !/^our | is called | every (?:week|month|morning|\w*day)\b/.test(body)) return false;
  const complement = body.match(/ (?:is|are) (\w+)/)?.[1] ?? '';
  return STATIVE_VERB.test(` ${mainClause} `) || VALUE_COPULA.test(sentence) || TOOL_NAMES.has(complement);
}

/** Returns whether `sentence`, of a short prompt, states something that lasts. */
export function isInformalStatement(sentence: string, context: StatementContext): boolean {
  const statement = parseStatement(sentence);
  const { body } = statement;
  if (!body.includes(' ')) return false;
  if (DECLARATION.test(body)) return /^(?!it |this |that )\W*\S+ \S/.test(body.replace(DECLARATION, ''));
  if (HABIT_COMPLAINT.test(body)) return !DEICTIC.test(body);
  if (isQuestionSentence(body)) return false;
  if (body.includes('md') && INSTRUCTION_FILE_NOTE.test(body)) return true;
  return !isOneOffRequest(body) && (isStandingDirective(statement, context) || isStandingFact(statement, context));
}

/** Returns whether `prompt` could state something that lasts: it is short, and is no question, report or work request. */
export function mayBeLastingRemark(prompt: string): boolean {
  if (prompt.length > MAX_LASTING_REMARK_LENGTH || isQuestionSentence(prompt)) return false;
  const { body, clauses } = parseStatement(prompt);
  const isWorkRequest = startsWithVerb(body) && /^\S+ (?:up |me )?(?:the|an?|this|that|it)\b/.test(body);
  return !isWorkRequest && !EPISODE.test(clauses[0]) && !/^(?:it|this|that)\b/.test(body);
}
