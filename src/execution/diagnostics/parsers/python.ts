import {
  excludeLines,
  findOutputSections,
  joinLastMatches,
  type OutputParser,
  type ParsedFailure,
  parseSourceLocations,
  takeLinesBefore,
} from '../failure.ts';

const FRAME_PATTERN = /^(?:E {3})?\s*File "(.+)", line (\d+)/;

export const pytestParser: OutputParser = {
  tool: 'pytest',
  parseFailures(lines) {
    const start = lines.findIndex((line) => /^=+ (?:FAILURES|ERRORS) =+$/.test(line));
    if (start < 0) return [];
    return findOutputSections(lines, /^_+ (?!_ )(.+?) _+$/, /^=+ .+ =+$/)
      .filter(({ from }) => from > start)
      .map(({ head: [, name], body, from, to }) => {
        const trace = takeLinesBefore(body, /^-+ Captured .+ -+$/);
        const errorLines = trace.filter((line) => /^E(?: |$)/.test(line)).map((line) => line.slice(1));
        // The "Full diff" section is redundant if pytest has already listed the differing items.
        const hasDiffSummary = errorLines.some((line) => /Differing items|At index \d+ diff/.test(line));
        const detail = excludeLines(
          hasDiffSummary ? takeLinesBefore(errorLines, /Full diff/) : errorLines,
          /(?:use|Use) '?-vv?'? to/,
        );
        const locations = [
          ...parseSourceLocations(trace, /^([^\s:][^:]*\.py):(\d+):/),
          ...parseSourceLocations(trace, FRAME_PATTERN),
        ].reverse();
        return { name, detail: errorLines.length > 0 ? detail : trace.slice(-10), locations, from, to };
      });
  },
  parseSummary: (text) => joinLastMatches(text, /^(?:=+ )?((?:\d+ [a-z]+(?:, )?){1,8}|no tests ran) in [\d.]+s\b/gm),
};

function parseTraceback(lines: readonly string[]): Pick<ParsedFailure, 'detail' | 'locations'> {
  const linesAfterFrames = lines.slice(lines.findLastIndex((line) => FRAME_PATTERN.test(line)) + 1);
  const messageIndex = linesAfterFrames.findIndex((line) => /^\S/.test(line));
  return {
    detail: linesAfterFrames.slice(Math.max(0, messageIndex)),
    locations: parseSourceLocations(lines, FRAME_PATTERN).reverse(),
  };
}

export const unittestParser: OutputParser = {
  tool: 'unittest',
  parseFailures: (lines) =>
    findOutputSections(lines, /^(?:FAIL|ERROR): (\w+ \(.+)/, /^={70}$|^Ran \d+ test/).map(
      ({ head: [, title], body, from, to }) => ({
        name: title?.replace(/^(\w+) \((.+\.\1)\)/, '$2'),
        ...parseTraceback(excludeLines(body, /^-{70}$/)),
        from,
        to,
      }),
    ),
  parseSummary: (text) => joinLastMatches(text, /^Ran (\d+ tests?) in [\d.]+s$/gm),
};

export const pythonCrashParser: OutputParser = {
  tool: 'python',
  parseFailures: (lines) =>
    findOutputSections(lines, /^ {2}File ".+", line \d+/, /^\S/).flatMap(({ from, to }) => {
      if (!/^[\w.]+(?::|$)/.test(lines[to] ?? '')) return [];
      let firstIndex = from;
      while (lines[firstIndex - 1]?.startsWith('  ')) firstIndex--;
      return { ...parseTraceback(lines.slice(firstIndex, to + 1)), from: firstIndex, to: to + 1 };
    }),
};
