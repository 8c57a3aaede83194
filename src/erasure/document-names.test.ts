import { expect, test } from 'vitest';
import { eraseDocumentPath } from './document-names.ts';

test.each([
  ['docs/acquire-blue-heron.md', 'Blue Heron', 'docs/acquire-forgotten.md'],
  ['docs/Blue_Heron/notes.local.md', 'blue heron', 'docs/forgotten/notes.local.md'],
  ['docs/why-we-must-acquire-blue-heron.md', 'Blue Heron Holdings', 'docs/why-we-must-acquire-forgotten.md'],
  ['docs/blue-herons.md', 'blue heron', 'docs/blue-herons.md'],
  ['docs/notes-on-blue-heron.md', 'Blue Heron Holdings', 'docs/notes-on-blue-heron.md'],
])('%s without "%s" is %s, with a hash', (path, phrase, expected) => {
  const erasedPath = eraseDocumentPath(path, [phrase]);
  expect(erasedPath.replace(/(?<=forgotten)-[0-9a-f]{6}/, '')).toBe(expected);
  expect(eraseDocumentPath(erasedPath, [phrase, 'forgotten'])).toBe(erasedPath);
});
