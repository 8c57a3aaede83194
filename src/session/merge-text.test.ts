import { expect, test } from 'vitest';
import { mergeText } from './merge-text.ts';

test('entries that end with the same fenced comment both stay whole', () => {
  const formatEntry = (title) => `## ${title}\n\`\`\`sh\n# build\nmake\n\`\`\`\n`;
  const [ours, theirs] = [formatEntry('Ours'), formatEntry('Theirs')];
  expect(mergeText('', ours, theirs, { isList: true }).body).toBe(ours + theirs);
});
