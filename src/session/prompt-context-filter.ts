// Decides from its wording whether a prompt may need code, so that other prompts start no search.
// The word lists are English. A prompt in another language is left to the working set's confidence.

export interface ChatPrompt {
  readonly text: string;
  /** True for the first prompt of a chat. */
  readonly isFirst: boolean;
  /** Text that the hook puts before the context, and that counts toward the editor's limit. */
  readonly notice?: string;
}

/** Text that an editor sends as a prompt: a slash command, a tagged report, a skill, a summary or an offload request. */
const EDITOR_MESSAGE =
  /^(\/[\w:-]+(\s|$)|<[a-z]+[_-][a-z_-]+>|\[Request interrupted|Base directory for this skill:|This session is being continued|ctxos: )/;
const URL_PATTERN = /\bhttps?:\/\/\S+/g;

/** A camelCase, PascalCase or snake_case identifier, a call, a file name with an extension, or a code span. */
const CODE_REFERENCE =
  /\b[A-Z]*[a-z]{2,}[A-Z]\w|\b[A-Z]{2,}[a-z]{2}|[A-Za-z]_[A-Za-z]|\w\(\)|\w::\w|\b[A-Za-z]\w+\.[A-Za-z]\w*\b|`[^`\n]+`/;
/** Names of products, documents and domains that have the shape of a code reference. */
const NON_CODE_NAME = /\b(git(hub|lab)|(java|type)script|macos|openai|chatgpt|\w+\.(md|com|org|io))\b/gi;

/** The opening of a reply to the previous turn. */
const REPLY_OPENING =
  /^(y(es|eah|ep|up)|no(pe)?|ok(ay)?|sure|so|and|but|also|then|now|well|wait|hm+|ah|oh|ugh|um|sorry|thanks?|thank you|great|good|nice|cool|perfect|alright|done|sounds|looks|continue|proceed|keep going|go ahead|(did|didn't|do|are|have) you)\b/i;
/** A reference to something that only the chat identifies. */
const CHAT_REFERENCE = /\b(it|this|that|these|those|them|again|above|too|both|your|option|approach|plan)\b/i;
/** A request about version control, review or a run, which reads a diff or a log and not a search result. */
const WORKFLOW_REQUEST =
  /(^|[.,;!?] |\b(please|you|and|then|let'?s|now|ok(ay)?) )(commit|push|pull|merge|rebase|squash|stash|revert|checkout|ship|deploy|review|re-?run|run|summari[sz]e)\b|\b(PRs?|pull requests?|CI|merge conflicts?|(this|the|my|local|new) branch)\b/i;

const FUNCTION_WORDS = new Set(
  `a about after all also am an and any are as at be because been before but by can could did do does doing done for from
  get give go had has have he hello here hey hi how i if in into is it its just let lets like look make maybe me mean
  more much my need no not now of on one or our out over please really right say see she should so some still sure take
  tell than thank thanks that the their them then there these they thing think this those to too try up us very want was
  way we well were what when where which who why will with would you your`.split(/\s+/),
);
const MIN_CONTENT_WORDS = 3;
/** A prompt with this many content words describes its own subject, whatever its wording. */
const SELF_CONTAINED_CONTENT_WORDS = 16;

function countContentWords(text: string): number {
  const words = text.toLowerCase().matchAll(/(\p{L}{2,})(?:['’]\p{L}+)?/gu);
  return new Set(words.map(([, word = '']) => word).filter((word) => !FUNCTION_WORDS.has(word))).size;
}

/** A chat's first prompt must state its subject, and a later one often relies on the chat, so it needs a better match. */
const MIN_CONFIDENCE = { firstPrompt: 0.15, codeReference: 0.2, followUp: 0.4 };

/** The words of the questions that have an exact answer, such as "Who calls parse?" and "What is this repo?". */
const LOOKUP_WORDING =
  /\b(call(s|ers?|ed)|implement(s|ations?|ed|[eo]rs)|extends|subclass(es)?|overrides|uses|tests? (cover|for)|defined|breaks?|impact|depends on|safe to|reach|history of|who (wrote|added|changed)|(why|when) was|overview|architecture|entry ?points?|this (repo(sitory)?|project|code ?base)|how do i (build|run|test)|(what|i)('s| has| have)? changed?|my (changes|diff))\b/i;
const MAX_LOOKUP_LENGTH = 120;

/**
 * Returns the confidence (0 to 1) that a working set needs to be attached to `prompt`, Infinity if only the exact
 * answer to a question may be, or undefined if the prompt needs no code.
 */
export function getMinConfidence(prompt: ChatPrompt): number | undefined {
  if (EDITOR_MESSAGE.test(prompt.text)) return undefined;
  const mayBeLookup = prompt.text.length <= MAX_LOOKUP_LENGTH && LOOKUP_WORDING.test(prompt.text);
  return getWorkingSetConfidence(prompt) ?? (mayBeLookup ? Infinity : undefined);
}

function getWorkingSetConfidence(prompt: ChatPrompt): number | undefined {
  const text = prompt.text.replace(URL_PATTERN, ' ').replace(NON_CODE_NAME, 'name');
  const [contentWordCount, hasCodeReference] = [countContentWords(text), CODE_REFERENCE.test(text)];
  if (contentWordCount < MIN_CONTENT_WORDS && !hasCodeReference) return undefined;
  const isSelfContained = contentWordCount >= SELF_CONTAINED_CONTENT_WORDS;
  if (!isSelfContained && WORKFLOW_REQUEST.test(text)) return undefined;
  if (prompt.isFirst) return MIN_CONFIDENCE.firstPrompt;
  if (hasCodeReference) return MIN_CONFIDENCE.codeReference;
  const isReply = REPLY_OPENING.test(text) || CHAT_REFERENCE.test(text);
  return isReply && !isSelfContained ? undefined : MIN_CONFIDENCE.followUp;
}

/** Returns whether a memory could bear on `prompt`: it is the user's own, and names a subject. */
export function mayNeedMemories({ text }: ChatPrompt): boolean {
  if (EDITOR_MESSAGE.test(text)) return false;
  return countContentWords(text.replace(REPLY_OPENING, '')) > 0;
}

/** Returns whether `prompt` states its own subject, unlike a reply or a request to commit, review or run something. */
export function isSelfContainedPrompt({ text, isFirst }: ChatPrompt): boolean {
  if (countContentWords(text) >= SELF_CONTAINED_CONTENT_WORDS || /\?\s*$/.test(text)) return true;
  return !WORKFLOW_REQUEST.test(text) && (isFirst || !REPLY_OPENING.test(text));
}

/** Words that say how to work, and occur in requests about any code. */
const PROCESS_WORDS = new Set(
  `add afterwards all below bug carefully change changes check code commit cover covering ensure existing failing finish
  first fix fixes following help implement issue keep lint linter minimal new pass passes passing please problem regression
  related relevant report run small suite task test tests unit update verify work works write`.split(/\s+/),
);

/** No code has this number, so it would count as a term that the best code lacks. */
const ISSUE_REFERENCE = / \(#\d+\)/g;

/**
 * Removes the sentences of `text` that only say how to work, such as "Fix this and add a regression test". The ranker
 * gives the first line the most weight, and such a sentence would lead it to unrelated tests.
 */
export function removeProcessSentences(text: string): string {
  const isProcessSentence = (sentence: string) => {
    const words = sentence.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
    return words.length >= 3 && words.every((word) => FUNCTION_WORDS.has(word) || PROCESS_WORDS.has(word));
  };
  const sentences = text.replace(ISSUE_REFERENCE, '').split(/(?<=[.!?:] |\n)/);
  return (
    sentences
      .filter((sentence) => !isProcessSentence(sentence))
      .join('')
      .trim() || text
  );
}
