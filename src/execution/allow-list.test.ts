import { expect, test } from 'vitest';
import { isCommandAllowed } from './allow-list.ts';

const ALLOW_LIST = ['npm test *', 'npm run lint', 'tail *', 'make check > out.txt'];

test.each([
  'npm test',
  'npm  test -- -t "a; b" src/*.ts',
  "npm test '$(x)'",
  'npm run lint && npm test 2>&1 | tail -5',
  'make check > out.txt',
])('allows %s', (command) => expect(isCommandAllowed(command, ALLOW_LIST)).toBe(true));

test.each([
  'npm testing',
  'npm run lint --fix',
  'npm test; touch x',
  'npm test\ntouch x',
  'npm test & touch x',
  'npm test | sh',
  'npm test $(touch x)',
  'npm test "`touch x`"',
  'npm test > x',
  'npm test 2>&1x',
  'npm test <(touch x)',
  "npm test \\'; touch x; \\'",
  "npm test #'\ntouch x\n'",
  'NODE_OPTIONS=-rx npm test',
  'make check',
])('rejects %j', (command) => expect(isCommandAllowed(command, ALLOW_LIST)).toBe(false));
