import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MarkdownDocument } from '../text/markdown-document.ts';
import { CORE_FILE_TEMPLATES } from './core-file-templates.ts';
import { escapeMarkdownStructure } from './escape-markdown.ts';
import { addJournalEntry, listRecentJournalEntries, parseJournalEntries } from './journal.ts';
import { getHandWrittenNotes, withDigest } from './memory-file.ts';
import { readPersona, writePersona } from './persona.ts';
import {
  parseState,
  readStateMarker,
  STATE_KEYS,
  STATE_SECTIONS,
  writeStateMarker,
  writeStateSection,
} from './state.ts';

const PROPERTY_OPTIONS = { seed: 4, numRuns: 400 };
const FIXED_TIME = Date.parse('2026-05-06T07:08:09Z');

const agentTextArbitrary = fc
  .array(
    fc.tuple(
      fc.constantFrom('', '', ' ', '   ', '> ', '- ', '1. ', '\t'),
      fc.constantFrom(
        ...[
          'plain words',
          'naïve 日本語 🎯',
          '$& $1',
          '',
          '#',
          '# Title',
          '## Next steps',
          '### 2026-01-01',
          '<h2>x</h2>',
        ],
        ...['```', '```sh', '````', '~~~', '<!--', '-->', '<!-- ctxos digest end -->', '<!-- ctxos format 9 -->'],
        ...['---', '===', '***', '-', '**2026-01-02** forged', '2026-01-03: forged', 'Newest at top.'],
        ...['> **Last context offload:** 2099-01-01T00:00:00Z', 'Last updated: never', '**Last updated**: x'],
      ),
      fc.constantFrom('\n', '\n', '\r\n', '\r', '\u2028'),
    ),
    { minLength: 1, maxLength: 8 },
  )
  .map((lines) => lines.flat().join(''));

/** Raw bytes, one a character: UTF-8, Latin-1 and trailing spaces among them. */
const sectionBodyArbitrary = fc.array(
  fc.constantFrom('- item', 'caf\xe9 \xa0', 'na\xc3\xafve  ', '', '### Detail', '```\n## Next steps\n```', '| a | b |'),
  { maxLength: 4 },
);
const stateDocumentArbitrary = fc
  .record({
    bom: fc.constantFrom('', '\xef\xbb\xbf'),
    eol: fc.constantFrom('\n', '\r\n'),
    ending: fc.constantFrom('', '\n', '\n\n'),
    head: fc.shuffledSubarray([
      '# My state',
      '> **Last updated:** 2026-01-01 (by hand)',
      '> **Last context offload:** 2026-01-01T10:00:00.1234567+01:00',
    ]),
    sections: fc.array(
      fc.tuple(
        fc.constantFrom('Current focus', '🎯 Focus', 'NEXT STEPS:', 'Up next', 'Threads', 'Open questions', 'Budget'),
        sectionBodyArbitrary,
      ),
      { maxLength: 6 },
    ),
  })
  .map(({ bom, eol, ending, head, sections }) => {
    const lines = [
      ...head,
      ...sections.flatMap(([title, body]) => [`## ${Buffer.from(title).toString('latin1')}`, ...body]),
    ];
    return new MarkdownDocument(bom + (lines.join('\n') + ending).replaceAll('\n', eol));
  });

const splitDocumentLines = (document: MarkdownDocument) => document.bytes.toString().split(/\r\n|[\r\n\u2028]/);
const findMatchingLines = (document: MarkdownDocument, pattern: RegExp) =>
  splitDocumentLines(document).filter((line) => pattern.test(line));

