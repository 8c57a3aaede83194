import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import releasedCodes from '../../test/fixtures/error-codes.json' with { type: 'json' };
import { ERROR_CODES } from './error-codes.ts';

test('the error codes are the pinned ones', () => {
  expect(ERROR_CODES.toSorted()).toEqual(releasedCodes);
});

test('every error code is used by the source', () => {
  const paths = globSync('{src,hub}/**/*.ts', { exclude: ['**/*.test.ts', '**/error-codes.ts'] });
  const source = paths.map((path) => readFileSync(path, 'utf8')).join('\n');
  expect(ERROR_CODES.filter((code) => !source.includes(`'${code}'`))).toEqual([]);
});
