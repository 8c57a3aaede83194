import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';

const CACHE_SOURCE = `export class Cache {
  size = 0;

  /** Drops entries whose expiry has passed. */
  evictExpired(now: number) {
    return this.size - now;
  }

  get(key: string) {
    return key;
  }
}
`;
const FILES = {
  'src/cache.ts': CACHE_SOURCE,
  'src/shop.ts': `import { Cache } from './cache';\n\nexport function tidy(cache: Cache) {\n  cache.evictExpired(1);\n}\n`,
  'src/cache.test.ts': `import { Cache } from './cache';\n\ntest('evicts', () => {\n  new Cache().evictExpired(2);\n});\n`,
  'src/pay.py': 'def retry_pay():\n    # 支付失败后调用retryPay重试\n    return 1\n',
  'schema.sql': 'CREATE TABLE invoices (total_cents INTEGER);\n',
  '.env': 'DB_PASSWORD=dummy-pw-42\n',
};
const generateFunctions = (functionCount) =>
  Array.from(
    { length: functionCount },
    (_, index) => `export function ledger${index}(a) {\n  return a + ${index};\n}\n`,
  ).join('\n');

const sharedProject = createProject({ ...FILES, 'src/big.ts': generateFunctions(600) });
const getExploreText = async (intent, extraInput) =>
  (await sharedProject.call('explore', { intent, ...extraInput })).text;
const getInspectText = async (paths, extraInput) =>
  (await sharedProject.call('inspect', { paths, ...extraInput })).text;

