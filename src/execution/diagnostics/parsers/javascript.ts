import {
  createSourceLocation,
  excludeLines,
  findOutputSections,
  type OutputParser,
  parseSourceLocations,
  type SourceLocation,
  takeLinesBefore,
} from '../failure.ts';

const FRAME_PATTERN = /^\s+at \S/;
const FRAME_LOCATION_PATTERN = /^\s*(?:at |❯ )?(?:.*? \(|async )?(\S[^(]*|\/.*):(\d+):(\d+)\)?(?: \{)?$/;
const CODE_FRAME_PATTERN = /^\s*(?:>\s*)?\d*\s?\|(?: |$)/;

export const parseV8Frames = (frames: readonly string[]): SourceLocation[] =>
  parseSourceLocations(frames, FRAME_LOCATION_PATTERN);

/** Parses a V8 error into its message lines and the locations of its stack frames. */
export function parseV8Error(lines: readonly string[]) {
  const causes = lines.filter((line) => /^\s*(?:\[cause\]|Caused by):/.test(line)).map((line) => line.trim());
  const detail = [...excludeLines(takeLinesBefore(lines, FRAME_PATTERN), CODE_FRAME_PATTERN), ...causes];
  return { detail, locations: parseV8Frames(lines.filter((line) => FRAME_PATTERN.test(line))) };
}

/** Parses Node's report of an uncaught error. For a SyntaxError, the location and source line precede the message. */
export const nodeCrashParser: OutputParser = {
  tool: 'node',
  parseFailures: (lines) =>
    findOutputSections(
      lines,
      /^(?:Uncaught )?[\w.]*(?:Error|Exception)(?: \[\w+\])?: /,
      /^Node\.js v|^npm |^\}$/,
    ).flatMap(({ head, body, from, to }) => {
      if (!body.slice(0, 40).some((line) => FRAME_PATTERN.test(line) && /:\d+:\d+|<anonymous>/.test(line))) return [];
      const precedingLines = lines.slice(Math.max(0, from - 5), from);
      const caretIndex = precedingLines.findLast((line) => /^\s*\^+$/.test(line))?.indexOf('^');
      const [, path, line] = precedingLines.map((text) => /^(\S.*):(\d+)$/.exec(text)).findLast(Boolean) ?? [];
      const origin = caretIndex === undefined || !path ? [] : [createSourceLocation(path, line, `${caretIndex + 1}`)];
      const { detail, locations } = parseV8Error([head.input, ...body]);
      const lastFrame = from + 2 + body.findLastIndex((text) => FRAME_PATTERN.test(text));
      return { from, to: Math.min(to, lastFrame), detail, locations: [...origin, ...locations] };
    }),
};
