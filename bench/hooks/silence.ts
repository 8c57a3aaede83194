// Measures how often the prompt hook is silent on real prompts. See docs/continuity.md.
// Usage: node bench/hooks/silence.ts REPOSITORY [tuning|held-out], where REPOSITORY is a full clone of entireio/cli.
import { runCommand, stopHomeServers } from '../support/program.ts';
import { formatMarkdownTable } from '../support/report.ts';
import { cloneRepository, createIsolatedEnvironment, installCtxos, runBenchGit } from '../support/workspace.ts';
import labels from './prompt-labels.json' with { type: 'json' };
import { listPrompts, type SampledPrompt } from './prompt-sample.ts';

const [repository, split = 'held-out'] = process.argv.slice(2);
if (!repository || (split !== 'tuning' && split !== 'held-out'))
  throw new Error('Usage: node bench/hooks/silence.ts REPOSITORY [tuning|held-out]');

const [{ program }, cwd] = [installCtxos(), cloneRepository(repository)];
const processOptions = { cwd, env: createIsolatedEnvironment({ CTXOS_PROMPT_TIMEOUT_MS: '120000' }) };

/** Returns the code that the hook attaches to `text`. A prompt that is not the first of its chat follows a greeting. */
async function findAttachedCode({ text, isFirst }: SampledPrompt): Promise<string | undefined> {
  const sessionId = crypto.randomUUID();
  const runHook = (prompt: string) =>
    runCommand(program, ['hook', 'prompt'], {
      ...processOptions,
      stdin: JSON.stringify({ session_id: sessionId, prompt }),
    });
  if (!isFirst) await runHook('hello');
  const context: string = JSON.parse((await runHook(text)).stdout).hookSpecificOutput?.additionalContext ?? '';
  return context.match(/^ctxos (searched|looked up) [\s\S]*/m)?.[0];
}

const head = runBenchGit(cwd, 'rev-parse', 'HEAD').trim();
const prompts = listPrompts(repository, split).slice(0, labels.sampleSize);
const attachedTexts = new Map<SampledPrompt, string | undefined>();
// Each prompt runs in a chat that has no code yet, on the default branch in the middle of the prompt's month.
for (const [month, monthPrompts] of Map.groupBy(prompts, ({ createdAt }) => createdAt.slice(0, 7))) {
  const commit = runBenchGit(cwd, 'rev-list', '-1', '--first-parent', `--before=${month}-15T00:00Z`, head).trim();
  runBenchGit(cwd, 'checkout', '--quiet', '--force', commit);
  for (const prompt of monthPrompts) attachedTexts.set(prompt, await findAttachedCode(prompt));
}
await stopHomeServers(processOptions);

function formatRow(label: string, group: readonly SampledPrompt[]): string[] {
  const answered = group.filter((prompt) => attachedTexts.get(prompt));
  const hits = answered.filter((prompt) =>
    prompt.touchedPaths.some((path) => attachedTexts.get(prompt)?.includes(`\n\n${path}:`)),
  );
  const silentCount = group.length - answered.length;
  const silentCell = `${silentCount} (${Math.round((100 * silentCount) / group.length)}%)`;
  return [label, String(group.length), silentCell, String(answered.length), String(hits.length)];
}

const needsCode = ({ id }: SampledPrompt) => labels.needsCode[split].includes(id);
const codePrompts = prompts.filter(needsCode);
const rows = [
  formatRow(
    'need no code',
    prompts.filter((prompt) => !needsCode(prompt)),
  ),
  formatRow('need code', codePrompts),
  formatRow(
    'need code, first in their chat',
    codePrompts.filter(({ isFirst }) => isFirst),
  ),
];
console.log(formatMarkdownTable([`Prompts (${split})`, 'Count', 'Silent', 'Attached', 'With a changed file'], rows));
