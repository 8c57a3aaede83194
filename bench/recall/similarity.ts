import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { EmbeddingEncoder } from '../../src/memory/embeddings/encoder.ts';
import {
  computeNormalizedSimilarity,
  type EmbeddingVector,
  getModelDirectory,
  readInstalledModel,
} from '../../src/memory/embeddings/model.ts';
import { RecallCorpus } from '../../src/memory/recall/corpus.ts';
import { IndexSegment } from '../../src/memory/recall/segment.ts';
import { generateTurnEntries } from '../../src/memory/recall/turns/entry.ts';
import { replaceSpeakerNames } from '../../src/memory/recall/turns/search.ts';
import type { Chat } from './datasets.ts';

const corpora = new Map<Chat, RecallCorpus>();

export function getChatCorpus(chat: Chat): RecallCorpus {
  const corpus =
    corpora.get(chat) ??
    new RecallCorpus([
      IndexSegment.fromEntries(generateTurnEntries(chat.turns.map((turn, seq) => ({ ...turn, seq })))),
    ]);
  corpora.set(chat, corpus);
  return corpus;
}

/** Returns a function that computes each turn's similarity to a question. Vectors are cached in `dataDirectory`. */
export async function createSimilarityScorer(dataDirectory: string, chats: readonly Chat[]) {
  const model = readInstalledModel();
  if (!model) return undefined;
  const path = join(dataDirectory, `vectors-${model.hash}`);
  const vectors: Map<string, EmbeddingVector> = existsSync(path) ? deserialize(readFileSync(path)) : new Map();
  const encoder = new EmbeddingEncoder(getModelDirectory());
  const rewriteQuestion = (question: string, chat: Chat) => replaceSpeakerNames(question, getChatCorpus(chat));
  for (const chat of chats) {
    for (const text of [
      ...chat.turns.map(({ text }) => text),
      ...chat.questions.map(({ text }) => rewriteQuestion(text, chat)),
    ])
      if (!vectors.has(text)) vectors.set(text, await encoder.encode(text));
  }
  encoder.close();
  writeFileSync(path, serialize(vectors));
  return (question: string, chat: Chat) => {
    const query = vectors.get(rewriteQuestion(question, chat)) as EmbeddingVector;
    return Float32Array.from(chat.turns, ({ text }) => computeNormalizedSimilarity(query, vectors.get(text), model));
  };
}
