import { expect, test } from 'vitest';
import { evaluateOffloadMarker, formatOffsetTimestamp, parseOffsetTimestamp } from './freshness.ts';

const now = Date.parse('2026-03-10T12:00:00Z');

test.each([
  ['2026-03-10T12:00:00Z', false],
  ['2026-03-10T00:00:01Z', false],
  ['2026-03-10T00:00:00Z', true],
  ['2026-03-10T02:00:00.0010000+02:00', false],
  ['2026-03-10T02:00:00.0000000+02:00', true],
  ['2026-03-10 06:30-0500 (after the release)', false],
  ['2026-03-10T12:00:01Z', true],
  ['2026-03-10T11:00:00', true],
  ['2026-03-10', true],
  ['2026-03-10T25:00:00Z', true],
  ['yesterday', true],
  ['', true],
  [undefined, true],
])('the marker %s is stale: %s', (marker, stale) => {
  expect(evaluateOffloadMarker(marker, now).stale).toBe(stale);
});

test('a nonexistent date is rejected', () => {
  expect(parseOffsetTimestamp('2026-02-30T00:00:00Z')).toBeUndefined();
});

test.each(['UTC', 'Asia/Kathmandu', 'America/St_Johns'])('a timestamp formatted in %s round-trips', (zone) => {
  const originalTimeZone = process.env.TZ;
  process.env.TZ = zone;
  try {
    expect(formatOffsetTimestamp(now)).toMatch(/T\d\d:\d\d:\d\d[+-]\d\d:\d\d$/);
    expect(parseOffsetTimestamp(formatOffsetTimestamp(now))).toBe(now);
  } finally {
    if (originalTimeZone === undefined) delete process.env.TZ;
    else process.env.TZ = originalTimeZone;
  }
});
