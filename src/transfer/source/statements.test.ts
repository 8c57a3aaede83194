import { expect, test } from 'vitest';
import { splitStatements } from './statements.ts';

test('headings in comments, HTML blocks and fences do not apply to statements', () => {
  const body =
    '## Style\n<!--\n## Old\n-->\n<div>\n## Older\n</div>\n\n````\n```\n## Oldest\n````\n\n- Use tabs in every file\n';
  expect(splitStatements({ body, bodyLine: 1 }).at(-1)).toEqual({
    text: 'Use tabs in every file',
    line: 14,
    headings: ['Style'],
  });
});

test('list items in an element are separate statements, without comments', () => {
  const body = '<rules>\n- Use tabs in every file\n  <!-- draft -->\n- Run the tests before a commit\n\n</rules>\n';
  const texts = splitStatements({ body, bodyLine: 1 }).map(({ text }) => text);
  expect(texts).toEqual(['Use tabs in every file', 'Run the tests before a commit']);
});

test.each([
  ['This file provides guidance to coding agents when working with code in this repository.', []],
  ['- Use tabs\n- No default exports', ['Use tabs', 'No default exports']],
  ['- [x] Cart page\n- [ ] Receipt printing', ['- [x] Cart page\n- [ ] Receipt printing']],
  ['## Rules\n\n1. Never force-push\n2. Always sign commits', ['Never force-push', 'Always sign commits']],
  ['## Release\n\n1. Update the version\n2. Push a tag', ['1. Update the version\n2. Push a tag']],
  ['Tests:\n- Mock the clock\n- Keep them short', ['Tests:\n- Mock the clock', 'Tests:\n- Keep them short']],
  ['The API is stable.\n\nThis means no renames.', ['The API is stable.\nThis means no renames.']],
  [
    '- 所有价格都必须以分为单位保存\n- 提交之前必须运行全部的测试',
    ['所有价格都必须以分为单位保存', '提交之前必须运行全部的测试'],
  ],
])('%j is split into self-contained statements', (body, expectedTexts) => {
  expect(splitStatements({ body, bodyLine: 1 }).map(({ text }) => text)).toEqual(expectedTexts);
});
