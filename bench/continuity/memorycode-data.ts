// Loads MemoryCode's dialogues, and grades a brief against the rules that are current after the last sitting.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

interface RawDialogue {
  readonly context: { mentor: string; mentee: string };
  /** For each sitting, the `[rule, version]` pairs that it states, or `[-1]`. */
  readonly instructions: ([number, number] | -1)[][];
  readonly sessions: { type: string[]; topic: string[]; text: string }[];
}

export interface Message {
  readonly role: 'user' | 'assistant';
  text: string;
}

interface RuleStatement {
  readonly rule: number;
  /** The data set's own wording, such as `always start method names with 'o_'`. */
  readonly topic: string;
  readonly sittingText: string;
}

export interface Dialogue {
  /** The mentor is the user. */
  readonly sittings: Message[][];
  readonly statements: RuleStatement[];
}

/** For each word of a topic that identifies its rule, the wordings that a statement of it can have. */
const KEY_PATTERNS: [topicWord: RegExp, wording: RegExp][] = [
  [/argument/, /argument|parameter/i],
  [/function(?! argument)/, /function/i],
  [/method/, /method/i],
  [/variable/, /variable/i],
  [/attribute/, /attribute/i],
  [/ class/, /\bclass/i],
  [/UPPERCASE/i, /upper.?case|capital|caps/i],
  [/camel/i, /camel/i],
  [/snake/i, /snake/i],
  [/annotation/, /annotat|type hint/i],
  [/ try /, /\btry\b/i],
  [/assert/, /assert/i],
  [/docstring/, /docstring/i],
  [/comment/, /comment/i],
  [/digit/, /digit/i],
];
const PROVENANCE_LENGTH = 40;

const collapseWhitespace = (text: string) => text.replace(/\s+/g, ' ');

function parseMessages(text: string, { mentor, mentee }: RawDialogue['context']): Message[] {
  const messages: Message[] = [];
  for (const line of text.split('\n')) {
    const [, name, words = line] = line.match(/^\W*([^:*]{1,30})\**: *(.*)/) ?? [];
    const role = name === mentor ? 'user' : name === mentee ? 'assistant' : undefined;
    const lastMessage = messages.at(-1);
    // Quotation marks around a whole turn are the script's notation for speech.
    if (role) messages.push({ role, text: words.trim().replace(/^"(.*)"$/, '$1') });
    else if (lastMessage && line.trim()) lastMessage.text += `\n${line.trim()}`;
  }
  return messages;
}

export function loadDialogue(directory: string, number: number): Dialogue {
  const raw: RawDialogue = JSON.parse(readFileSync(join(directory, `dialogue_${number}.json`), 'utf8'));
  return {
    sittings: raw.sessions.map(({ text }) => parseMessages(text, raw.context)),
    statements: raw.sessions.flatMap(({ type, topic, text }, sitting) =>
      topic
        .filter((_, index) => type[index]?.startsWith('instruction'))
        .map((ruleTopic, index) => {
          const pair = raw.instructions[sitting]?.[index];
          if (!Array.isArray(pair)) throw new Error(`Dialogue ${number} has no rule for "${ruleTopic}".`);
          return { rule: pair[0], topic: ruleTopic, sittingText: collapseWhitespace(text) };
        }),
    ),
  };
}

/** Returns whether `quotation` comes from the sitting of `statement`, and has the rule's subject and literal value. */
export function isStatedBy({ topic, sittingText }: RuleStatement, quotation: string): boolean {
  const literal = topic.match(/'@?([^']+)'/)?.[1];
  return (
    KEY_PATTERNS.every(([topicWord, wording]) => !topicWord.test(topic) || wording.test(quotation)) &&
    (!literal || new RegExp(`(?<!\\w)${RegExp.escape(literal)}(?!\\w)`).test(quotation)) &&
    sittingText.includes(collapseWhitespace(quotation).slice(0, PROVENANCE_LENGTH))
  );
}

/** `outdated` lists the replaced rules that `quotations` state without their replacement. */
export function gradeQuotations({ statements }: Dialogue, quotations: readonly string[]) {
  const isShown = (statement: RuleStatement) => quotations.some((quotation) => isStatedBy(statement, quotation));
  const grade = { shown: [] as RuleStatement[], missing: [] as RuleStatement[], outdated: [] as RuleStatement[] };
  for (const versions of Map.groupBy(statements, ({ rule }) => rule).values()) {
    const current = versions.at(-1) as RuleStatement;
    if (versions.some((version) => version.topic === current.topic && isShown(version))) grade.shown.push(current);
    else {
      grade.missing.push(current);
      grade.outdated.push(...versions.filter(isShown).slice(-1));
    }
  }
  return grade;
}
