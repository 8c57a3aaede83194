// Recall@10 through `ctxos import` and the `recall` tool, with its default limit and budget.
// Usage: node bench/recall/quality.ts DATA [--model DIRECTORY] [--set LoCoMo|BEAM]
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { runCommand, startServer } from '../support/program.ts';
import { computeMedian, describeHardware, formatNumber } from '../support/report.ts';
import { countTokens } from '../support/tokens.ts';
import { createIsolatedEnvironment, createTempDirectory, installCtxos, runBenchGit } from '../support/workspace.ts';
import { type Answer, formatMeanPercent, formatRecallTable, readChats } from './datasets.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string' }, set: { type: 'string' } },
});
const { program } = installCtxos();
const answers: (Answer & { text: string; wallMs: number })[] = [];

for (const chat of readChats(positionals[0] ?? '').filter(({ set }) => !values.set || set === values.set)) {
  const processOptions = { cwd: createTempDirectory('base'), env: createIsolatedEnvironment() };
  runBenchGit(processOptions.cwd, 'init', '-q');
  const file = join(createTempDirectory('chat'), 'chat.jsonl');
  writeFileSync(file, chat.turns.map((turn) => `${JSON.stringify(turn)}\n`).join(''));
  await runCommand(program, ['import', file], processOptions);
  if (values.model) await runCommand(program, ['models', 'install', resolve(values.model)], processOptions);
  const server = await startServer(program, ['mcp'], processOptions);
  // The server uses only lexical search until it has loaded the model.
  while (values.model && !(await server.call('ops', { action: 'models.status' })).text.includes('loaded'))
    await server.call('recall', { query: 'anything' });
  for (const question of chat.questions) {
    const { text, wallMs } = await server.call('recall', { query: question.text });
    const ids = Array.from(text.matchAll(/^\[[^/\]]+\/([^\]]+)\]/gm), ([, id = '']) => id);
    answers.push({ chat, question, ids, text, wallMs });
  }
  await server.close();
}

// Excerpts are scored only on answers that occur verbatim in a returned evidence turn.
const quotable = answers.flatMap(({ chat, question, ids, text }) => {
  const answer = question.answer?.toLowerCase() ?? '';
  const isQuoted = chat.turns.some(
    (turn) => ids.includes(turn.id) && question.evidence.includes(turn.id) && turn.text.toLowerCase().includes(answer),
  );
  return answer && isQuoted ? Number(text.toLowerCase().includes(answer)) : [];
});
const tokens = answers.map(({ text }) => countTokens(text));
console.log(`${describeHardware()}\n\n${formatRecallTable(answers)}\n`);
console.log(
  `Reply tokens: median ${computeMedian(tokens)}, max ${Math.max(...tokens)}. Median ${formatNumber(computeMedian(answers.map(({ wallMs }) => wallMs)))} ms.`,
);
console.log(
  `Of ${quotable.length} answers that occur verbatim in a hit, the reply shows ${formatMeanPercent(quotable)}%.`,
);
