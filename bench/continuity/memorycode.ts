// Plays each sitting of MemoryCode's dialogues as a chat through the hooks, and grades what the next chat is given.
// Usage: node bench/continuity/memorycode.ts DATASET_DIRECTORY [--split tuning|held-out] [--every N] [--built]
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatMarkdownTable } from '../support/report.ts';
import { countTokens } from '../support/tokens.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, createTempDirectory, installCtxos } from '../support/workspace.ts';
import { type Dialogue, gradeQuotations, loadDialogue, type Message } from './memorycode-data.ts';

const DIALOGUE_COUNT = 360;
const MAX_CONTEXT_TOKENS = 2500;
const DAY_MS = 86_400_000;
const LENGTH_GROUPS = [
  [1, 5],
  [10, 30],
  [40, 50],
  [100, 100],
  [1, 100],
] as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    split: { type: 'string', default: 'held-out' },
    every: { type: 'string', default: '1' },
    built: { type: 'boolean' },
  },
});
const [directory] = positionals;
if (!directory) throw new Error("Pass MemoryCode's dataset directory.");
const [command, ...leadingArgs] = values.built ? BUILT_CTXOS : installCtxos().program;
const env = createIsolatedEnvironment();

function runHook(event: string, input: object): string {
  const args = [...leadingArgs, 'hook', event, '--host', 'claude-code'];
  const output = execFileSync(command, args, { env, input: JSON.stringify(input), encoding: 'utf8' });
  return JSON.parse(output).hookSpecificOutput?.additionalContext ?? '';
}

function formatTranscript(sessionId: string, messages: readonly Message[], startTime: number): string {
  const uuids = messages.map(() => randomUUID());
  return messages
    .map(({ role, text }, index) => {
      const [uuid, parentUuid = null, timestamp] = [uuids[index], uuids[index - 1], new Date(startTime + index * 1000)];
      return `${JSON.stringify({ type: role, uuid, parentUuid, sessionId, timestamp, message: { role, content: text } })}\n`;
    })
    .join('');
}

/** Returns the next chat's brief and the context of its first prompt, a greeting. Sittings are half a day apart, and each is captured by one stop hook. */
function playDialogue({ sittings }: Dialogue): string[] {
  const [cwd, transcriptDirectory] = [createTempDirectory('base'), createTempDirectory('transcripts')];
  for (const [index, messages] of sittings.entries()) {
    const sessionId = randomUUID();
    const path = join(transcriptDirectory, `${sessionId}.jsonl`);
    writeFileSync(path, formatTranscript(sessionId, messages, Date.now() - ((sittings.length - index) * DAY_MS) / 2));
    runHook('stop', { cwd, session_id: sessionId, transcript_path: path });
  }
  const nextChat = { cwd, session_id: randomUUID() };
  return [runHook('session-start', nextChat), runHook('prompt', { ...nextChat, prompt: 'hi' })];
}

// Only odd-numbered dialogues are used. The word lists were tuned on those whose number modulo 4 is 1.
const results = [];
for (let number = values.split === 'tuning' ? 1 : 3; number < DIALOGUE_COUNT; number += 4 * Number(values.every)) {
  const dialogue = loadDialogue(directory, number);
  const [brief = '', promptContext] = playDialogue(dialogue);
  const context = `${brief}\n${promptContext}`;
  const tokenCount = countTokens(context);
  if (tokenCount > MAX_CONTEXT_TOKENS) throw new Error(`The context of dialogue ${number} has ${tokenCount} tokens.`);
  const quotations = context.split('\n').flatMap((line) => line.match(/"(.*)"/)?.[1] ?? []);
  const { shown, missing, outdated } = gradeQuotations(dialogue, quotations);
  for (const { topic } of outdated) console.error(`Dialogue ${number} shows the outdated rule "${topic}" alone.`);
  const ruleCount = shown.length + missing.length;
  results.push({
    length: dialogue.sittings.length,
    tokenCount,
    briefTokenCount: countTokens(brief),
    ruleCount,
    shownCount: shown.length,
    outdatedCount: outdated.length,
  });
}

const rows = [];
for (const [minLength, maxLength] of LENGTH_GROUPS) {
  const group = results.filter(({ length }) => length >= minLength && length <= maxLength);
  const sumField = (key: keyof (typeof group)[number]) => group.reduce((sum, result) => sum + result[key], 0);
  const percentage = ((100 * sumField('shownCount')) / sumField('ruleCount')).toFixed(1);
  rows.push([
    minLength === maxLength ? String(minLength) : `${minLength} to ${maxLength}`,
    ...[
      group.length,
      sumField('ruleCount'),
      `${sumField('shownCount')} (${percentage}%)`,
      sumField('outdatedCount'),
    ].map(String),
    ...(['briefTokenCount', 'tokenCount'] as const).map((key) =>
      String(Math.max(...group.map((result) => result[key]))),
    ),
  ]);
}
const header = [
  'sittings',
  'dialogues',
  'current rules',
  'given',
  'outdated, without replacement',
  'largest brief, tokens',
  'with the first prompt',
];
console.log(formatMarkdownTable(header, rows));
