import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { TokenBudget } from './token-budget.ts';

const hashes = (encoding) =>
  Array.from({ length: 400 }, (_, at) => `"p${at}": "${createHash('sha512').update(`${at}`).digest(encoding)}",`);
const own = (path) => readFileSync(new URL(path, import.meta.url), 'utf8').split('\n');

test.each([
  ['code', own('./redact.ts')],
  ['a lock file', own('../../package-lock.json')],
  ['base64', hashes('base64')],
  ['hex', hashes('hex')],
  ['Chinese', Array(400).fill('// 支付失败后调用retryPay重试，最多三次')],
  ['emoji', Array(400).fill('🧪🪐 done 👩‍🚀')],
])('a budget is a ceiling in real tokens for %s, and most of it is used', (_, lines) => {
  const tokens = countTokens(new TokenBudget(1000).takeLines(lines).join('\n'));
  expect(tokens).toBeLessThanOrEqual(1000);
  expect(tokens).toBeGreaterThan(550);
});
