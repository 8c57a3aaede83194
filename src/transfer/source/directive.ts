const IMPERATIVE_VERBS =
  'accept add always ask avoid call check choose commit create declare define document ensure explain favou?r follow format group handle include keep leave limit link log make mark match mock name never no only pass place prefer preserve put read remove respect return reuse sign sort split stay treat update use validate wrap write';
const IMPERATIVE_START = new RegExp(
  `^[^\\w\`]*(?:\\d+[.)]\\W*)?(?:${IMPERATIVE_VERBS.replaceAll(' ', '|')}) (?![-–—:(]|(?:is|are|was|of)\\b)`,
  'i',
);
const MODAL = /\b(prefers?|(dis)?likes|always|never|avoid|don['’]t|do not|must|should)\b/i;

/** Returns whether `text` tells its reader what to do, or states a preference. */
export const isDirective = (text: string) => IMPERATIVE_START.test(text) || MODAL.test(text);
