import { expect, test } from 'vitest';
import { MarkdownDocument } from '../text/markdown-document.ts';
import { parseState, writeStateSection } from './state.ts';

test.each(['<!--\n## Next steps\n-->', '<div>\n## Next steps\n</div>', '---\n# note\na: 1\n## Next steps\n---'])(
  'a write skips the heading in %j',
  (block) => {
    const source = `${block}\n\nLive text.\n\n## Next steps\nold\n`;
    expect(writeStateSection(MarkdownDocument.fromText(source), 'next', 'new').raw).toBe(source.replace('old', 'new'));
  },
);

test('HTML in a written section does not absorb the next heading', () => {
  const edited = writeStateSection(
    MarkdownDocument.fromText('## Focus\nold\n## Threads\nt\n'),
    'focus',
    '<details>\nx\n</details>',
  );
  expect(parseState(edited).sections).toMatchObject({ focus: '<details>\nx\n</details>', threads: 't' });
});

test('a written closing tag does not close an element in another section', () => {
  const edited = writeStateSection(
    MarkdownDocument.fromText('## Focus\n<pre>\n## Threads\nt\n## Next steps\n'),
    'next',
    'a </pre>',
  );
  expect(parseState(edited).sections).toMatchObject({ focus: '<pre>', threads: 't', next: 'a </pre\\>' });
});