describe('explore', () => {
  test('returns the location, a slot, its tests and the whole declaration', async () => {
    const text = await getExploreText('expired entries are never evicted');
    expect(text).toMatch(
      /^Code for "expired entries are never evicted":\nsrc\/cache\.ts:4-7 Cache\.evictExpired \[S\d+\]/,
    );
    expect(text).toContain('tests: src/cache.test.ts');
    expect(text).toContain(CACHE_SOURCE.split('\n').slice(3, 7).join('\n'));
  });

  test('a question gets its answer, without slots or code', async () => {
    expect(await getExploreText('where is evictExpired defined?')).toBe(
      'src/cache.ts:4-7 Cache.evictExpired: evictExpired(now: number)',
    );
    const callers = await getExploreText('who calls evictExpired');
    expect(callers).toContain('src/shop.ts:3-5 tidy\n 4: cache.evictExpired(1);');
    expect(callers).not.toMatch(/\[S\d/);
  });

  test.each([
    ['失败', 'src/pay.py'],
    ['retryPay', 'src/pay.py'],
    ['invoices total cents', 'schema.sql'],
  ])('finds %s', async (intent, path) => {
    expect((await getExploreText(intent)).split('\n')[1].split(':')[0]).toBe(path);
  });

  test('never finds a credential file, and reports that no file matches', async () => {
    expect(await getExploreText('DB_PASSWORD dummy')).toMatch(/^No file matches/);
  });

  test('paths narrow the search', async () => {
    expect(await getExploreText('evict expired', { paths: ['src/shop.ts'] })).toMatch(
      /^.*\nsrc\/shop\.ts:3-5 tidy \[S\d+\]\n(?!src)/,
    );
  });

  test('code is truncated before slots, with a hint', async () => {
    const text = await getExploreText('expired entries are never evicted', { budget: 50 });
    expect(text).toMatch(/^[^\n]*\nsrc\/cache\.ts:4-7 .*\[S\d+\].*raise budget$/s);
    expect(text).not.toContain('return');
  });
});

describe('inspect', () => {
  test.each([
    ['src/cache.ts:9-10', 'src/cache.ts:9-10\n  get(key: string) {\n    return key;'],
    ['src/cache.ts#Cache.get', 'src/cache.ts:9-11 Cache.get\n  get(key: string) {\n    return key;\n  }'],
    ['#retry_pay', `src/pay.py:1-3 retry_pay\n${FILES['src/pay.py'].trimEnd()}`],
    ['*.sql', `schema.sql:1-1\n${FILES['schema.sql'].trimEnd()}`],
    ['src', 'src: 5 files\nsrc/big.ts\nsrc/cache.test.ts\nsrc/cache.ts\nsrc/pay.py\nsrc/shop.ts'],
  ])('%s', async (target, text) => {
    expect(await getInspectText([target])).toBe(text);
  });

  test('an outline', async () => {
    expect(await getInspectText(['src/cache.ts'], { view: 'outline' })).toBe(
      'src/cache.ts:1-12\n1-12 export class Cache {size}\n 4-7 evictExpired(now: number)\n 9-11 get(key: string)',
    );
  });

  test('callees and tests', async () => {
    expect(await getInspectText(['#tidy'], { view: 'callees' })).toContain('src/cache.ts:4-7');
    expect(await getInspectText(['#evictExpired'], { view: 'tests' })).toContain('src/cache.test.ts:3-5');
    expect(await getInspectText(['src/cache.ts'], { view: 'tests' })).toMatch(/^src\/cache\.test\.ts:\d imports it$/m);
  });

  test('an invalid target does not prevent reading the others', async () => {
    expect(await getInspectText(['src/cahce.ts', 'schema.sql'])).toMatch(
      /CREATE TABLE.*not_found: .*Did you mean src\/cache\.ts/s,
    );
  });

  test('a credential file is masked, also for a pattern search', async () => {
    expect(await getInspectText(['.env'])).toMatch(/DB_PASSWORD=(?!dummy)/);
    expect(await getInspectText(['.env', '.'], { pattern: 'dummy' })).toMatch(/^No match/);
  });

  test('the source hit comes before a bundle, whose line is truncated', async () => {
    const bundle = `${'var a=1;'.repeat(200_000)}parseDay(a);${'var b=2;'.repeat(200_000)}`;
    const project = createProject(
      { 'a/vendor.min.js': bundle, 'src/date.ts': 'export function parseDay() {}\n' },
      { git: false },
    );
    const { text } = await project.call('inspect', { pattern: 'parseDay' });
    expect(text).toMatch(
      /^\/parseDay\/ in \.: 2 matches in 2 files\.\s+src\/date\.ts.*vendor\.min\.js.*parseDay\(a\)/s,
    );
    expect(text.length).toBeLessThan(500);
  });

  test('nothing outside the base or inside .git is read, links included', async () => {
    const outsidePath = join(createTempDirectory(), 'secret.txt');
    writeFileSync(outsidePath, 'hidden');
    const project = createProject({ 'a.txt': 'a' });
    symlinkSync(outsidePath, project.path('link.txt'));
    symlinkSync('.git/config', project.path('inner.txt'));
    for (const path of [outsidePath, 'link.txt', 'inner.txt', '.git/config', '.GIT/config', '../x']) {
      await expect(project.call('inspect', { paths: [path] }), path).rejects.toMatchObject({
        code: expect.stringMatching(/^(outside_base|git_folder)$/),
      });
    }
    expect((await project.call('inspect', { pattern: 'hidden' })).text).toMatch(/^No match/);
  });

  test.each([
    ['src/cache.ts:90-99', 'bad_range'],
    ['src/cache.ts#nope', 'no_symbol'],
    ['S99999', 'no_slot'],
  ])('%s is a miss, not an error', async (target, code) => {
    const result = await sharedProject.call('inspect', { paths: [target] });
    expect(result).toMatchObject({
      failed: true,
      text: expect.stringMatching(`^${code}: `),
      data: { error: { code } },
    });
  });

  test('an invalid pattern is rejected', async () => {
    await expect(sharedProject.call('inspect', { pattern: '(' })).rejects.toMatchObject({ code: 'bad_input' });
  });
});

test.each([50, 130, 700, 2000])('no reply exceeds a budget of %i, and each truncation has a hint', async (budget) => {
  const truncatedResults = [
    await getInspectText(['src/big.ts'], { budget }),
    await getInspectText(['src/big.ts', 'src/cache.ts', 'src/big.ts:100-2000'], { budget, view: 'code' }),
    await getInspectText(['src'], { budget, pattern: 'ledger' }),
  ];
  for (const text of truncatedResults) expect(text).toMatch(/^… .*(rest:|raise budget|narrow|outline a symbol)/m);
  for (const text of [...truncatedResults, await getExploreText('ledger', { budget })]) {
    expect(countTokens(text)).toBeLessThanOrEqual(budget);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget * 4);
  }
});
