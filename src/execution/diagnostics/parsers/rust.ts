import {
  excludeLines,
  findOutputSections,
  type OutputParser,
  parseSourceLocations,
  sumNamedCounts,
  takeLinesBefore,
} from '../failure.ts';

const PANIC_PATTERN = /^thread '.*panicked at (.+):(\d+):(\d+):?$/;

/** Returns whether `text` has the result of every test binary. `tail` can leave only the last, that of the doc tests. */
function hasAllTestResults(text: string): boolean {
  const countMatches = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const resultCount = countMatches(/^test result: /gm);
  const headerCount = countMatches(/^ +(?:Running|Doc-tests) /gm);
  if (countMatches(/^running \d+ tests?$/gm) < resultCount) return false;
  // `--quiet` prints no headers.
  return headerCount === 0 || (headerCount <= resultCount && /^ +(?:Finished|Running) /m.test(text));
}

export const rustParser: OutputParser = {
  tool: 'cargo',
  parseFailures: (lines) => [
    ...findOutputSections(lines, /^(error|warning)(?:\[(\w+)\])?: (.*)/, /^$/).flatMap(
      ({ head: [, level, code, message], body, from, to }) => {
        const locations = parseSourceLocations(body, /^\s*--> (.+):(\d+):(\d+)$/).slice(0, 1);
        if (locations.length === 0) return [];
        const notes = body.flatMap(
          (line) => /^\s+\|[\s|_-]*\^[\^-]* (\S.*)|^(?:\s+= )?((?:help|note): .*)/.exec(line)?.slice(1).join('') ?? [],
        );
        const detail = [code ? `${code}: ${message}` : `${message}`, ...notes];
        return { detail, locations, isWarning: level === 'warning', from, to };
      },
    ),
    ...findOutputSections(lines, /^---- (.+) stdout ----$/, /^(?:failures|successes):$/).map(
      ({ head: [, name], body, from, to }) => {
        const panicLines = body.slice(body.findLastIndex((line) => PANIC_PATTERN.test(line)) + 1);
        const detail = excludeLines(
          takeLinesBefore(panicLines, /^stack backtrace:/),
          /^note: run with `RUST_BACKTRACE/,
        );
        return {
          name,
          detail,
          locations: [
            ...parseSourceLocations(body, PANIC_PATTERN).reverse(),
            ...parseSourceLocations(panicLines, /^\s+at (.+):(\d+):(\d+)$/),
          ],
          from,
          to,
        };
      },
    ),
  ],
  parseSummary: (text) =>
    sumNamedCounts(
      text,
      /^test result: \w+\. (?<passed>\d+) passed; (?<failed>\d+) failed; (?<ignored>\d+) ignored/gm,
      hasAllTestResults(text),
    ),
};
