import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { CLI_PATH } from '../../test/support/project.ts';
import { runWriterCrashTest } from './writers.ts';

test('eight writers that are killed at random lose no acknowledged write', async () => {
  const project = createMemoryProject();
  const result = await runWriterCrashTest(
    [process.execPath, CLI_PATH],
    { cwd: project.root, env: process.env },
    { writers: 8, killsPerWriter: 1, maxKillDelayMs: 600 },
  );
  expect(result).toMatchObject({ errors: [], lost: [], unreadable: [], isTrailIntact: true });
  expect(result.acknowledged).toBeGreaterThanOrEqual(8);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('concurrent writes from two servers and the CLI are all stored', async () => {
  const project = createMemoryProject();
  const servers = await Promise.all([project.mcp(), project.mcp()]);
  const createFacts = (writer) => Array.from({ length: 15 }, (_, index) => ({ text: `note w${writer}n${index}` }));
  await Promise.all([
    ...servers.flatMap(({ call }, writer) => createFacts(writer).map((fact) => call('remember', { facts: [fact] }))),
    project.cli(['remember', '--facts', JSON.stringify(createFacts(2))]),
  ]);
  for (const { text } of [0, 1, 2].flatMap(createFacts)) {
    expect((await servers[0].call('recall', { query: text.slice(5) })).text).toContain(text);
  }
  expect((await project.person('memory.check')).data).toEqual({ memories: 45, problems: [] });
});
