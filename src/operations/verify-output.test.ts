import { expect, test } from 'vitest';
import { countTokens } from '../../bench/support/tokens.ts';
import { createProject } from '../../test/support/project.ts';
import { readToolUsage } from '../workspace/metrics/tool-usage.ts';

const ROWS = Array.from({ length: 200 }, (_, index) => `row ${index}\n\n`)
  .join('')
  .trimEnd();
const JSON_LINE = JSON.stringify(Array.from({ length: 150 }, (_, id) => ({ id, state: 'open' })));
const FILES = { rows: ROWS, json: JSON_LINE, 'dump.sh': 'cat json', 'build.sh': 'cat rows' };

const runVerify = async (project, command, input = {}) => (await project.call('verify', { command, ...input })).text;
const removeVerdictLine = (text) => text.slice(text.indexOf('\n') + 1);

test('a command that is not a test or build returns its whole output, whatever its exit status', async () => {
  const project = createProject(FILES);
  expect(removeVerdictLine(await runVerify(project, 'git show HEAD:rows'))).toBe(ROWS);
  expect(removeVerdictLine(await runVerify(project, 'cat rows && grep -q absent rows'))).toBe(ROWS);
  expect(removeVerdictLine(await runVerify(project, 'sh dump.sh'))).toBe(JSON_LINE);
  expect(countTokens(await runVerify(project, 'sh build.sh'))).toBeLessThanOrEqual(60);
  expect(removeVerdictLine(await runVerify(project, 'sh build.sh', { budget: 3000 }))).toBe(ROWS);
});

test('output over the budget keeps its start and end, and says where the rest is', async () => {
  const project = createProject(FILES);
  const text = await runVerify(project, 'cat rows', { budget: 200 });
  expect(text).toMatch(/^PASS .*\nrow 0\n.*lines cut; inspect log:r1:\d+-\n.*row 199$/s);
  const longLineText = await runVerify(project, 'cat json', { budget: 200 });
  expect(longLineText).toContain(JSON_LINE.slice(0, 200));
  for (const reply of [text, longLineText]) expect(countTokens(reply)).toBeLessThanOrEqual(200);
});

test('stats does not count output as saved if it was fetched again, from the log or by another run', async () => {
  const project = createProject(FILES);
  const getSavedBytes = () => {
    const { behindBytes, returnedBytes } = readToolUsage(project.base).find(({ tool }) => tool === 'verify');
    return behindBytes - returnedBytes;
  };
  await runVerify(project, 'sh build.sh');
  const savedBytes = getSavedBytes();
  expect(savedBytes).toBeGreaterThan(ROWS.length / 2);
  const repeatedText = await runVerify(project, 'sh build.sh 2>&1 | cat');
  expect(getSavedBytes()).toBe(savedBytes - Buffer.byteLength(repeatedText));
  await project.call('inspect', { paths: ['log:r1'] });
  expect(getSavedBytes()).toBeLessThanOrEqual(0);
});

test('stats counts a file once, however often it is read', async () => {
  const project = createProject(FILES);
  for (const target of ['rows:1-3', 'rows:5-9']) await project.call('inspect', { paths: [target] });
  expect(readToolUsage(project.base)).toMatchObject([{ tool: 'inspect', calls: 2, behindBytes: ROWS.length }]);
});
