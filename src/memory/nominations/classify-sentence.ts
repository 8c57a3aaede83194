// Decides whether a sentence is a lasting rule. It needs the form of a directive, and evidence that it outlasts the
// current task. The more the form resembles an ordinary request, the more evidence it needs.
import {
  EVALUATION,
  FUTURE_SCOPE,
  isOneOffRequest,
  REQUEST_FRAME,
  startsWithPracticeVerb,
  startsWithStyleVerb,
  startsWithVerb,
  stripOpening,
} from './grammar.ts';
import { isPersonalStatement } from './informal-statements.ts';
import { mentionsWorkPractice } from './informal-vocabulary.ts';
import {
  ABSOLUTE_MODAL,
  ABSOLUTE_OPENING,
  ABSOLUTE_STATEMENT,
  ANNOUNCEMENT_WORDS,
  CLASS_WIDE_DIRECTIVE,
  CLAUSE_BOUNDARY,
  CONTRAST,
  CORRECTION_OPENING,
  GENERIC_OBJECT,
  HABIT_OPENING,
  HEDGE,
  INDEFINITE_NORM,
  LASTING_WORDING,
  MODAL,
  NOMINAL_DIRECTIVE,
  NON_ENGLISH_RULE,
  NORM_NOUN,
  ONE_OFF_SCOPE,
  OWN_CODE,
  PARENTHESIS,
  PARTICULAR_REFERENCE,
  PLURAL_NOUN,
  PROHIBITION_OPENING,
  PROTECTED_PATH,
  PURPOSE_CLAUSE,
  RECURRING_SCOPE,
  RECURRING_TRIGGER,
  REMARK,
  REPEATED_ORDER,
  REVOCATION,
  RULE_DECLARATION,
  STYLE_ONLY_OPENING,
  type TextPattern,
  WORK_ORDER,
} from './rule-patterns.ts';

interface PromptShape {
  readonly length: number;
  /** True if another sentence asks for one piece of work. An unmarked directive is then a constraint of that work. */
  readonly hasTask: boolean;
}

/** A longer prompt specifies a task, so only an explicit marker makes one of its sentences a rule. */
export const MAX_SHORT_PROMPT_CHARACTERS = 600;
/** In a longer prompt, an unmarked prohibition is a constraint of the task. */
export const MAX_REMARK_CHARACTERS = 200;
/** A longer prompt is a specification, a report or dictation, which is full of sentences that are worded like rules. */
const MAX_CONVERSATIONAL_CHARACTERS = 1200;
/** A sentence is the point of its prompt if the rest is at most this long, as a greeting or a reason is. */
const MAX_SURROUNDING_CHARACTERS = 60;
/** A directive that starts within this many characters opens its sentence. */
const MAX_OPENING_OFFSET = 4;
/** A longer sentence with "we use" describes a design. */
const MAX_HABIT_CHARACTERS = 160;

/** Lists the parts of `body` at which a directive can start: each clause, and the text after a request frame. */
function listDirectiveStarts(body: string): string[] {
  const clauses = body.split(CLAUSE_BOUNDARY);
  return clauses.flatMap((_, index) => {
    const starts = [stripOpening(clauses.slice(index).join(' '))];
    for (let frame = starts[0]?.match(REQUEST_FRAME); frame; frame = starts.at(-1)?.match(REQUEST_FRAME))
      starts.push(stripOpening(frame.input?.slice((frame.index ?? 0) + frame[0].length) ?? ''));
    const conjunct = starts[0]?.match(/ (?:and|but|so) ((?:always|never) .*)/i)?.[1];
    // After a comma, "never" continues a description unless the sentence is a request, or names a rejected option.
    if (
      index > 0 &&
      /^never /i.test(clauses[index] ?? '') &&
      (/\b(?:is|are|was|were|it|I want \w+s)\b[^:]*,$/.test(clauses[index - 1] ?? '') ||
        (/\bonly\b.*,$/i.test(clauses[index - 1] ?? '') &&
          !startsWithVerb(clauses[index]?.slice('never '.length) ?? '')))
    )
      return [];
    return conjunct && starts.some(startsWithVerb) ? [...starts, conjunct] : starts;
  });
}

