// The English word lists that classify a sentence of a prompt by its form.

const toAlternatives = (words: string) => words.trim().split(/\s+/).join('|').replaceAll('_', ' ');

/** Verbs that say how to write or work. */
export const STYLE_VERBS =
  toAlternatives(`use prefer keep stick follow start begin end prefix suffix name include add import
  put write wrap indent format annotate document ask answer reply respond sort store declare apply append prepend
  incorporate adopt utili[sz]e employ capitali[sz]e spell default_to`);
/** Verbs that can state a rule. */
export const PRACTICE_VERBS = `${STYLE_VERBS}|${toAlternatives(`avoid call place comment run test speak talk treat return
  throw raise log commit push order group save leave limit define mark give separate handle validate check update be make
  pin sign squash rebase cite address go_with switch have get set skip omit open tell show explain mention do`)}`;
/** Verbs that ask for one piece of work. */
const TASK_VERBS = toAlternatives(`fix implement create build refactor rename remove delete move change replace
  migrate upgrade bump convert port extract split merge rewrite debug investigate optimi[sz]e improve clean simplify
  generate draft design plan prepare support enable disable allow prevent install configure deploy review translate
  summari[sz]e analy[sz]e compare research finish resolve revert restore drop extend expose speed reduce increase help
  find figure work edit modify touch wire integrate hook cover audit book organi[sz]e calculate turn redo try look read`);

const FUTURE_MARKERS = String.raw`from (?:now|here|today|this point)(?: on(?:wards?| out)?| forward)|(?<!\b(?:keep|is|are|be|re|by) )(?:going|moving) forwards?(?! with)|henceforth|from today(?! to )|starting (?:today|now)|^(?:in (?:the )?future|for future \w+|(?:the )?next time)`;
/** States that a sentence applies to later work. */
export const FUTURE_SCOPE = new RegExp(String.raw`\b(?:${FUTURE_MARKERS})\b`, 'i');

/** Words that open a sentence without adding to its content. */
const DISCOURSE_OPENING = new RegExp(
  String.raw`^(?:(?:ok(?:ay)?|alright|yes|yeah|yep|great|good|cool|perfect|thanks|sure|oh|ah|hm+|ugh|hey|well|so|and|but|also|then|now|plus|just|please|pls|again|actually|anyway|btw|fyi|by the way|additionally|in addition|likewise|similarly|first(?:ly| off| of all| and foremost)?|second(?:ly)?|third(?:ly)?|next(?! time)|finally|lastly|specifically|basically|however|furthermore|moreover|for (?:example|instance|the record)|as (?:a reminder|I said(?: before| earlier)?)|one (?:more|last|other) thing|before I forget|on (?:another|a (?:different|related|side)) note|(?:moving on|speaking of|aside from|switching gears|onto|on to)\b[^,:.]{0,50}(?=[,:])|regarding (?:your|our) (?:\w+ )?(?:code|coding|work|tasks|practices|standards)(?=,)|${FUTURE_MARKERS})\b[,:!.\s—–-]*\s)+`,
  'i',
);

/** Words that turn the following verb into a request. */
export const REQUEST_FRAME =
  /\b(?:(?:I|we)(?:['’]d| would)?(?: \w+ly| also| now| just| do)? (?:want|like|need|expect|ask|prefer|require|encourage|urge)(?: for)? (?:you|us|everyone) to|I(?:['’]d| would) (?:appreciate it|prefer(?: it)?|like it|love it) if you(?: could)?|you(?:['’]ll| will)?(?: also| now)? (?:should|must|need to|have to|are to)|(?:can|could|would|will) you(?: please)?|(?:make|be) sure(?: to| that you| you| that)?|ensure(?: that you| you| that)?|remember(?: to| that|:)|don['’]?t forget to|it['’]s (?:\w+ )?(?:important|crucial|essential|vital|imperative) (?:to|that you|that we)|let['’]?s|please) /i;

/** Returns a test for a text that starts with one of the `|`-separated `verbs`. A set costs less to build than a pattern. */
function createVerbTest(verbs: string): (text: string) => boolean {
  const verbSet = new Set(verbs.split('|').flatMap((verb) => ['s', 'z'].map((letter) => verb.replace('[sz]', letter))));
  return (text) => {
    const [first = '', second] = text.slice(0, 40).toLowerCase().split(/\W/);
    return verbSet.has(first) || verbSet.has(`${first} ${second}`);
  };
}

export const startsWithVerb = createVerbTest(`${PRACTICE_VERBS}|${TASK_VERBS}`);
export const startsWithPracticeVerb = createVerbTest(PRACTICE_VERBS);
export const startsWithStyleVerb = createVerbTest(STYLE_VERBS);
export const stripOpening = (sentence: string) => sentence.replace(DISCOURSE_OPENING, '');

const startsWithTaskVerb = createVerbTest(`${TASK_VERBS}|explore|walk|focus|proceed|go ahead|go back|harden|shorten`);
/** A verb that can also state a rule asks for one piece of work if its object is a particular thing. */
const PARTICULAR_REQUEST =
  /^(?:add|make|write|update|check|run|show|give|tell|explain) (?:me )?(?:an?|the|this|that|these|those|it|what|how|why) (?!habit|rule|note|.*\b(?:convention|practice)|(?:.* )?(?:to|in|for) (?:all|every|each|any|your) )/i;

/** Returns whether `sentence` asks for one piece of work, as "fix the build" and "can you add a test?" do. */
export function isOneOffRequest(sentence: string): boolean {
  const body = stripOpening(sentence);
  const request = body.search(REQUEST_FRAME) === 0 ? stripOpening(body.replace(REQUEST_FRAME, '')) : body;
  return startsWithTaskVerb(request) || PARTICULAR_REQUEST.test(request);
}

/** An opinion of something's worth, which states neither a fact nor a rule. */
export const EVALUATION =
  /\b(?:is|are) (?:\w+ly |very |so |also )?(?:key|important|crucial|essential|vital|valuable|great|good|helpful|perfect)\b/;

const QUESTION_OPENING =
  /^(?:what|why|how|where|who|which|when (?:do|does|did|is|was|will)|is|are|was|were|does|did|should(?:n['’]?t)?|(?:do|don['’]?t|can|could|would|will|have) (?:we|i|they|it)|(?:do|don['’]?t|have) you)\b/i;
const POLITE_REQUEST = /^(?:can|could|would|will) you\b/i;

/** A polite request, such as "can you add a test?", is not a question. */
export function isQuestionSentence(sentence: string): boolean {
  const body = stripOpening(sentence);
  return !POLITE_REQUEST.test(body) && (/[?？]!*['"’”)]?$/.test(body) || QUESTION_OPENING.test(body));
}
