// Measures nominations on model-written statements, and whether a later prompt finds those that are not nominated.
// Usage: node bench/continuity/statements.ts [--built]
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { findRuleCandidates } from '../../src/memory/nominations/find-rules.ts';
import { formatMarkdownTable } from '../support/report.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, createTempDirectory, installCtxos } from '../support/workspace.ts';

const [command, ...leadingArgs] = process.argv.includes('--built') ? BUILT_CTXOS : installCtxos().program;
const env = createIsolatedEnvironment({ CTXOS_PROMPT_TIMEOUT_MS: '60000' });
const cwd = createTempDirectory('base');
const [, ...lines] = readFileSync(new URL('statements.tsv', import.meta.url), 'utf8')
  .trim()
  .split('\n');
const entries = lines.map((line) => {
  const [split, kind, statement = '', laterPrompt] = line.split('\t');
  const isNominated = findRuleCandidates(statement).some(({ isRule }) => isRule);
  return { split, isLasting: kind === 'lasting', statement, laterPrompt, isNominated };
});

/** Submits `prompt` as the first of a new chat, and returns the hook's text. */
function submitPrompt(prompt: string): string {
  const input = JSON.stringify({ cwd, session_id: randomUUID(), prompt });
  const output = execFileSync(command, [...leadingArgs, 'hook', 'prompt'], { env, input, encoding: 'utf8' });
  return JSON.parse(output).hookSpecificOutput?.additionalContext ?? '';
}

const missedEntries = entries.filter(({ isNominated, laterPrompt }) => laterPrompt && !isNominated);
for (const { statement } of missedEntries) submitPrompt(statement);
const foundEntries = missedEntries.filter(({ statement, laterPrompt = '' }) =>
  submitPrompt(laterPrompt).includes(statement),
);

const rows = ['tuning', 'held-out'].map((split) => {
  const formatShare = (group: typeof entries, predicate: (entry: (typeof entries)[number]) => boolean) => {
    const splitGroup = group.filter((entry) => entry.split === split);
    return `${splitGroup.filter(predicate).length} of ${splitGroup.length}`;
  };
  return [
    split,
    ...[true, false].map((isLasting) =>
      formatShare(
        entries.filter((entry) => entry.isLasting === isLasting),
        ({ isNominated }) => isNominated,
      ),
    ),
    formatShare(missedEntries, (entry) => foundEntries.includes(entry)),
  ];
});
console.log(
  formatMarkdownTable(['split', 'lasting, nominated', 'one-off, nominated', 'missed, found by a later prompt'], rows),
);
