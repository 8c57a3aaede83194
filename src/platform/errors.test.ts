import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../test/support/project.ts';
import { toCtxosError } from './errors.ts';

test.each([
  ['disk_full', 'PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(100000)'],
  ['no_permission', 'PRAGMA query_only = ON; CREATE TABLE t (a)'],
  ['no_permission', `ATTACH '/no/such/folder/a.db' AS other`],
  ['internal', 'SELEKT'],
])('a database that fails is refused as %s', async (code, sql) => {
  using database = new DatabaseSync(join(createTempDirectory(), 'a.db'));
  expect(await Promise.try(() => database.exec(sql)).catch(toCtxosError)).toMatchObject({ code });
});
