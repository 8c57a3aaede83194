import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findTitle, listHeadings, listSections, parseBlocks, parseOutline, splitRawLines } from './markdown.ts';

const listTitles = (text, options?) => listHeadings(text, options).map(({ title }) => title);

describe.each([{ isLenient: false }, { isLenient: true }])('headings with %o', (options) => {
  test.each([
    ['a comment', '<!--\n## Old\n-->'],
    ['a comment with blank lines', '<!--\n\n## Old\n\nOlder\n---\n\n-->'],
    ['a second comment on a line', '<!-- a --> <!--\n## Old\n-->'],
    ['a comment in a list item', '- item\n  <!--\n## Old\n  -->'],
    ['a comment in an element', '<div><!--\n\n## Old\n\n--></div>'],
    ['an element', '<div>\n<!-- note -->\n## Old\n</div>'],
    ['a pre element', '<pre>\n\n## Old\n\n</pre>'],
    ['a fence', '````\n```\n## Old\n```\n````'],
    ['a tilde fence', '~~~\n```\n## Old\n~~~'],
    ['a fence in an element', '<details>\n```\n\n## Old\n```\n</details>'],
    ['a fence after a list marker', '- ```\n  ## Old\n  ```'],
    ['a list item fence with unindented content', '1. run\n   ```\n## Old\n   ```'],
    ['indented code', '    ## Old'],
    ['a block quote', '> ## Old'],
    ['a table', '| Old |\n---'],
    ['front matter', '---\n# Old\ntitle: x\n## Old\ntags:\n- a\n---'],
    ['deeply nested lists', `${'- '.repeat(5000)}## Old`],
    ['deeply nested quotes', `${'>'.repeat(5000)} ## Old`],
  ])('%s contains no heading', (_name, source) => {
    for (const lineEnding of ['\n', '\r\n', '\r']) {
      expect(listTitles(`${source}\n\n## Live\n`.replaceAll('\n', lineEnding), options)).toEqual(['Live']);
    }
  });

  test('ATX, setext and indented headings are found', () => {
    const text = '\ufeff# One #\nTwo\n===\n- item\n  ## Three\n<details>\n\n## Four\n\n</details>';
    expect(listTitles(text, options)).toEqual(['One', 'Two', 'Three', 'Four']);
  });

  test('text between thematic breaks is not front matter', () => {
    expect(listTitles('---\n## One\ntext\n\n---\n## Two\n', options)).toEqual(['One', 'Two']);
  });
});

test.each(['```', '<!--', '<pre>'])('an unclosed %s hides later headings unless isLenient is set', (opener) => {
  const text = `# One\n${opener}\n# Two\n`;
  expect(listTitles(text)).toEqual(['One']);
  expect(listTitles(text, { isLenient: true })).toEqual(['One', 'Two']);
});

test.each(['```js\n', '<!--\n', '<td>\n', '- a\n  ```js\n', '<p><!--\n\n'])('30,000 repeats of %j parse', (line) => {
  expect(listTitles(`${line.repeat(30_000)}\n# End\n`, { isLenient: true })).toEqual(['End']);
});

test('isLenient reads a multi-line setext heading as a paragraph and a thematic break', () => {
  expect(listTitles('a\nb\n---\n')).toEqual(['a']);
  expect(parseBlocks('a\nb\n---\n', { isLenient: true }).map(({ kind }) => kind)).toEqual([
    'paragraph',
    'thematicBreak',
  ]);
});

test('blocks have line ranges and depths', () => {
  const blocks = parseBlocks('---\na: 1\n---\n1. step\n   ```\n   x\n   ```\n<!-- note -->\n> quote\n');
  expect(blocks.map(({ kind, startLine, endLine, depth }) => [kind, startLine, endLine, depth])).toEqual([
    ['frontMatter', 0, 3, 0],
    ['orderedItem', 3, 7, 0],
    ['paragraph', 3, 4, 1],
    ['fence', 4, 7, 1],
    ['comment', 7, 8, 0],
    ['quote', 8, 9, 0],
    ['paragraph', 8, 9, 1],
  ]);
});

test('sections have exact offsets and parents', () => {
  const text = '\ufeff# A\r\n🎯\r\n### B\rb\n## C\nc\n# D';
  expect(listSections(text).map(({ start, end, parent }) => [text.slice(start, end), parent])).toEqual([
    ['# A\r\n🎯\r\n### B\rb\n## C\nc\n', -1],
    ['### B\rb\n', 0],
    ['## C\nc\n', 0],
    ['# D', -1],
  ]);
});

test('findTitle skips code and comments', () => {
  expect(findTitle('```sh\n# install\n```\n<!--\n# Draft\n-->\n## Intro\n# Title\n')).toBe('Title');
});

test('top-level blocks cover every non-blank line exactly once', async () => {
  const line = fc.tuple(
    fc.constantFrom('', '', '  ', '    ', '- ', '> ', '1. '),
    fc.constantFrom('a', 'a: b', '', '# h', '---', '```', '~~~', '<!--', '-->', '<div>', '<pre>', '</pre>'),
    fc.constantFrom('\n', '\r\n'),
  );
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 14, size: 'max' }), fc.boolean(), (parts, isLenient) => {
      const text = parts.flat().join('');
      const blocks = parseBlocks(text, { isLenient }).filter(({ depth }) => depth === 0);
      const covered = blocks.flatMap(({ startLine, endLine }) => splitRawLines(text).slice(startLine, endLine));
      expect(covered.filter((source) => source.trim())).toEqual(splitRawLines(text).filter((source) => source.trim()));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('parseOutline agrees with parseBlocks', async () => {
  const kinds = ['frontMatter', 'heading', 'fence', 'comment', 'thematicBreak'];
  const simpleLine = fc.constantFrom('', 'a', '- a', '> a', '1. a', '    a', '# h', '###  h i', '<!-- c -->');
  const otherLine = fc
    .tuple(
      fc.constantFrom('', '\ufeff', '  ', '\t', '- ', '> ', '1) '),
      fc.constantFrom('# h', '# h #', '#', '#h', '####### h', '-', '==', '* * *', '```', '<p>', '<!--', '<!-->', '-->'),
    )
    .map((parts) => parts.join(''));
  const line = fc.oneof({ arbitrary: simpleLine, weight: 6 }, { arbitrary: otherLine, weight: 1 });
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 8 }), fc.boolean(), (lines, isLenient) => {
      const text = lines.join('\n');
      const expected = parseBlocks(text, { isLenient }).filter(({ kind }) => kinds.includes(kind));
      expect(parseOutline(text, { isLenient })).toEqual(expected);
    }),
    { seed: 2, numRuns: 3000 },
  );
});
