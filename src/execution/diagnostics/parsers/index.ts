import type { OutputParser } from '../failure.ts';
import { biomeParser, eslintParser, gccParser, tscParser } from './compilers.ts';
import { goParser } from './go.ts';
import { nodeCrashParser } from './javascript.ts';
import { jestParser } from './jest.ts';
import { mavenParser } from './maven.ts';
import { mochaParser } from './mocha.ts';
import { nodeSpecParser, tapParser } from './node-test.ts';
import { pytestParser, pythonCrashParser, unittestParser } from './python.ts';
import { pythonLinterParser } from './python-linters.ts';
import { rustParser } from './rust.ts';
import { vitestParser } from './vitest.ts';

/** Every parser runs on every output, since one command often runs several tools. */
export const OUTPUT_PARSERS: readonly OutputParser[] = [
  vitestParser,
  jestParser,
  mochaParser,
  tapParser,
  nodeSpecParser,
  pytestParser,
  unittestParser,
  goParser,
  rustParser,
  mavenParser,
  tscParser,
  eslintParser,
  biomeParser,
  pythonLinterParser,
  gccParser,
];

/** Used only if `OUTPUT_PARSERS` find no error, because passing tests can also print stack traces. */
export const CRASH_PARSERS: readonly OutputParser[] = [nodeCrashParser, pythonCrashParser];
