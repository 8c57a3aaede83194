import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { createTempDirectory } from '../../test/support/project.ts';
import { closeDatabase, discardOverwrittenCaches, openDatabase, snapshotOpenCaches } from './sqlite.ts';
import { listFilesRecursive } from './walk.ts';

const PAGE_BYTES = 4096;
const SOURCE_FILES = { 'cart.ts': 'export function computeTotal() {\n  return 1;\n}\n' };

const listCacheFiles = ({ base }, pattern) =>
  listFilesRecursive(base.cacheDir).flatMap((path) => (pattern.test(path) ? join(base.cacheDir, path) : []));
const fillAfter = (offset) => (bytes) => bytes.fill(0xa5, Math.min(offset, bytes.length));

test('a server rebuilds each cache that is overwritten or truncated, and every call succeeds once', async () => {
  const project = createMemoryProject(SOURCE_FILES);
  const { call } = await project.mcp();
  const expectReply = async (tool, input, expectedText) =>
    expect(await call(tool, input)).toMatchObject({ isError: false, text: expect.stringContaining(expectedText) });
  await expectReply('remember', { text: 'Totals are whole cents' }, 'm_');
  const corruptions = [fillAfter(0), fillAfter(PAGE_BYTES), () => '', (bytes) => bytes.subarray(0, 100)];
  for (const [index, corruptBytes] of corruptions.entries()) {
    await expectReply('recall', { query: 'totals' }, 'whole cents');
    await expectReply('explore', { intent: 'compute total' }, 'computeTotal');
    const paths = listCacheFiles(project, /\.(db|sqlite)(-wal)?$/);
    expect(paths.length).toBeGreaterThan(3);
    for (const path of paths) writeFileSync(path, corruptBytes(readFileSync(path)));
    await expectReply('remember', { text: `Fact number ${index}`, journal: `qqentry${index}` }, 'Saved journal');
    await expectReply('ops', { action: 'memory.list' }, 'whole cents');
  }
  await expectReply('recall', { query: 'totals' }, 'whole cents');
  await expectReply('explore', { intent: 'compute total' }, 'computeTotal');
  expect(project.read('.agent-context/JOURNAL.md').match(/qqentry/g)).toHaveLength(corruptions.length);
  expect((await project.person('memory.list')).data).toHaveLength(corruptions.length + 1);
});

test('a cache is rebuilt after its files are deleted while another process has its WAL index open', async () => {
  const project = createMemoryProject();
  const { call } = await project.mcp();
  await call('remember', { text: 'Totals are whole cents' });
  for (const path of listCacheFiles(project, /\.db(-wal)?$/)) rmSync(path);
  expect(await project.recall('totals')).toContain('whole cents');
});

test.each(['objects', 'topics_data', 'segments', 'members'])(
  'a corrupt page of the table %s, found in mid-call, is rebuilt',
  async (table) => {
    const project = createMemoryProject();
    await project.remember('Totals are whole cents');
    await project.recall('totals');
    let corruptedCount = 0;
    for (const path of listCacheFiles(project, /\.db$/)) {
      closeDatabase(path);
      const connection = new DatabaseSync(path);
      const row = connection.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').get(table);
      connection.close();
      if (!row) continue;
      writeFileSync(path, readFileSync(path).fill(0xa5, (row.rootpage - 1) * PAGE_BYTES, row.rootpage * PAGE_BYTES));
      corruptedCount++;
    }
    expect(corruptedCount).toBeGreaterThan(0);
    await project.remember('Taxes are rounded down');
    expect(await project.recall('totals taxes')).toMatch(/(?=.*whole cents)(?=.*rounded down)/s);
    expect((await project.person('memory.list')).data).toHaveLength(2);
  },
);

test('a full-text cache that another process writes and checkpoints is not taken for corrupt', () => {
  const path = join(createTempDirectory(), 'cache.db');
  const migrations = ["CREATE VIRTUAL TABLE topics USING fts5 (terms, content = '', contentless_delete = 1)"];
  const cache = openDatabase(path, { migrations, cache: true });
  using writer = new DatabaseSync(path);
  for (let round = 1; round <= 20; round++) {
    expect(cache.all("SELECT rowid FROM topics WHERE topics MATCH 'term0'")).toHaveLength(round - 1);
    for (let index = 0; index < 7; index++) writer.exec(`INSERT INTO topics VALUES ('term${index} round${round}')`);
    snapshotOpenCaches();
    writer.exec('PRAGMA wal_checkpoint(PASSIVE)');
    discardOverwrittenCaches();
  }
});
