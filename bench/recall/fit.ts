// Fits the chat turn ranker, reports its recall on held-out conversations, and writes its weights.
// Usage: node bench/recall/fit.ts DATA. If a model is installed in CTXOS_HOME, the hybrid network is fitted too.
import { writeFileSync } from 'node:fs';
import { parseRecallQuery } from '../../src/memory/recall/query.ts';
import { DEFAULT_ROUTING } from '../../src/memory/recall/routing.ts';
import { extractTurnFeatures } from '../../src/memory/recall/turns/features.ts';
import type { RankerNetwork } from '../../src/memory/recall/turns/network.ts';
import { rankTurns } from '../../src/memory/recall/turns/rank.ts';
import { TurnSearch } from '../../src/memory/recall/turns/search.ts';
import shipped from '../../src/memory/recall/turns/weights.json' with { type: 'json' };
import { type Chat, formatRecallTable, readChats } from './datasets.ts';
import { createSimilarityScorer, getChatCorpus } from './similarity.ts';
import { trainNetwork } from './train.ts';

const FOLD_COUNT = 5;
const HYPERPARAMETERS = { units: 8, epochs: 12, decay: 0.003 };

function buildExamples(
  chat: Chat,
  chatIndex: number,
  computeSimilarities?: (question: string, chat: Chat) => Float32Array,
) {
  const corpus = getChatCorpus(chat);
  return chat.questions.map((question) => {
    const search = new TurnSearch(
      corpus,
      parseRecallQuery(question.text, [corpus]),
      computeSimilarities?.(question.text, chat),
    );
    const candidates = search.selectCandidates();
    const gold = candidates.flatMap((turn, row) => (question.evidence.includes(chat.turns[turn]?.id ?? '') ? row : []));
    // BEAM has a quarter as many questions.
    const weight = ((chat.set === 'BEAM' ? 2 : 1) * gold.length) / question.evidence.length;
    return {
      chat,
      question,
      search,
      gold,
      weight,
      rows: extractTurnFeatures(search, candidates),
      fold: chatIndex % FOLD_COUNT,
    };
  });
}

function crossValidateAndFit(examples: ReturnType<typeof buildExamples>): RankerNetwork {
  const featureNames = Object.keys(examples[0]?.rows[0] ?? {});
  const networks = Array.from({ length: FOLD_COUNT }, (_, heldOutFold) =>
    trainNetwork(
      examples.filter(({ fold }) => fold !== heldOutFold),
      featureNames,
      HYPERPARAMETERS,
    ),
  );
  const answers = examples.map(({ chat, question, search, fold }) => {
    const ranked = rankTurns(search, DEFAULT_ROUTING.floor, networks[fold]);
    return { chat, question, ids: ranked.map(({ entry }) => chat.turns[entry]?.id ?? '') };
  });
  console.log(formatRecallTable(answers));
  return trainNetwork(examples, featureNames, HYPERPARAMETERS);
}

const [dataDirectory = ''] = process.argv.slice(2);
const chats = readChats(dataDirectory);
const computeSimilarities = await createSimilarityScorer(dataDirectory, chats);
const weights = {
  lexical: crossValidateAndFit(chats.flatMap((chat, index) => buildExamples(chat, index))),
  hybrid: computeSimilarities
    ? crossValidateAndFit(chats.flatMap((chat, index) => buildExamples(chat, index, computeSimilarities)))
    : shipped.hybrid,
};
writeFileSync(
  new URL('../../src/memory/recall/turns/weights.json', import.meta.url),
  JSON.stringify(weights, null, 1).replace(/\n {3,}(?=[-\d\]])/g, ''),
);
