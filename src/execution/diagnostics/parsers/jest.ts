import { findOutputSections, joinLastMatches, type OutputParser } from '../failure.ts';
import { parseV8Error } from './javascript.ts';

export const jestParser: OutputParser = {
  tool: 'jest',
  parseFailures(lines) {
    let file = '';
    const matchedSections = findOutputSections(
      lines,
      /^ {2}● (.+)|^ ?FAIL +(\S+)/,
      /^ ?PASS |^Test Suites: |^Summary of all|^-+\|/,
    );
    return matchedSections.flatMap(({ head: [, title, path], body, from, to }) => {
      file = path ?? file;
      if (!title || title === 'Console') return [];
      const { detail, locations } = parseV8Error(body);
      const name = title === 'Test suite failed to run' ? `${file} failed to load` : title;
      return { name, detail, locations: [...locations, { path: file }], from, to };
    });
  },
  parseSummary: (text) => joinLastMatches(text, /^Tests: +(.+), \d+ total$/gm),
};
