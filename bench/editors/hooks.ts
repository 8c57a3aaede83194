// One chat in each editor in turn, with a model that calls no ctxos tool.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createTempDirectory } from '../support/workspace.ts';
import { type BenchEditor, writeFiles } from './editors.ts';
import { callEditorTool, countOccurrences, type Harness, TOOL_NAMES } from './harness.ts';
import type { ModelStep } from './mock-model.ts';

interface EditorProfile {
  /** The name of the ctxos tool `name`, as the model sees it. */
  formatToolName(name: string): string;
  createReadStep(path: string): ModelStep;
  /** Relative to the home directory. */
  readonly transcriptGlob: string;
  /** The correction that the user types. */
  readonly correction: string;
}

const PROFILES: Record<BenchEditor, EditorProfile> = {
  'claude-code': {
    formatToolName: (name) => `mcp__ctxos__${name}`,
    createReadStep: (file_path) => callEditorTool('Read', { file_path }),
    transcriptGlob: '.claude/projects/*/*.jsonl',
    correction: 'No, we use pnpm.',
  },
  codex: {
    formatToolName: (name) => name,
    createReadStep: (path) => callEditorTool('exec_command', { cmd: `cat ${path}` }),
    transcriptGlob: '.codex/sessions/**/*.jsonl',
    correction: 'Never touch History.md.',
  },
  copilot: {
    formatToolName: (name) => `ctxos-${name}`,
    createReadStep: (path) => callEditorTool('view', { path }),
    transcriptGlob: '.copilot/session-state/*/events.jsonl',
    correction: 'Always write commit messages in German.',
  },
  gemini: {
    formatToolName: (name) => `mcp_ctxos_${name}`,
    createReadStep: (file_path) => callEditorTool('read_file', { file_path }),
    transcriptGlob: '.gemini/tmp/*/chats/*.jsonl',
    correction: 'From now on, indent with tabs.',
  },
  'opencode-1': {
    formatToolName: (name) => `ctxos_${name}`,
    createReadStep: (filePath) => callEditorTool('read', { filePath }),
    transcriptGlob: '.local/share/opencode/opencode.db',
    correction: 'Never push to the release branch.',
  },
  'opencode-2': {
    formatToolName: (name) => `ctxos_${name}`,
    createReadStep: (path) => callEditorTool('read', { path }),
    transcriptGlob: 'data-2/opencode/opencode.db',
    correction: 'Always round prices down.',
  },
};
const PERSONA = 'You keep the till of a tea shop.';

/** Reads the turns of the only base in `ctxosHome`, as `[speaker, text]`. */
export function readArchivedTurns(ctxosHome: string): unknown[][] {
  return globSync('bases/*/archive.db', { cwd: ctxosHome }).flatMap((path) => {
    using database = new DatabaseSync(join(ctxosHome, path));
    return database.prepare('SELECT speaker, text FROM turns ORDER BY seq').all().map(Object.values);
  });
}

async function checkChat(
  { project, editors, runChat }: Harness,
  editor: BenchEditor,
  previous: BenchEditor | undefined,
) {
  const { formatToolName, createReadStep, transcriptGlob, correction } = PROFILES[editor];
  const prompt = `total in cart.mjs should reject a negative count. ${correction}`;
  const [answer, fact] = [`Answered in ${editor}.`, `Sheet ${editor} is audited on Fridays`];
  const sheetName = `${editor}.csv`;
  writeFiles(project, { [sheetName]: 'tea,3\n' });
  // The memory is saved during the chat, so that only `post-tool` can deliver it.
  const saveMemory = () => editors.runCtxos('remember', fact, '--about', sheetName);
  const earlierTurnCount = readArchivedTurns(editors.ctxosHome).length;
  const steps = [saveMemory, createReadStep(join(project, sheetName)), answer];
  const { requests, expectContains, expectEqual } = await runChat(
    editor,
    editor,
    prompt,
    steps,
    ...(editor === 'codex' ? ['-m', 'mock'] : []),
  );

  expectEqual(
    'each request has the brief once',
    requests.map((request) => countOccurrences(request, PERSONA)),
    [1, 1],
  );
  expectEqual(
    "each request has the prompt's code once",
    requests.map((request) => countOccurrences(request, 'return price;')),
    [1, 1],
  );
  expectContains(
    'it has the eight tools and their instructions',
    requests[0],
    'explore(intent) replaces',
    ...TOOL_NAMES.map((name) => `"name":"${formatToolName(name)}"`),
  );
  if (previous)
    expectContains(
      `it has the correction typed in ${previous}`,
      requests[0],
      PROFILES[previous].correction.slice(0, -1),
    );
  expectEqual(
    "the editor's own read brings the file's memory",
    requests.map((request) => countOccurrences(request, fact)),
    [0, 1],
  );
  const expectedTurns = [
    ['user', prompt],
    ['assistant', answer],
  ];
  expectEqual('the chat is captured', readArchivedTurns(editors.ctxosHome).slice(earlierTurnCount), expectedTurns);

  const importHome = createTempDirectory('import');
  for (const path of globSync(transcriptGlob, { cwd: editors.home }))
    await editors.importInto(importHome, join(editors.home, path));
  expectEqual("`import` reads the editor's transcript", readArchivedTurns(importHome), expectedTurns);
}

export async function checkHooks(harness: Harness): Promise<void> {
  const { editors, editorNames, installOutput, createChecks } = harness;
  const titles = ['Claude Code', 'Codex', 'Copilot CLI', 'Gemini CLI', 'OpenCode'];
  createChecks('install').expectContains(
    'finds and sets up every editor',
    installOutput,
    ...titles.map((title) => `${title}: set up`),
  );
  await editors.approveCodexHooks();
  await editors.runCtxos('remember', '--persona', PERSONA);
  for (const [index, editor] of editorNames.entries()) await checkChat(harness, editor, editorNames[index - 1]);

  const report = await editors.runCtxos('doctor');
  const { expectContains, expectEqual } = createChecks('doctor');
  expectContains('every server responds', report, ...titles.map((title) => `ok   ${title}`));
  for (const event of ['session-start', 'prompt', 'post-tool', 'stop'])
    expectEqual(
      `${event} has fired in every editor`,
      report.match(new RegExp(` ${event} (just now|\\d+ min ago)`, 'g'))?.length,
      // Both generations of OpenCode share one plugin.
      new Set(editorNames.map((name) => name.replace(/-\d$/, ''))).size,
    );

  await editors.runCtxos('uninstall', '--yes');
  const settings = globSync(
    [
      '.{claude,copilot,codex,gemini}/{hooks/,}*.{json,toml}',
      '.claude.json',
      '.config/opencode/{opencode.json,plugins/*}',
    ],
    { cwd: editors.home },
  )
    .map((path) => readFileSync(join(editors.home, path), 'utf8'))
    .join('');
  createChecks('uninstall').expectEqual(
    'no entry remains, and comments do',
    ['launcher', '# On loopback', '// A made-up key'].map((text) => settings.includes(text)),
    [false, true, true],
  );
}
