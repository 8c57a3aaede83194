import {
  createSourceLocation,
  findOutputSections,
  joinLastMatches,
  type OutputParser,
  type SourceLocation,
  takeLinesBefore,
} from '../failure.ts';

const FAILED_TEST_PATTERN =
  /^(?:\[ERROR\] )?(?!Tests run|\[ERROR)(\S.*?) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!/;

/** A Java stack frame has only a file name, so the directory is derived from the package. */
function parseJavaFrames(lines: readonly string[]): SourceLocation[] {
  return lines.flatMap((text) => {
    const [, method, file, line] = /^\s+at (?:\S*\/)?([\w.$<>]+)\(([\w$]+\.\w+):(\d+)\)/.exec(text) ?? [];
    return method ? [createSourceLocation([...method.split('.').slice(0, -2), file].join('/'), line)] : [];
  });
}

export const mavenParser: OutputParser = {
  tool: 'maven',
  parseFailures: (lines) => [
    ...findOutputSections(lines, /^\[ERROR\] (.+):\[(\d+),(\d+)\] (.*)/, /^(?!(?:\[ERROR\] )? {2}\S)/).map(
      ({ head: [, path, line, column, message = ''], body, from, to }) => ({
        detail: [message, ...body.map((text) => text.replace('[ERROR] ', ''))],
        locations: [createSourceLocation(path, line, column)],
        from,
        to,
      }),
    ),
    ...findOutputSections(lines, FAILED_TEST_PATTERN, /^\[(?:INFO|ERROR|WARNING)\]/).map(
      ({ head: [, name], body, from, to }) => ({
        name,
        detail: [...takeLinesBefore(body, /^\s+at /), ...body.filter((line) => line.startsWith('Caused by: '))],
        locations: parseJavaFrames(body),
        from,
        to,
      }),
    ),
  ],
  parseSummary: (text) =>
    joinLastMatches(text, /^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+), Skipped: \d+$/gm),
};
