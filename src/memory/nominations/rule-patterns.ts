// The word patterns that `classify-sentence.ts` uses to tell a lasting rule from a request.
import { STYLE_VERBS } from './grammar.ts';

export type TextPattern = Pick<RegExp, 'test'>;

/** Compiling a long `pattern` takes milliseconds of a hook, so it is tried only on text that matches `prefilter`. */
const withPrefilter = (prefilter: RegExp, pattern: RegExp): TextPattern => ({
  test: (text) => prefilter.test(text) && pattern.test(text),
});

// Forms.
export const CLAUSE_BOUNDARY = /(?<=[,:;]| -) +|(?<=[—–]) */;
/** A directive about manner, which cannot be one piece of work. */
export const STYLE_ONLY_OPENING =
  /^(?:prefer (?!an? )|stick (?:to|with)|indent with|(?:answer|reply|respond|write)(?: to me)? in \w+\W*$|keep (?:your )?(?:answers|replies|responses|commit messages|commits|functions|comments|PRs)\b)/i;
export const ABSOLUTE_OPENING = withPrefilter(
  /^(?:always|never|do)/i,
  /^(?:always|never(?! ?mind)|(?:do not|don['’]?t) ever)(?: ever)?,? (?!(?:\w+[^e]ed|\w+[^su]s|been|seen|built|made|ran|used|knew|(?!bring)\w+ing|did|have|had|got|was|heard|saw|thought|the|an?|here|happy|glad|good|nice|too|my|your?|in|on|at|and|remember that|give up|see|feel free|hesitate|more|less|only|\d+|found|dealt)\b)[\w-]+ (?!i['’]d\b)\S/i,
);
export const PROHIBITION_OPENING =
  /^(?:(?:do not|don['’]?t) (?!worry|hesitate|know|think|see|understand|like|care|have|need|want|get|be afraid|mind|remember|forget)\w|(?:stop|quit) \w+ing\b|avoid |refrain from |no more (?!errors|issues|problems|changes|questions)|no (?!thats|its)(?:\w+ )?\w+s (?:in|ever|please)\b|(?:you (?:shouldn['’]?t|should not|must not)|I (?:do not|don['’]?t) want you to) \w).*/i;
export const HABIT_OPENING = withPrefilter(
  /^(?:we|i|this|the|our|call|my)\b.*\b(?:always|never|prefer|us[ei]|allow|want|requir|hate|like|stand|switch|migrat|adopt|rather|me)|^(?:i|we) dislike/i,
  /^(?:(?:we|i)(?: \w+ly| also| now| all| only| like to| tend to)? (?:(?:always|never) (?!had|have|see|saw|got|get|knew|thought|dealt|found|\w+[^e]ed\b)\w+|prefer(?! (?:option )?\w\b)|(?:do not|don['’]?t|no longer) (?:use|allow|want (?:any|to see|you(?= \w+ing)))|use|require|hate|dislike|can['’]?t stand|(?:do not |don['’]?t )?like (?:it )?when)|we(?:['’]ve| have)? (?:switched|migrated) (?:to|from)|we(?:['’]re| are) (?:now (?:using|requiring)|switching|adopting)|(?:this|the|our) (?:repo(?:sitory)?|project|team|codebase) (?:only |always )?(?:uses|requires|prefers)|i(?:['’]d| would) rather you|call me|my preference is)\b/i,
);
export const ABSOLUTE_STATEMENT = withPrefilter(
  /always|never|limits|forbidden|banned|circumstances/i,
  new RegExp(
    `\\b(?:you|we)(?: \\w+)? (?:should|must|shall|to) (?:always|never)\\b|\\b(?:is to|of|you|we) (?:always|never) (?:${STYLE_VERBS}|do is|using|\\w+(?:ud|dd|rt)ing)\\b|\\b(?:on|to) always (?:${STYLE_VERBS})\\w* (?:\\S+ ){0,3}(?:names|in your)\\b|\\b(?:is|are) (?:off[- ]limits|forbidden|banned)\\b(?! but| by| from| when)|\\bunder no circumstances\\b`,
    'i',
  ),
);
/** Wordings that are used only for something that lasts. */
export const RULE_DECLARATION =
  /^(?:remember(?::| that(?!.* should | for )) |for future reference\b|note for the future\b|(?:our|my|the team['’]s) (?:\w+ )?(?:convention|rule|policy|standard|preference)(?::| is) |(?:house |ground |new |one )?rule: |i (?:hate|dislike|can['’]?t stand|(?:do not |don['’]?t )?like)(?: it)? when you |i(?:['’]d| would) rather you )/i;
/** A prohibition on changing a named file or directory. */
export const PROTECTED_PATH =
  /^(?:(?:do not|don['’]?t) (?:touch|edit|modify|change) (?:the |anything (?:in|under) )?(?:\S*\w(?:\.[a-z]{1,5}\b|\/)|\S+ (?:folder|directory))|(?:leave|keep) \S*\w(?:\.[a-z]{1,5}|\/)\S* (?:alone|untouched))/i;
export const ABSOLUTE_MODAL =
  /\b(?:should|must|shall|ha(?:ve|s) to|needs? to) (?:always|never)\b(?! have)|^all (?:new )?(?:\w+ ){1,2}(?:must|should) /i;
export const MODAL = /\b(?:should|must|(?:is|are) (?:required|expected) to)\b/i;
/** A practice that is named and not ordered, as in "our habit is using tabs". */
export const NOMINAL_DIRECTIVE = new RegExp(
  `\\b(?:(?:is|are)(?: to| that you| by)?|we(?: \\w+ly| also| like to)?) (?:${STYLE_VERBS}|using|adding|including|writing)\\b(?<!is (?:name|end|start))|\\b(?:importance|use|habit|practice|convention) of \\w|\\bemphasi[sz]e\\b|\\b(?:consistently|continue|you['’]re) (?:using|use|add)\\b|\\bgoing to use\\b`,
  'i',
);
export const CORRECTION_OPENING = /^(?:no|nope|wrong|not quite|actually)\b[,.!:]*\s+(?!need|more)/i;
export const REPEATED_ORDER = withPrefilter(
  /told|asked|times|telling/i,
  /^(?:I(?:['’]ve| have)? (?:\w+ly |already |just )?(?:told|asked) you|how many times|I keep telling you)\b.* (?:not to|to (?:not|stop|only|use|ask|keep (?!the))|never|always|that we) ?\w/i,
);
export const REVOCATION =
  /\b(?:you (?:can|may)|feel free|(?:is|are|['’]s) (?:now )?(?:fine|ok(?:ay)?|allowed)|no longer|any ?more|no need|forget|scratch|ignore|drop|switch\w*)\b/i;
export const RETRACTION =
  /^(?:(?:scratch|forget|disregard|ignore|never ?mind) (?:that(?: rule)?|what I (?:just )?said)|I take that back)(?:[,.!;:]|$)/i;
/** Markers of a lasting rule in German, French, Spanish, Portuguese, Italian, Russian, Chinese and Japanese. */
export const NON_ENGLISH_RULE =
  /\b(?:ab (?:jetzt|sofort)|von nun an|in zukunft|bitte (?:immer|nie)|(?:verwende|benutze|nutze|schreibe?|antworte) (?:\S+ ){0,2}(?:immer|nie)|d[ée]sormais|dor[ée]navant|partir de (?:maintenant|ahora|agora)|de ahora en adelante|d'ora in poi|\w+ez toujours|(?:utilise|usa|use|responde|escribe) (?:toujours|siempre|sempre|nunca))|^(?:niemals|(?:nunca|siempre|sempre)(?! (?:se|me|que|es|está|hay|da|falla|falha) )|n['’]\w+ jamais|ne \w+ jamais|всегда|никогда не|впредь|отныне) |从现在(?:开始|起)|以后(?:都|请|不要|别)|永远不要|请始终|今後は|これからは/i;

// Evidence that a directive lasts.
export const LASTING_WORDING =
  /\b(?:always|never|ever|remember|in mind|btw|fyi|by the way|heads up|told you|(?:agents|claude|gemini)\.md|(?:stop|quit) \w+ing|use (?:\w+ )?\w+[^su\W]s)\b|^(?:we|our) /i;
export const NORM_NOUN =
  /\b(?:conventions?|guidelines?|(?:house|ground|new|one|another|key|our|my) rules?|standards|(?:cod(?:e|ing)|new|team) (?:standard|style|instruction|tip|preference)s?|(?:our|company|team) policy|(?<!\bin )practices?|habit|style guide|for consistency)\b/i;
export const RECURRING_SCOPE = withPrefilter(
  /when|time|before|\b(?:all|any|our|your|ask|me)\b|ever|each|repo|project|code|team|rule|consistent|without|unless/i,
  /\b(?:(?:whenever|every ?time|each time|any ?time|when|before) (?:you (?:write|create|add|name|define|make|commit|push|change|edit|finish|open|touch)(?! the\b)|(?:you['’]re )?(?:(?:writ|nam|cod|defin|declar|work)ing(?! to\b)|creating(?= (?:\S+ )?(?:\S+ )?(?:name|func|meth|class|var|attr|test|commit|PR))))|when it comes to|^(?:(?!(?:is|the)\b)\S+ ){0,6}(?:in|for|across|throughout) (?:this|our|all|any|every) (?:repo|project|codebase|team|code)\w*|(?:in|to|for) (?:all|every) (?:new )?(?:function|method|class|script|module|commit|answer)\w*(?=[.,]|$)|(?:all|every|each|any)(?: of)? (?:your (?!findings|changes)|our |future )|(?:every|each|any) \w+ you (?:write|create|add|work)|as a rule|at all times|consistently(?! \w+ed\b)|ask(?: me)? (?:first|before)|check with me (?:first|before)|without (?:asking|my \w+|checking with)|unless I\b|ever again)/i,
);
/** A step that recurs, to which any kind of work can be tied. */
export const RECURRING_TRIGGER = withPrefilter(
  /when|time|before|every|each/i,
  /\b(?:(?:whenever|every ?time|each time|any ?time) (?:you|I (?:ask|say)(?=.*,))|(?:before|after|with) (?:every|each) (?:commit|push|change|edit|release|PR|answer|reply)|^(?:\w+ ){0,4}(?:run|lint|test|format)\b.* before (?:you )?(?:commit|push|merg)(?:t?ing|e)?(?=[.,]|$))/i,
);
const CODE_OBJECTS = `(?:names|functions|methods|classes|variables|attributes|arguments|parameters|constants|imports|comments|docstrings|annotations|type hints|commits|commit messages|scripts|modules|branches|PRs|pull requests|answers|replies|responses|emojis?|semicolons|tabs|spaces|quotes|dependencies|exceptions|exports|dates|timestamps|statements|tests)`;
/** A class of things, in the plural and without an article, as opposed to particular ones. */
export const GENERIC_OBJECT = new RegExp(
  `(?<!\\b(?:the|these|those|some|both|two|three|few|more|existing|failing|a) (?:\\S+ ){0,2})\\b${CODE_OBJECTS}\\b|\\bthe (?:\\w+ )?names\\b`,
  'i',
);
/** A directive for a whole class of things: "for dates, use UTC", "use tabs for Makefiles", "end names with _t". */
export const CLASS_WIDE_DIRECTIVE = withPrefilter(
  /names|^(?:as )?for |\b(?:us[ei]|includ).* (?:for|in) /i,
  new RegExp(
    `^(?:as )?for (?:(?!the\\b|this\\b|these\\b)\\w+ ){0,3}${CODE_OBJECTS},|\\b(?:us(?:e|ing)|includ(?:e|ing)) (?:(?!the\\b)\\S+ ){1,4}(?:for|in) (?:all )?(?:your )?(?:(?!(?:the|both|these|those)\\b)\\w+ ){0,2}(?!tests)${CODE_OBJECTS}\\b|\\b(?:start|begin|end|prefix|suffix)\\w* (?:(?!the\\b)\\w+ ){0,4}names with\\b|\\bnames (?:(?:should|must) )?(?:start|begin|end) with\\b`,
    'i',
  ),
);
export const OWN_CODE = withPrefilter(/your/i, new RegExp(`\\byour (?:\\w+ ){0,2}(?:code|${CODE_OBJECTS})\\b`, 'i'));
export const PLURAL_NOUN = /\b(?!this|changes|edits|files|things|steps|unless|always|yours)\w{2,}[^su\W]s\b/i;
export const CONTRAST = /, not \S|\b(?:instead of|rather than)\b/i;

// Evidence that it does not.
export const ONE_OFF_SCOPE =
  /\b(?:for now|right now|yet|today|tonight|this time|just this once|for the moment|at the moment|temporar\w+|in this case|(?:this|that|the current) (?:pr|branch|commit|task|one|fix|step|session|test|file|function|plan|bug|issue)|(?:step|phase|option|task|line|item) \d)\b|#\d|https?:/i;
/** In "add a test so that it works going forward", the future scope belongs to the result and not to the request. */
export const PURPOSE_CLAUSE = /(?<!,) so (?:that |we |it |I ).*/i;
/** A request for one piece of work. The rest of its sentence describes the result, whatever its wording. */
export const WORK_ORDER =
  /^(?:(?:create|build|write|implement) an? (?:\w+ ){1,2}(?:that|which|to|for) |think about |tell (?:it|him|her|them)\b)/i;
export const PARENTHESIS = / \([^()]*\)/g;
export const HEDGE =
  /\b(?:maybe|perhaps|might|could(?! you)|likely|unless I am|wonder(?:ing)?|probably|I (?:think|guess|thought|feel)|not sure|what if|(?:sounds|seems) like)\b/i;
/** A reference to something that only the chat identifies. */
export const PARTICULAR_REFERENCE =
  /\b(?:it|this|that|these|those|them|there|the|any(?:thing)?|just|else)\b| [~/]\S*\//i;
export const PRONOUN_OBJECT =
  /\b(?:use|using|add|adding|apply|include|including|do|follow|implement|import|put|keep|run|touch|avoid|start|end|name|prefix) (?:it|this|that|these|those|them)\b|\b(?:in|to) them\b/i;
/** A remark about a rule, or a pleasantry in the imperative. */
export const REMARK = withPrefilter(
  /^(?:th|it|keep)/i,
  /^(?:(?:this|that|it|these)(?:['’]s| is| are| will| helps| ensures)\b(?![^:]*: )(?!.* (?:to|that you) always)|keep (?:up|me|in touch)\b)/i,
);
export const INDEFINITE_NORM =
  /\b(?:an?|some|few|couple of) (?:\w+ ){0,3}(?:convention|practice|guideline|instruction|rule|standard)s?\b(?!.*(?:['"`]\S+['"`]|:| is | of \w+ing| always | never ))/i;
/** The words of a sentence that announces a rule or insists on one, without stating it. */
export const ANNOUNCEMENT_WORDS = new Set(
  `a about add address adhere adopt again all also always an and another any apply approach are as attention aware be bit by change code coding consistency
  consistent consistently convention couple d discuss do emphasize ensure ever few focus follow following for forward from future give go going good guideline have here
  i implement important in incorporate instruction into introduce is it keep key like ll make mind more moving naming need never new note now of on one onward our out
  particular pay please point practice prefix remember rule s set should some something specific standard start stick style suffix sure talk that the them there these thing this
  those time to two update use using want way we well will with work would you your`.split(/\s+/),
);
