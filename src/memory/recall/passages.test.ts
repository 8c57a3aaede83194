import { expect, test } from 'vitest';
import { splitPassages } from './passages.ts';

test('a passage has the last heading outside comments and fences', () => {
  const body = '<!--\n## Old\n-->\n~~~\n```\n# comment\n~~~\ntext';
  expect(splitPassages(`Setup\n-----\n${body}\n`)).toEqual([{ start: 3, end: 10, heading: 'Setup', text: body }]);
});
