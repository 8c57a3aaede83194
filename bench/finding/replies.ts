// Scores the replies that the installed package returns over MCP, on a checkout of each case's commit.
// Usage: node bench/finding/replies.ts DATA [--every N] [SET_OR_REPO...]. The default is every case of `lite multi`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { decodeText, splitLines } from '../../src/text/text-file.ts';
import { startServer } from '../support/program.ts';
import { countTokens } from '../support/tokens.ts';
import { cloneRepository, createIsolatedEnvironment, installCtxos, runBenchGit } from '../support/workspace.ts';
import { getClonePath, loadCasesByRepo, type RetrievalCase } from './cases.ts';
import { computeAccuracy, Scoreboard } from './scores.ts';
import {
  listChangedHunks,
  listChangedTests,
  parseFindingPaths,
  parseShownSpans,
  scoreHunks,
  scoreHunksByText,
} from './working-set-scores.ts';

/** The default budget, and the most that a hook may add. */
const BUDGETS = [undefined, 2200];

const { values, positionals } = parseArgs({
  options: { every: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const [dataDirectory = '.', ...filter] = positionals;
const [{ program }, scoreboard] = [installCtxos(), new Scoreboard()];

function scoreReply(group: string, benchCase: RetrievalCase, text: string, cwd: string): void {
  const { set, gold, symbols, patch } = benchCase;
  // An intent that is taken for a question gets excerpts, from which no edit can be made.
  const spans = /^(Code|Weak matches) for /.test(text)
    ? parseShownSpans(text, (path) => splitLines(decodeText(readFileSync(join(cwd, path)))))
    : [];
  const [head = ''] = text.split('\n\n', 1);
  const listedSymbols = Array.from(head.matchAll(/^(\S+):\d+-\d+ (\S+)/gm), ([, path, name]) => `${path}#${name}`);
  scoreboard.record(group, {
    ...computeAccuracy(parseFindingPaths(text), Object.keys(gold)),
    ...(set === 'lite' && { function: listedSymbols.some((symbol) => symbols.includes(symbol)) }),
    ...(patch && scoreHunks(listChangedHunks(benchCase), spans)),
    ...(patch && scoreHunksByText(benchCase, text)),
    tokens: countTokens(text),
  });
  const changedTests = listChangedTests(benchCase);
  if (changedTests.length === 0) return;
  const words = new Set(text.split(/[\s,:]+/));
  scoreboard.record(`${group}, tests`, { 'test file': changedTests.some((path) => words.has(path)) });
}

for (const [repo, cases] of loadCasesByRepo(dataDirectory, filter.length > 0 ? filter : ['lite', 'multi'])) {
  // A shared server gives the same replies, but would parse every file of each checkout in the background.
  const env = createIsolatedEnvironment({ CTXOS_NO_SERVER: '1' });
  const cwd = cloneRepository(getClonePath(dataDirectory, repo));
  const server = await startServer(program, ['mcp'], { cwd, env });
  for (const benchCase of cases.filter((_, index) => index % Number(values.every) === 0)) {
    runBenchGit(cwd, 'checkout', '--quiet', '--force', '--detach', benchCase.commit);
    for (const budget of BUDGETS) {
      // Each call is a new chat, so that no code is omitted as already sent.
      const threadId = `${benchCase.id} ${budget}`;
      const { text } = await server.call('explore', { intent: benchCase.text, budget }, { threadId });
      for (const group of [benchCase.set, `${benchCase.set}/${repo}`])
        scoreReply(`${budget ?? 'default'}: ${group}`, benchCase, text, cwd);
    }
  }
  await server.close();
  console.error(
    String(scoreboard)
      .split('\n')
      .filter((line) => line.includes(`/${repo}`))
      .join('\n'),
  );
}
console.log(String(scoreboard));
