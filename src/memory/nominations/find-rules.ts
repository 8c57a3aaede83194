// Finds the lasting rules and corrections in a prompt.

import {
  classifySentence,
  hasLastingEvidence,
  isAnnouncement,
  isLimited,
  MAX_REMARK_CHARACTERS,
  MAX_SHORT_PROMPT_CHARACTERS,
  trimToDirective,
} from './classify-sentence.ts';
import { isOneOffRequest, isQuestionSentence, stripOpening } from './grammar.ts';
import { isInformalStatement } from './informal-statements.ts';
import { CORRECTION_OPENING, PRONOUN_OBJECT, RETRACTION } from './rule-patterns.ts';
import { listTypedSentences } from './typed-text.ts';

export interface RuleCandidate {
  /** The user's words. Sentences between a pronoun and its antecedent are replaced with `…`. */
  readonly text: string;
  /** If false, it is nominated only if it updates or revokes an earlier rule. */
  readonly isRule: boolean;
}

const MAX_SENTENCE_CHARACTERS = 320;
/** The number of sentences on each side that can announce a rule, or hold a pronoun's antecedent. */
const CONTEXT_SENTENCES = 2;

/** Returns whether `prompt` starts by taking back the previous prompt. */
export const isRetraction = (prompt: string) =>
  RETRACTION.test(stripOpening(prompt.slice(0, MAX_SENTENCE_CHARACTERS).replace(CORRECTION_OPENING, '')));

/** Returns the directives that the user typed in `prompt`, in order, except those limited to the current work. */
export function findRuleCandidates(prompt: string): RuleCandidate[] {
  const sentences = listTypedSentences(prompt).filter(({ length }) => length <= MAX_SENTENCE_CHARACTERS);
  const isShortPrompt = prompt.length <= MAX_SHORT_PROMPT_CHARACTERS;
  const requests = sentences.length > 1 ? sentences.filter(isOneOffRequest) : [];
  const candidates = new Map<number, RuleCandidate>();
  for (const [index, sentence] of sentences.entries()) {
    if (sentence.endsWith(':') || isLimited(sentence)) continue;
    const hasTask = requests.some((request) => request !== sentence);
    const isRemark = !hasTask && prompt.length <= MAX_REMARK_CHARACTERS;
    const isInformal = isShortPrompt && isInformalStatement(sentence, { isRemark, hasTask });
    if (!isInformal && isQuestionSentence(sentence)) continue;
    const start = Math.max(0, index - CONTEXT_SENTENCES);
    const context = sentences
      .slice(start, index + CONTEXT_SENTENCES + 1)
      .toSpliced(index - start, 1)
      .join(' ');
    const form = isInformal ? 'rule' : classifySentence(sentence, context, { length: prompt.length, hasTask });
    if (!form) continue;
    const isAtEdge = index < CONTEXT_SENTENCES || index >= sentences.length - CONTEXT_SENTENCES;
    const kind = form === 'rule' && hasLastingEvidence(sentence, context, prompt.length, isAtEdge) ? form : 'directive';
    const text = trimToDirective(sentence);
    const hasPronounObject =
      PRONOUN_OBJECT.test(text) && /^(?:[^\s,:]+ ){0,6}$/.test(text.slice(0, text.search(PRONOUN_OBJECT)));
    if (kind === 'directive' || !hasPronounObject) {
      if (!isAnnouncement(text)) candidates.set(index, { text, isRule: kind === 'rule' });
      continue;
    }
    // The rule is about an earlier sentence, so the quotation includes it.
    const antecedentIndex = [...candidates.keys()].findLast((key) => key >= start) ?? index - 1;
    const antecedent = candidates.get(antecedentIndex);
    const antecedentText = antecedent?.text ?? stripOpening(sentences[antecedentIndex] ?? '');
    const isAntecedentNeeded = antecedent ? !antecedent.isRule : /^(?:always|never) \w+ (?:it|them)\b/i.test(text);
    if (isAnnouncement(text) && (!isAntecedentNeeded || isAnnouncement(antecedentText))) continue;
    const separator = antecedentIndex === index - 1 ? ' ' : ' … ';
    candidates.delete(antecedentIndex);
    candidates.set(index, { text: antecedentText ? antecedentText + separator + sentence : text, isRule: true });
  }
  return [...candidates.values()];
}
