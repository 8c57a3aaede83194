import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChatTurn } from '../../src/memory/archive/archive.ts';
import { formatMarkdownTable } from '../support/report.ts';

export interface Question {
  text: string;
  category: string;
  /** The ids of the turns that answer it, as the set's authors labelled them. */
  evidence: string[];
  answer?: string;
}

export interface Chat {
  set: 'LoCoMo' | 'BEAM';
  name: string;
  turns: ChatTurn[];
  questions: Question[];
}

interface LocomoSample {
  sample_id: string;
  conversation: Record<string, string | { speaker: string; dia_id: string; text: string }[]>;
  qa: { question: string; answer?: string | number; evidence: string[]; category: number }[];
}

type BeamBatch = { turns: { role: string; id: number; content: string; time_anchor?: string }[][] };
type BeamQuestions = Record<string, { question: string; source_chat_ids?: unknown }[]>;

const LOCOMO_CATEGORIES = ['multi-hop', 'temporal', 'open-domain', 'single-hop'];

const readJson = <T>(...path: string[]): T => JSON.parse(readFileSync(join(...path), 'utf8'));
const toIsoTime = (text: string) => new Date(`${text} UTC`).toISOString();

/** Drops evidence ids that match no turn, and then questions with no evidence. */
function withEvidence(chat: Chat): Chat {
  const ids = new Set(chat.turns.map(({ id }) => id));
  const questions = chat.questions.map((entry) => ({
    ...entry,
    evidence: [...new Set(entry.evidence)].filter((id) => ids.has(id)),
  }));
  return { ...chat, questions: questions.filter(({ evidence }) => evidence.length > 0) };
}

function parseLocomoChat({ sample_id: name, conversation, qa }: LocomoSample): Chat {
  const turns = Object.entries(conversation).flatMap(([key, session]) => {
    if (!Array.isArray(session)) return [];
    const time = toIsoTime(String(conversation[`${key}_date_time`]).replace(/(.*) on (.*)/, '$2 $1'));
    return session.map(({ speaker, dia_id: id, text }) => ({ conversation: name, id, speaker, time, text }));
  });
  const questions = qa
    .filter(({ category }) => category <= 4)
    .map(({ question, answer, evidence, category }) => ({
      text: question,
      category: LOCOMO_CATEGORIES[category - 1] ?? '',
      answer: answer?.toString(),
      evidence: evidence.flatMap((ids) => ids.match(/D\d+:\d+/g) ?? []),
    }));
  return { set: 'LoCoMo', name, turns, questions };
}

const collectIds = (value: unknown): string[] =>
  typeof value === 'object'
    ? Object.values(value ?? {}).flatMap(collectIds)
    : value === undefined
      ? []
      : [String(value)];

function readBeamChat(directory: string, name: string): Chat {
  let time: string | undefined;
  const messages = readJson<BeamBatch[]>(directory, 'chat.json').flatMap((batch) => batch.turns.flat());
  const turns = messages.map(({ role, id, content, time_anchor: anchor }) => {
    time = anchor ? toIsoTime(anchor.replaceAll('-', ' ')) : time;
    // Strips the dataset generator's numbering suffix, which real chats lack and the ranker must not learn.
    return { conversation: name, id: String(id), speaker: role, time, text: content.replace(/\s*->->.*$/, '') };
  });
  const questions = Object.entries(
    readJson<BeamQuestions>(directory, 'probing_questions', 'probing_questions.json'),
  ).flatMap(([category, list]) =>
    list.map((entry) => ({ text: entry.question, category, evidence: collectIds(entry.source_chat_ids) })),
  );
  return { set: 'BEAM', name, turns, questions };
}

/** LoCoMo's first five conversations from `locomo10.json`, and BEAM's 100K chats 1 to 10 from `beam/N/`. */
export function readChats(directory: string): Chat[] {
  const locomo = readJson<LocomoSample[]>(directory, 'locomo10.json').slice(0, 5).map(parseLocomoChat);
  const beam = Array.from({ length: 10 }, (_, index) =>
    readBeamChat(join(directory, 'beam', String(index + 1)), `beam-${index + 1}`),
  );
  return [...locomo, ...beam].map(withEvidence);
}

export const formatMeanPercent = (values: readonly number[]) =>
  ((100 * values.reduce((sum, value) => sum + value, 0)) / values.length).toFixed(1);

export interface Answer {
  chat: Chat;
  question: Question;
  /** Best first. */
  ids: string[];
}

/** Recall at 1, 5 and 10 for each set, and for each of its categories. */
export function formatRecallTable(answers: readonly Answer[]): string {
  const groups = new Map<string, Answer[]>();
  for (const answer of answers) {
    for (const name of [answer.chat.set, `${answer.chat.set}, ${answer.question.category}`])
      groups.set(name, [...(groups.get(name) ?? []), answer]);
  }
  const computeRecallAtK = (k: number, { question: { evidence }, ids }: Answer) =>
    evidence.filter((id) => ids.slice(0, k).includes(id)).length / evidence.length;
  const rows = [...groups].map(([name, group]) => [
    name,
    group.length,
    ...[1, 5, 10].map((k) => formatMeanPercent(group.map((answer) => computeRecallAtK(k, answer)))),
  ]);
  return formatMarkdownTable(['questions', 'number', 'Recall@1', 'Recall@5', 'Recall@10'], rows);
}