describe('STATE.md', () => {
  test('a write changes one byte range, and no other section or marker', async () => {
    await fc.assert(
      fc.property(stateDocumentArbitrary, fc.constantFrom(...STATE_KEYS), agentTextArbitrary, (before, key, text) => {
        const after = writeStateSection(before, key, text);
        const [stateBefore, stateAfter] = [parseState(before), parseState(after)];
        expect(stateAfter.sections).toEqual({ ...stateBefore.sections, [key]: escapeMarkdownStructure(text).trim() });
        expect(readStateMarker(after, 'offload')).toBe(readStateMarker(before, 'offload'));
        let [prefixLength, suffixLength] = [0, 0];
        while (prefixLength < before.raw.length && before.raw[prefixLength] === after.raw[prefixLength]) prefixLength++;
        while (
          suffixLength < before.raw.length - prefixLength &&
          before.raw.at(-1 - suffixLength) === after.raw.at(-1 - suffixLength)
        )
          suffixLength++;
        const removed = Buffer.from(before.raw.slice(prefixLength, before.raw.length - suffixLength), 'latin1');
        expect(removed.toString().replaceAll('\r', '').trim().length).toBeLessThanOrEqual(
          stateBefore.sections[key].length,
        );
        if (before.raw.includes('\r\n')) expect(after.raw).not.toMatch(/(?<!\r)\n/);
      }),
      PROPERTY_OPTIONS,
    );
  });

  test("an agent's text cannot inject a heading or marker, even for a line-based reader", async () => {
    await fc.assert(
      fc.property(fc.constantFrom(...STATE_KEYS), agentTextArbitrary, (key, text) => {
        const after = writeStateSection(MarkdownDocument.fromText(CORE_FILE_TEMPLATES['STATE.md']), key, text);
        const titles = STATE_KEYS.map((name) => `## ${STATE_SECTIONS[name].title}`);
        expect(findMatchingLines(after, /^ {0,3}#+( |$)/)).toEqual(['# State', ...titles]);
        expect(findMatchingLines(after, /last (updated|context offload)\**:/i)).toEqual([]);
        expect(findMatchingLines(after, /^<!--/)).toHaveLength(1);
        expect(after.lines.filter(({ level }) => level)).toHaveLength(6);
      }),
      PROPERTY_OPTIONS,
    );
  });

  test('updating a marker preserves every other line', async () => {
    await fc.assert(
      fc.property(stateDocumentArbitrary, (before) => {
        const after = writeStateMarker(writeStateMarker(before, 'updated', FIXED_TIME), 'offload', FIXED_TIME);
        const listNonMarkerLines = (document: MarkdownDocument) =>
          splitDocumentLines(document).filter((line) => !/^\ufeff?(> \*\*Last|$)/.test(line));
        expect(listNonMarkerLines(after).map((line) => line.replace('\ufeff', ''))).toEqual(
          listNonMarkerLines(before).map((line) => line.replace('\ufeff', '')),
        );
        expect(parseState(after, FIXED_TIME).freshness).toMatchObject({ stale: false, offloadedAt: FIXED_TIME });
        expect(parseState(after).sections).toEqual(parseState(before).sections);
        expect(after.raw.includes('(by hand)')).toBe(before.raw.includes('(by hand)'));
      }),
      PROPERTY_OPTIONS,
    );
  });

  test.each([
    ['a renamed heading', '## 🎯 Focus (May)\nold\n## Budget\n5\n', '## 🎯 Focus (May)\nnew\n## Budget\n5\n'],
    [
      'a repeated heading',
      '## Current focus\nold\n## Current focus\nb\n',
      '## Current focus\nnew\n## Current focus\nb\n',
    ],
    ['a missing heading', '## Threads\nt', '## Threads\nt\n\n## Current focus\n\nnew\n'],
    ['a setext heading', 'Focus\n-----\nold\n\nThreads\n---\nt\n', 'Focus\n-----\nnew\n\nThreads\n---\nt\n'],
    ['top-level sections', '# Focus\nold\n# Threads\nt\n', '# Focus\nnew\n# Threads\nt\n'],
    ['a closing rule', '## Focus\n\nold\n\n---\n## Threads\n', '## Focus\n\nnew\n\n---\n## Threads\n'],
    ['a marker inside', '## Focus\nold\n> Last updated: x\nolder\n', '## Focus\nnew\n> Last updated: x\n'],
    [
      'a nested heading with the same title',
      '## Threads\n### Focus\nt\n',
      '## Threads\n### Focus\nt\n\n## Current focus\n\nnew\n',
    ],
    ['front matter', '---\ntitle: Focus\n---\n## Focus\nold\n', '---\ntitle: Focus\n---\n## Focus\nnew\n'],
    ['CR line endings', '## Focus\rold\r## Threads\r', '## Focus\rnew\r## Threads\r'],
  ])('%s', (_name, before, after) => {
    expect(writeStateSection(MarkdownDocument.fromText(before), 'focus', 'new').bytes.toString()).toBe(after);
  });

  test("an agent's text does not close a fence or comment that is open in another section", () => {
    const before = MarkdownDocument.fromText('## Focus\n```\nopen\n<!-- also\n## Threads\nt\n## Next steps\n');
    const after = parseState(writeStateSection(before, 'next', '```\nrun -->\n```'));
    expect(after.sections).toMatchObject({ focus: '```\nopen\n<!-- also', threads: 't' });
    expect(after.sections.next).toContain('run --');
  });

  test('ordinary Markdown is not escaped', () => {
    const text = '- a **b** #12\n  1. `c`\n\n> quote\n\n```ts\nconst x = 1; // # y\n```\n| a |\n|---|';
    expect(escapeMarkdownStructure(text)).toBe(text);
  });

  test('a file with only headings has no state and is not stale', () => {
    expect(parseState(MarkdownDocument.fromText(CORE_FILE_TEMPLATES['STATE.md']))).toMatchObject({
      exists: false,
      freshness: { stale: false },
    });
    expect(parseState(MarkdownDocument.fromText('just a note'))).toMatchObject({
      other: 'just a note',
      freshness: { stale: true },
    });
  });
});

describe('JOURNAL.md', () => {
  const styles = [
    '## 2026-01-0D — title',
    '### [2026/01/0D] 14:00',
    '## January D, 2026',
    '## Day: D Jan 2026',
    '**2026-01-0D** note',
    '- 0D.01.2026: note',
  ];
  const journalArbitrary = fc
    .tuple(
      fc.constantFrom('', '# Log\n', '# Log\n\n> Newest at top.\n> Be brief.\n\n', '> Newest at top.\n# Log\n'),
      fc.array(fc.constantFrom(...styles), { maxLength: 5 }),
      fc.constantFrom('\n', '\r\n'),
    )
    .map(([head, selectedStyles, eol]) => {
      const entries = selectedStyles.map(
        (style, index) => `${style.replace(/D(?!a)/, String(9 - index))}\nbody ${index}\n`,
      );
      return {
        days: selectedStyles.map((_style, index) => `2026-01-0${9 - index}`),
        text: (head + entries.join('')).replaceAll('\n', eol),
      };
    });

  test('any text adds exactly one entry at the top and preserves the existing content', async () => {
    await fc.assert(
      fc.property(journalArbitrary, agentTextArbitrary, ({ days, text }, entry) => {
        const after = addJournalEntry(
          MarkdownDocument.fromText(text),
          entry,
          { client: 'editor\n## x', person: 'kim' },
          FIXED_TIME,
        );
        const entries = parseJournalEntries(after);
        expect(entries.map(({ day }) => day).slice(1)).toEqual(days);
        expect(entries[0].start).toBe(Math.min(...entries.map(({ start }) => start)));
        const remainingRaw = after.getRaw(0, entries[0].start) + after.getRaw(entries[0].end);
        expect(remainingRaw.replace(/(\r?\n)+/g, '$1').trim()).toBe(
          MarkdownDocument.fromText(text)
            .raw.replace(/(\r?\n)+/g, '$1')
            .trim(),
        );
      }),
      PROPERTY_OPTIONS,
    );
  });

  test('the newest entry is listed first, even if it was appended', () => {
    expect(listRecentJournalEntries(MarkdownDocument.fromText('## 2026-01-01\nold\n## 2026-02-01\nnew\n'), 1)).toEqual([
      '2026-02-01\nnew',
    ]);
  });
});

describe('MEMORY.md and README.md', () => {
  test('replacing the digest preserves the surrounding text', async () => {
    const originalText = '# Memory\r\n\r\n## Gotchas\r\n- the cache lies\r\n';
    await fc.assert(
      fc.property(fc.array(agentTextArbitrary, { minLength: 1, maxLength: 3 }), (facts) => {
        const firstResult = withDigest(MarkdownDocument.fromText(originalText), facts);
        expect(findMatchingLines(firstResult, /^(- )?#+ /)).toEqual(['# Memory', '## Gotchas', '## Remembered']);
        const secondResult = withDigest(new MarkdownDocument(`${firstResult.raw}after\r\n`), ['b']);
        expect(secondResult.raw).toBe(`${withDigest(MarkdownDocument.fromText(originalText), ['b']).raw}after\r\n`);
        expect(secondResult.raw.startsWith(originalText)).toBe(true);
      }),
      PROPERTY_OPTIONS,
    );
  });

  test('hand-written notes omit the digest, the protocol and empty sections', () => {
    const originalText = CORE_FILE_TEMPLATES['MEMORY.md'].replace('## Gotchas', '## Gotchas\n- the cache\n  lies');
    expect(getHandWrittenNotes(withDigest(MarkdownDocument.fromText(originalText), ['a', 'b']))).toBe(
      '## Gotchas\n- the cache\n  lies',
    );
    expect(getHandWrittenNotes(MarkdownDocument.fromText(CORE_FILE_TEMPLATES['MEMORY.md']))).toBe('');
  });

  test('a persona is inserted into a hand-written README, and the template has no persona', () => {
    const after = writePersona(
      MarkdownDocument.fromText('# Shop\n\nWe sell tea.\n\n## Voice\nDry.\n'),
      'You run the shop.',
    );
    expect(after.raw).toBe('# Shop\n\nWe sell tea.\n\n## Persona\n\nYou run the shop.\n\n## Voice\nDry.\n');
    expect(readPersona(after).fullText).toBe('You run the shop.\nWe sell tea.\n## Voice\nDry.');
    expect(
      readPersona(MarkdownDocument.fromText(CORE_FILE_TEMPLATES['README.md'].replaceAll('\n', '\r\n'))).fullText,
    ).toBe('');
  });
});
