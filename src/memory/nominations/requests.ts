// Classifies a prompt as an acknowledgement, a request for work, or neither.
import { findRuleCandidates } from './find-rules.ts';
import { isQuestionSentence, REQUEST_FRAME, startsWithVerb, stripOpening } from './grammar.ts';
import { isEditorText, listTypedSentences } from './typed-text.ts';

/** The words of a prompt that only agrees, thanks, greets or asks to continue. */
const ACKNOWLEDGEMENT_WORDS = new Set(
  `a again agreed ahead all alright and approved awesome b bye c can carry continue cool correct d did do done exactly fine
  for from go going good got great hello hey hi hm hmm i is it k keep left let lgtm looks lot makes me much n next nice no
  nope now off oh ok okay on one option perfect please pls proceed resume retry right s sense so sounds sure thank thanks
  that the then this thx to try up we where with works worked y yeah yep yes you yup`.split(/\s+/),
);
const MAX_ACKNOWLEDGEMENT_LENGTH = 80;
const PROBLEM_WORDING =
  /\b(bug|broken|fail(s|ed|ing)|crash\w*|throws?|errors?|wrong|incorrect\w*|(does|do|is|are|wo|ca)n['’]?t|(does|do|is|are) not|cannot|should(n['’]?t)?|(I|we)(['’]d| would)? (need|want|like))\b/i;
/** A request to read or report, which leaves nothing to resume. */
const LOOKUP_OPENING =
  /^(show|tell|explain|find(?! and)|list|look (up|for)|read|open|give me|remind|search|describe)\b/i;
/** A step in the current work, such as committing it, or a remark about it. */
const FOLLOW_UP_OPENING =
  /^(no|nope|wait|also|and|but|actually|instead|still|that|this|it|these|those|(re-?)?run|commit|push|pull|rebase|merge|ship|revert|undo|try|use|keep|leave|skip|don['’]?t)\b/i;
const PRONOUN_OBJECT = /^(\w+ ){1,2}(it|this|that|these|those|them)\b/i;
const MAX_FOLLOW_UP_WORDS = 6;
const MIN_NEW_TASK_WORDS = 4;

export function isAcknowledgement(prompt: string): boolean {
  if (prompt.length > MAX_ACKNOWLEDGEMENT_LENGTH) return false;
  const words = prompt.toLowerCase().match(/[a-z\u00c0-\u1fff\u3040-\ud7ff]+/g) ?? [];
  return words.every((word) => ACKNOWLEDGEMENT_WORDS.has(word));
}

/** Returns the words of `sentence` from its verb on, if it is an imperative or a polite request. */
function findImperative(sentence: string): string | undefined {
  const body = stripOpening(sentence);
  const frame = body.match(REQUEST_FRAME);
  if (frame) return stripOpening(body.slice((frame.index ?? 0) + frame[0].length));
  return startsWithVerb(body) ? body : undefined;
}

/** Returns whether `text` asks for work or reports a problem. A search phrase such as "cookie parser" does neither. */
export function isWorkRequest(text: string): boolean {
  return listTypedSentences(text).some((sentence) => {
    const imperative = findImperative(sentence);
    return imperative ? !LOOKUP_OPENING.test(imperative) : PROBLEM_WORDING.test(sentence);
  });
}

/**
 * Returns whether `prompt` states the task of its chat. Without `hasTask`, any prompt does that is not an
 * acknowledgement, a question, a lookup or a rule. With it, only a request that does not refer to the current work.
 */
export function isTaskRequest(prompt: string, hasTask: boolean): boolean {
  if (isAcknowledgement(prompt) || isEditorText(prompt) || /^\/\S+$/.test(prompt)) return false;
  const rules = findRuleCandidates(prompt).filter(({ isRule }) => isRule);
  const typedSentences = listTypedSentences(prompt);
  const sentences = typedSentences.filter(
    (sentence) =>
      !isAcknowledgement(sentence) && !rules.some(({ text }) => sentence.includes(text) || text.includes(sentence)),
  );
  const [firstSentence] = sentences;
  // A prompt that is entirely pasted is a report or a specification.
  if (firstSentence === undefined) return typedSentences.length === 0 && !hasTask;
  const imperative = findImperative(firstSentence);
  if (hasTask) {
    return (
      imperative !== undefined &&
      imperative.split(' ').length >= MIN_NEW_TASK_WORDS &&
      !LOOKUP_OPENING.test(imperative) &&
      ![firstSentence, imperative].some((text) => FOLLOW_UP_OPENING.test(text) || PRONOUN_OBJECT.test(text))
    );
  }
  if (FOLLOW_UP_OPENING.test(imperative ?? firstSentence) && prompt.split(/\s+/).length <= MAX_FOLLOW_UP_WORDS)
    return false;
  return sentences.some((sentence) =>
    isQuestionSentence(sentence)
      ? PROBLEM_WORDING.test(sentence) && !/\bshould\b/i.test(sentence)
      : !LOOKUP_OPENING.test(findImperative(sentence) ?? stripOpening(sentence)),
  );
}
