import { findOutputSections, type OutputParser, sumNamedCounts, takeLinesBefore } from '../failure.ts';
import { parseV8Error } from './javascript.ts';

const MOCHA_DIFF_HEADER = /^\s+\+ expected - actual$/;

export const mochaParser: OutputParser = {
  tool: 'mocha',
  parseFailures(lines) {
    const start = lines.findIndex((line) => /^ {2}\d+ failing$/.test(line));
    if (start < 0) return [];
    return findOutputSections(lines, /^ {2}\d+\) (.+)/, /^ {2}\d+ passing|^npm |^-+\|/)
      .filter(({ from }) => from > start)
      .map(({ head, body, from, to }) => {
        const titles = [head[1] ?? '', ...body];
        const depth = titles.findIndex((line) => line.endsWith(':')) + 1 || 1;
        const name = titles
          .slice(0, depth)
          .map((title) => title.trim())
          .join(' > ')
          .replace(/:$/, '');
        const { detail, locations } = parseV8Error(titles.slice(depth));
        // A node:assert message already contains a diff, with signs opposite to Mocha's.
        const hasAssertDiff = detail.some((line) => /^\+ actual - expected/.test(line));
        return {
          name,
          detail: hasAssertDiff ? takeLinesBefore(detail, MOCHA_DIFF_HEADER) : detail,
          locations,
          from,
          to,
        };
      });
  },
  parseSummary: (text) =>
    sumNamedCounts(
      text,
      /^ {2}(?:(?<failed>\d+) failing|(?<passed>\d+) passing \(\w+\)|(?<pending>\d+) pending)$/gm,
      /^ {2}\d+ passing /m.test(text),
    ),
};
