import {
  findOutputSections,
  joinLastMatches,
  type OutputParser,
  type ParsedFailure,
  parseSourceLocations,
  takeLinesBefore,
} from '../failure.ts';

const FRAME_PATTERN = /^ ❯ (?:\S+ )*?(\S+):(\d+):(\d+)$/;
const FAILURE_HEADER_PATTERN =
  /^ FAIL {2}(?:\|\S+\| | \S+ {2})?(\S.*?)(?: > (.+)| \[ .+ \])$|^⎯+ (Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error) ⎯/;

export const vitestParser: OutputParser = {
  tool: 'vitest',
  parseFailures(lines) {
    const failures: ParsedFailure[] = [];
    // Vitest lists tests with an identical error above a single copy of it, so sections are parsed in reverse.
    for (const { head, body, from, to } of findOutputSections(
      lines,
      FAILURE_HEADER_PATTERN,
      /^⎯|^ Test Files /,
    ).reverse()) {
      const [, path = '', title, unhandled] = head;
      const causes = body.filter((line) => line.startsWith('Caused by: '));
      const parsedError = {
        detail: [...takeLinesBefore(body, /^ ❯ |^\s+at /), ...causes],
        locations: [...parseSourceLocations(body, FRAME_PATTERN), { path }],
      };
      const { detail, locations } = body.length > 0 ? parsedError : (failures.at(-1) ?? parsedError);
      failures.push({ name: title ?? unhandled ?? `${path} failed to load`, detail, locations, from, to });
    }
    return failures.reverse();
  },
  parseSummary: (text) => joinLastMatches(text, /^ +Tests {2}(\d.+) \(\d+\)$/gm),
};
