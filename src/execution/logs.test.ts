import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { computeSha256 } from '../platform/ids.ts';
import { estimateTokens } from '../text/token-budget.ts';
import { LogWriter } from './log-writer.ts';
import { getLogDirectory, getLogPath, pruneLogs, readLog } from './logs.ts';

function writeLog(base, id, chunks, maxBytes?) {
  const log = new LogWriter(getLogPath(base, id), maxBytes);
  for (const chunk of chunks) log.write(chunk);
  return log.close();
}

const createBase = () => createProject({}, { git: false }).base;

test('a log is paged within the budget, and searched', async () => {
  const base = createBase();
  writeLog(
    base,
    'r1',
    Array.from({ length: 500 }, (_, index) => `step ${index + 1} done\n`),
  );
  const page = await readLog(base, 'log:r1', { budget: 200 });
  expect(estimateTokens(page)).toBeLessThan(200);
  const [, continuationTarget, nextLineNumber] = /more: (log:r1:(\d+)-500)$/.exec(page);
  expect(page).toContain(`step ${nextLineNumber - 1} done\n…`);
  expect(await readLog(base, continuationTarget, { budget: 200 })).toContain(`of 500\nstep ${nextLineNumber} done\n`);
  expect(await readLog(base, 'log:r1:7-8', { budget: 200 })).toBe('log:r1:7-8 of 500\nstep 7 done\nstep 8 done');
  expect(await readLog(base, 'log:r1', { budget: 200, pattern: '(?i)STEP 499' })).toBe(
    'log:r1: 1 match in 500 lines\n499: step 499 done',
  );
  expect(await readLog(base, 'log:r1:900-', { budget: 200 })).toBe('log:r1 has 500 lines.');
});

test.each([
  ['log:../../keys/ed25519', undefined, 'bad_input'],
  ['log:r1:9-2', undefined, 'bad_input'],
  ['log:r2', undefined, 'not_found'],
  ['log:r1', '(', 'bad_input'],
  ['log:r1', '(a+)+$', 'slow_pattern'],
])('%s with pattern %s is rejected', async (name, pattern, code) => {
  const base = createBase();
  writeLog(base, 'r1', [`${'a'.repeat(60)}!\n`]);
  await expect(readLog(base, name, { pattern, budget: 200 })).rejects.toMatchObject({ code });
});

test('an oversized log retains its start and end, and the excerpt also retains errors from the middle', () => {
  const base = createBase();
  const fillerChunks = Array(150).fill('tick\n'.repeat(12_000));
  const { hash, excerpt, truncationReason } = writeLog(
    base,
    'r1',
    ['first\n', ...fillerChunks, 'Error: midway\n', ...fillerChunks, 'last\n'],
    2 ** 20,
  );
  const storedLog = readFileSync(getLogPath(base, 'r1'), 'utf8');
  expect(truncationReason).toBe('15 MB cut from its middle');
  expect(storedLog.replaceAll('tick\n', '')).toBe(`first\n[${truncationReason}]\nlast\n`);
  expect(hash).toBe(computeSha256(storedLog));
  expect(excerpt.replaceAll('tick\n', '')).toBe('first\nError: midway\nlast\n');
  expect(excerpt.length).toBeLessThan(5 * 2 ** 20);
});

test('old logs are pruned, but never that of a running command', () => {
  const base = createBase();
  for (let runNumber = 1; runNumber <= 203; runNumber++) writeLog(base, `r${runNumber}`, ['x\n']);
  utimesSync(getLogPath(base, 'r100'), 1, 1);
  pruneLogs(base, ['r1']);
  const fileNames = readdirSync(getLogDirectory(base));
  expect([1, 2, 3, 4, 100, 203].filter((runNumber) => fileNames.includes(`r${runNumber}.log`))).toEqual([1, 4, 203]);
});
