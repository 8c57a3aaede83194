// Measures nominations on real prompts: precision against model-made labels, and recall of SWE-Together's corrections.
// Usage: node bench/continuity/nominations.ts SWE_TOGETHER_TASKS_DIRECTORY REPOSITORY@COMMIT...
// Each COMMIT is on a branch of checkpoints in entireio/cli's format, or has SpecStory chats in its history.
// The COMMIT `refs` selects the checkpoints that have a ref of their own, and `refs-COMMIT` omits that commit's prompts.
// A nomination without a label is printed, and fails the run.
import { hash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findRuleCandidates } from '../../src/memory/nominations/find-rules.ts';
import { listCheckpointRefPrompts, listPrompts } from '../hooks/prompt-sample.ts';
import { formatMarkdownTable } from '../support/report.ts';
import { listSpecStoryPrompts } from './specstory-prompts.ts';

/** By the start of the SHA-256 of the nomination's text. */
interface Labels {
  readonly rule: string[];
  readonly correction: string[];
  readonly neither: string[];
}

const [tasksDirectory, ...sources] = process.argv.slice(2);
if (!tasksDirectory) throw new Error("Pass SWE-Together's tasks directory.");
const labels: Labels = JSON.parse(readFileSync(new URL('nomination-labels.json', import.meta.url), 'utf8'));

const findRules = (prompt: string) => findRuleCandidates(prompt).flatMap(({ text, isRule }) => (isRule ? text : []));

function measurePrecision(name: string, prompts: readonly string[]): string[] {
  const counts = { rule: 0, correction: 0, neither: 0 };
  const nominations = new Set(prompts.flatMap(findRules));
  for (const text of nominations) {
    const id = hash('sha256', text).slice(0, 8);
    const label = (['rule', 'correction', 'neither'] as const).find((key) => labels[key].includes(id));
    if (label) counts[label]++;
    else {
      console.error(`Unlabelled in ${name}: ${id} ${text}`);
      process.exitCode = 1;
    }
  }
  const precision = `${Math.round((100 * (counts.rule + counts.correction)) / nominations.size)}%`;
  return [name, ...[prompts.length, nominations.size, counts.rule, counts.correction].map(String), precision];
}

const chats = globSync('*/oracle_intents.json', { cwd: tasksDirectory }).map((path) => {
  const lines = readFileSync(join(tasksDirectory, dirname(path), 'oracle_session.jsonl'), 'utf8').split('\n');
  const turns: { turn: number; user_message?: string }[] = lines.filter(Boolean).map((line) => JSON.parse(line));
  const intents: { source_turn: number; intent_kind: string }[] = JSON.parse(
    readFileSync(join(tasksDirectory, path), 'utf8'),
  ).intents;
  const correctionTurns = new Set(
    intents.flatMap((intent) => (intent.intent_kind === 'correction' ? intent.source_turn : [])),
  );
  return turns.flatMap(({ turn, user_message: text }) =>
    text ? { text, isCorrection: correctionTurns.has(turn) } : [],
  );
});

const listTexts = (prompts: readonly { text: string }[]) => prompts.map(({ text }) => text);
const listAllTexts = (source: string): string[] => {
  const [path = '', commit] = source.split('@');
  if (commit?.startsWith('refs')) {
    const omittedCommit = commit.split('-')[1];
    const omittedPrompts = new Set(omittedCommit ? listAllTexts(`${path}@${omittedCommit}`) : []);
    return listCheckpointRefPrompts(path).filter((prompt) => !omittedPrompts.has(prompt));
  }
  const prompts = (['tuning', 'held-out'] as const).flatMap((split) => listTexts(listPrompts(path, split, commit)));
  return prompts.length > 0 ? prompts : listSpecStoryPrompts(path, commit ?? 'HEAD');
};
const rows = [measurePrecision('repositories', sources.flatMap(listAllTexts))];
console.log(
  formatMarkdownTable(['sample', 'prompts', 'nominations', 'lasting rules', 'other corrections', 'precision'], rows),
);
const corrections = chats.flat().filter(({ isCorrection }) => isCorrection);
const nominatedCount = corrections.filter(({ text }) => findRules(text).length > 0).length;
console.log(`\nSWE-Together: ${nominatedCount} of ${corrections.length} turns with a correction have a nomination.`);