/** Removes the opening words that carry no content, such as "Also, I want you to". */
export function trimToDirective(sentence: string): string {
  const body = stripOpening(sentence);
  const frame = body.match(REQUEST_FRAME);
  if (!frame) return body;
  const [before, after] = [body.slice(0, frame.index), stripOpening(body.slice((frame.index ?? 0) + frame[0].length))];
  const isDirective = startsWithVerb(after) || ABSOLUTE_OPENING.test(after) || after.search(REQUEST_FRAME) === 0;
  return isDirective && (before === '' || (/[,:] $/.test(before) && isAnnouncement(before)))
    ? trimToDirective(after)
    : body;
}

export function isAnnouncement(sentence: string): boolean {
  const words = sentence.toLowerCase().match(/[\w\u00c0-\u1fff\u3040-\ud7ff]+/g) ?? [];
  return (
    INDEFINITE_NORM.test(sentence) ||
    words.every((word) => ANNOUNCEMENT_WORDS.has(word) || ANNOUNCEMENT_WORDS.has(word.replace(/(?:s|ing)$/, '')))
  );
}

/** In mid-sentence, "always" and "never" mostly describe a result, unless a verb of practice and a generic object follow. */
function isAbsoluteDirective(start: string, body: string): boolean {
  if (!ABSOLUTE_OPENING.test(start)) return false;
  const action = start.replace(/^(?:always|never|do not ever|don['’]?t ever)(?: ever)?,? /i, '');
  if (/^(?:show|display|render) (?!me\b)/i.test(action)) return false;
  const isOpening =
    trimToDirective(body).length - start.length < MAX_OPENING_OFFSET || /^when(?:ever)? you\b/i.test(body);
  return isOpening || startsWithPracticeVerb(action) || mentionsWorkPractice(body) || GENERIC_OBJECT.test(body);
}

export const isLimited = (sentence: string) =>
  ONE_OFF_SCOPE.test(sentence.replace(FUTURE_SCOPE, '')) || HEDGE.test(sentence);

/** Returns 'directive' for a sentence that has only the form of a rule. `context` is the text around it. */
export function classifySentence(
  sentence: string,
  context: string,
  prompt: PromptShape,
): 'rule' | 'directive' | undefined {
  const isInShortPrompt = prompt.length <= MAX_SHORT_PROMPT_CHARACTERS;
  const standsAlone = isInShortPrompt && !prompt.hasTask;
  const isCorrection = CORRECTION_OPENING.test(sentence);
  const body = stripOpening(sentence.replace(CORRECTION_OPENING, '').replace(PARENTHESIS, ''));
  if (WORK_ORDER.test(trimToDirective(body))) return 'directive';
  if (isOneOffRequest(body) && !FUTURE_SCOPE.test(sentence) && !RECURRING_TRIGGER.test(body)) return 'directive';
  const starts = listDirectiveStarts(body.replace(/ so that .*/i, ''));
  const hasStart = (pattern: TextPattern) => starts.some((start) => pattern.test(start));
  if (
    starts.some((start) => isAbsoluteDirective(start, body)) ||
    ABSOLUTE_STATEMENT.test(body) ||
    REPEATED_ORDER.test(body) ||
    NON_ENGLISH_RULE.test(body)
  )
    return 'rule';

  if (/^remember\b/i.test(body) && EVALUATION.test(body) && starts.filter(startsWithVerb).length === 0)
    return undefined;
  if (RULE_DECLARATION.test(body) || (isInShortPrompt && PROTECTED_PATH.test(trimToDirective(body)))) return 'rule';

  const prohibition = [...starts, sentence].find((start) => PROHIBITION_OPENING.test(start));
  const [isHabit, isStyle] = [
    hasStart(HABIT_OPENING),
    starts.some((start) => startsWithStyleVerb(start.replace(/^(?:only|consistently) /i, ''))),
  ];
  const isNominal =
    NOMINAL_DIRECTIVE.test(body) ||
    (CLASS_WIDE_DIRECTIVE.test(starts.at(-1) ?? '') && REQUEST_FRAME.test(body)) ||
    MODAL.test(body);
  const isDirective =
    prohibition !== undefined || isHabit || isStyle || starts.some(startsWithVerb) || REQUEST_FRAME.test(body);
  if (!isDirective && !isNominal && !FUTURE_SCOPE.test(sentence))
    return REVOCATION.test(body) || CONTRAST.test(body) ? 'directive' : undefined;

  if (REMARK.test(body) && !REQUEST_FRAME.test(body)) return undefined;
  const isRecurring = RECURRING_SCOPE.test(sentence);
  const isGeneric = GENERIC_OBJECT.test(body) || OWN_CODE.test(body);
  const isAnnounced = NORM_NOUN.test(context) || FUTURE_SCOPE.test(context);
  const isParticular = PARTICULAR_REFERENCE.test(body);
  const isRule =
    (FUTURE_SCOPE.test(sentence.replace(PURPOSE_CLAUSE, '')) && (isDirective || isNominal || isGeneric)) ||
    (isHabit &&
      (isRecurring || body.length <= MAX_HABIT_CHARACTERS) &&
      (isRecurring ||
        isGeneric ||
        isCorrection ||
        CONTRAST.test(body) ||
        (HABIT_OPENING.test(body) && !isParticular))) ||
    (prohibition !== undefined &&
      (isRecurring ||
        ((standsAlone || (isInShortPrompt && /^(?:stop|quit)/i.test(prohibition))) &&
          [trimToDirective(body), sentence].includes(prohibition) &&
          !PARTICULAR_REFERENCE.test(prohibition) &&
          ((prompt.length <= MAX_REMARK_CHARACTERS &&
            PLURAL_NOUN.test(prohibition) &&
            !/\d| (?:until|till|without|additional|more|extra) /.test(prohibition)) ||
            /^(?:stop|quit|\S+ (?:not )?use)\b/i.test(prohibition))))) ||
    (isStyle && isRecurring) ||
    (standsAlone && STYLE_ONLY_OPENING.test(trimToDirective(body)) && !isParticular) ||
    (isStyle &&
      standsAlone &&
      (isCorrection || CONTRAST.test(body)) &&
      /^(?:use|prefer) [^\d\s]{2}/i.test(trimToDirective(body)) &&
      !isParticular) ||
    ((isStyle || isNominal) &&
      (CLASS_WIDE_DIRECTIVE.test(body) ||
        (isGeneric && (isAnnounced || isRecurring || NORM_NOUN.test(body) || OWN_CODE.test(body))))) ||
    (isGeneric && ABSOLUTE_MODAL.test(body)) ||
    (isDirective && RECURRING_TRIGGER.test(body) && !/^(?:th(?:e|is|at)|it|before I)\b/i.test(body)) ||
    (isStyle && isAnnounced && /(?<!\w)['"`‘“]\S+['"`’”]/.test(body));
  return isRule ? 'rule' : 'directive';
}

/**
 * Returns whether `sentence`, which has the form of a rule, is likely to outlast its task. The more text surrounds it,
 * the more likely it specifies the product, so the more explicit it must be or the more it must concern how to work.
 * `isAtEdge` is true for the first and last sentences, where a user adds their own words to a specification.
 */
export function hasLastingEvidence(
  sentence: string,
  context: string,
  promptLength: number,
  isAtEdge: boolean,
): boolean {
  if (promptLength - sentence.length <= MAX_SURROUNDING_CHARACTERS) return true;
  if (FUTURE_SCOPE.test(sentence) || NON_ENGLISH_RULE.test(sentence) || RULE_DECLARATION.test(sentence)) return true;
  const directive = trimToDirective(sentence);
  const isAboutPractice = mentionsWorkPractice(sentence) || GENERIC_OBJECT.test(sentence) || OWN_CODE.test(sentence);
  if (promptLength > MAX_CONVERSATIONAL_CHARACTERS)
    return (
      isAtEdge &&
      ABSOLUTE_OPENING.test(directive) &&
      (isAboutPractice || directive.length <= MAX_SURROUNDING_CHARACTERS)
    );
  return (
    isAboutPractice ||
    LASTING_WORDING.test(sentence) ||
    RECURRING_SCOPE.test(sentence) ||
    NORM_NOUN.test(`${sentence} ${context}`) ||
    FUTURE_SCOPE.test(context) ||
    isPersonalStatement(sentence)
  );
}
