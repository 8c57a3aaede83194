import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { tokenizeText } from '../../text/tokenize.ts';
import { findBase } from '../../workspace/base.ts';
import { getIndexer, openCodeIndex } from './code-index.ts';
import { ContentCache } from './content-cache.ts';

describe('a tree with a segment of postings', () => {
  const createText = (number, revision = 0) =>
    `common shard${(number + revision) % 7} unique${number} ${'repeated '.repeat(number % 5)}`;
  const TERMS = ['common', 'shard3', 'unique42', 'unique500', 'repeated', 'absent'].map((word) =>
    tokenizeText(word).at(-1),
  );
  const options = { longLived: false };

  async function expectExactPostings(project) {
    const index = await openCodeIndex(project.base, options);
    const fileTerms = index.searchable.map(({ path }) => tokenizeText(project.read(path)));
    const expected = TERMS.map((term) => {
      const counts = fileTerms.map((terms) => terms.filter((other) => other === term).length);
      return { files: [...counts.keys()].filter((row) => counts[row]), counts: counts.filter(Boolean) };
    });
    expect(index.findPostings(TERMS)).toEqual(expected);
  }

  test('gives exact postings after edits, in a new process, and after the cache is deleted', async () => {
    const files = Array.from({ length: 450 }, (_, number) => [`d${number % 9}/f${number}.txt`, createText(number)]);
    const project = createProject(Object.fromEntries(files));
    await expectExactPostings(project);
    getIndexer(project.base, options).flushWrites();
    expect(new ContentCache(project.base.cacheDir).getSegment(project.base.id).documents.paths).toHaveLength(450);
    await expectExactPostings(project);

    project.write({ 'd6/f42.txt': createText(41, 4), 'a.txt': createText(500), 'z.txt': createText(42) });
    rmSync(project.path('d3'), { recursive: true });
    await expectExactPostings(project);
    expect((await project.cli(['explore', 'unique43'])).stdout).toContain('d7/f43.txt');
    rmSync(project.base.cacheDir, { recursive: true });
    await expectExactPostings(project);
  });
});

describe.each([{ longLived: false }, { longLived: true }])('longLived: $longLived', (options) => {
  /** Opens the index twice, because a recursive watch starts on the second refresh. */
  async function openWatchedIndex(root) {
    await openCodeIndex(findBase(root), options);
    return openCodeIndex(findBase(root), options);
  }

  test('tracked source in a directory named build is indexed, and its ignored copy is not', async () => {
    const code = 'export function makePlan() {}\n';
    const project = createProject({ '.gitignore': '/out/\n', 'src/build/plan.ts': code, 'out/plan.js': code });
    const index = await openWatchedIndex(project.root);
    expect(index.findFilesMentioning('makePlan')).toEqual(['src/build/plan.ts']);
    expect((await index.getParseResult('src/build/plan.ts')).declarations[0].name).toBe('makePlan');
  });

  test('a nested work tree and its parent checkout each index only their own files', async () => {
    const project = createProject({ 'fee.ts': 'const oldFee = 1;\n' });
    await openWatchedIndex(project.root);
    project.git('worktree', 'add', '-q', '.trees/fix');
    project.write({ '.trees/fix/fee.ts': 'const newFee = 1;\n' });
    const [mainIndex, worktreeIndex] = [
      await openWatchedIndex(project.root),
      await openWatchedIndex(project.path('.trees/fix')),
    ];
    expect([mainIndex.findFilesMentioning('oldFee'), mainIndex.findFilesMentioning('newFee')]).toEqual([
      ['fee.ts'],
      [],
    ]);
    expect([worktreeIndex.findFilesMentioning('oldFee'), worktreeIndex.findFilesMentioning('newFee')]).toEqual([
      [],
      ['fee.ts'],
    ]);
  });

  test('links are listed and never followed', async () => {
    const outside = createProject({ 'far.ts': 'const nearby = 1;\n' }, { git: false });
    const project = createProject({ 'pkg/a.ts': 'const nearby = 1;\n' });
    const links = { up: '..', gone: 'nothing', far: outside.root, 'far.ts': outside.path('far.ts') };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, project.path(`pkg/${name}`));
    const index = await openWatchedIndex(project.root);
    expect(index.findFilesMentioning('nearby')).toEqual(['pkg/a.ts']);
    expect(index.files.size).toBe(5);
    expect(index.readText('pkg/far.ts')).toBeUndefined();
  });

  test('a branch switch is reflected in the next index', async () => {
    const project = createProject({ 'old.ts': 'function oldOne() {}\n' });
    project.git('switch', '-qc', 'next');
    project.git('rm', '-q', 'old.ts');
    project.write({ 'lib/fresh.ts': 'function freshOne() {}\n' });
    project.commit();
    project.git('switch', '-q', 'main');
    expect([...(await openWatchedIndex(project.root)).files.keys()]).toEqual(['old.ts']);
    project.git('switch', '-q', 'next');
    const index = await openCodeIndex(project.base, options);
    expect([index.findFilesMentioning('oldOne'), index.findFilesMentioning('freshOne')]).toEqual([
      [],
      ['lib/fresh.ts'],
    ]);
  });

  test('the index of a base still works after it is evicted by other bases', async () => {
    const project = createProject({ 'a.ts': 'const first = 1;\n' }, { git: false });
    const evictedIndex = await openWatchedIndex(project.root);
    for (let baseIndex = 0; baseIndex < 8; baseIndex++)
      await openCodeIndex(createProject({ 'b.ts': '' }, { git: false }).base, options);
    const reopenedIndex = await openCodeIndex(project.base, options);
    expect(reopenedIndex).not.toBe(evictedIndex);
    expect(reopenedIndex.findFilesMentioning('first')).toEqual(['a.ts']);
  });

  test('every same-size rewrite is reflected in the next index', async () => {
    const project = createProject({ 'a.py': '' });
    for (const name of 'abcdefghijkl') {
      project.write({ 'a.py': `def ${name}(): pass\n` });
      const index = await openCodeIndex(project.base, options);
      expect(index.readText('a.py')).toBe(`def ${name}(): pass\n`);
      expect((await index.getParseResult('a.py')).declarations[0].name).toBe(name);
    }
  });
});

test('lexing on several threads attributes terms to the right files', async () => {
  const files = Array.from({ length: 700 }, (_, fileIndex) => [
    `${fileIndex}.txt`,
    `${'filler text\n'.repeat(2200)}word${fileIndex}x\n`,
  ]);
  const index = await openCodeIndex(createProject(Object.fromEntries(files), { git: false }).base, {
    longLived: false,
  });
  expect(files.map((_, fileIndex) => index.findFilesMentioning(`word${fileIndex}x`))).toEqual(
    files.map(([path]) => [path]),
  );
});

test('the text of a file larger than the text cache is still cached', async () => {
  const text = 'filler text\n'.repeat(750_000);
  const project = createProject({ 'large.txt': text }, { git: false });
  const index = await openCodeIndex(project.base, { longLived: false });
  expect(index.readText('large.txt')).toHaveLength(text.length);
  rmSync(project.path('large.txt'));
  expect(index.readText('large.txt')).toHaveLength(text.length);
});
