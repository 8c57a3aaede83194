import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { PRIMARY_FORMS } from '../../bench/redaction/forms.ts';
import { generateCases, isLeaked } from '../../bench/redaction/generator.ts';
import { SECOND_FORMS } from '../../bench/redaction/second-forms.ts';
import { OutputSanitizer, stripTerminalControls } from './output-sanitizer.ts';

function sanitizeChunks(chunks, { secrets = [], shouldFlush = true } = {}) {
  let output = '';
  const sanitizer = new OutputSanitizer(secrets, (text) => (output += text));
  for (const chunk of chunks) {
    sanitizer.write(Buffer.from(chunk));
    if (shouldFlush) sanitizer.flush();
  }
  sanitizer.end();
  return output;
}

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const KEY_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2);
const formatPemBoundary = (boundaryType) => `-----${boundaryType} PRIVATE KEY-----`;

test.each([
  ['colours', '\x1b[1;31mred\x1b[0m\n', 'red\n'],
  ['links', '\x1b]8;;file:///a\x1b\\a.ts\x1b]8;;\x07\n', 'a.ts\n'],
  ['CRLF', 'a\r\nb\r\r\n', 'a\nb\n'],
  ['a progress bar', '10%\r50%\r100%\ndone\n', '100%\ndone\n'],
  ['a line overwritten with spaces', 'error: full\r    \r\n', 'error: full\n'],
  ['a spinner', '\x1b[2K\x1b[1G|\x1b[2K\x1b[1G/\x1b[2K\x1b[1Gbuilt\n', 'built\n'],
  ['redrawn lines', 'top\na 1\nb 1\n\x1b[2A\x1b[Ja 2\nb 2\n', 'top\na 2\nb 2\n'],
  ['binary bytes', 'a\0b\x07c\td\n', 'abc\td\n'],
])('converts %s to plain text', (_, raw, expectedText) => expect(stripTerminalControls(raw)).toBe(expectedText));

test('the output is independent of chunk boundaries and contains no secret', async () => {
  const lines = [
    `✓ café \x1b[32m${TOKEN.slice(0, 9)}\x1b[0m${TOKEN.slice(9)}`,
    'DB_PASSWORD=hunter22x',
    formatPemBoundary('BEGIN'),
    KEY_LINE,
    'Zm9v',
    formatPemBoundary('END'),
    'bare Xy7-known-value',
    'const token = lexer.next()',
  ];
  const bytes = Buffer.from(lines.join('\r\n'));
  const expected = [
    '✓ café [REDACTED]',
    'DB_PASSWORD=[REDACTED-2]',
    formatPemBoundary('BEGIN'),
    '[REDACTED-3]',
    '[REDACTED-3]',
    formatPemBoundary('END'),
    'bare [REDACTED-4]',
    'const token = lexer.next()',
    '',
  ];
  await fc.assert(
    fc.property(fc.array(fc.nat(bytes.length), { maxLength: 40 }), (splitPoints) => {
      const offsets = [0, ...splitPoints.toSorted((a, b) => a - b)];
      const chunks = offsets.map((offset, index) => bytes.subarray(offset, offsets[index + 1]));
      expect(sanitizeChunks(chunks, { secrets: ['Xy7-known-value'] })).toBe(expected.join('\n'));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an unterminated line is emitted in parts and never split inside a secret', () => {
  for (let paddingLength = 0; paddingLength < 90; paddingLength += 9) {
    const text = `${'.'.repeat(paddingLength)} ${`${TOKEN} password=hunter22x Xy7-known-value `.repeat(8000)}`;
    const output = sanitizeChunks(text.match(/.{1,65536}/g), { secrets: ['Xy7-known-value'], shouldFlush: false });
    expect(output.split('\n').length).toBeGreaterThan(2);
    expect(output.replace(/\[REDACTED(-[23])?\]|password=|[.\s]/g, '')).toBe('');
  }
});

test('a secret that spans several lines is masked if each line is flushed separately', () => {
  const cases = generateCases([...PRIMARY_FORMS, ...SECOND_FORMS], 1300, 2).filter(({ text }) => text.includes('\n'));
  const leaks = cases.filter((secretCase) =>
    isLeaked(secretCase, sanitizeChunks(`${secretCase.text}\n`.split(/(?<=\n)/))),
  );
  expect(leaks).toEqual([]);
});
