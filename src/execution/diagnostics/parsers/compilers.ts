import {
  createSourceLocation,
  excludeLines,
  findOutputSections,
  joinLastMatches,
  type OutputParser,
} from '../failure.ts';

export const tscParser: OutputParser = {
  tool: 'tsc',
  parseFailures: (lines) =>
    findOutputSections(lines, /^(\S.*?)[(:](\d+)[,:](\d+)(?:\):| -) error ((?:TS|CS)\d+: .*)/, /^(?! {2})/).map(
      ({ head: [, path, line, column, message = ''], body, from, to }) => ({
        detail: [message, ...body],
        locations: [createSourceLocation(path, line, column)],
        from,
        to,
      }),
    ),
};

/** A template error points into a library header. g++ prints the location of the instantiation just before it. */
function findInstantiationLocation(lines: readonly string[], index: number) {
  const precedingLine = lines.slice(Math.max(index - 3, 0), index).findLast((text) => /^\S/.test(text)) ?? '';
  const [, path, line, column] = /^(.+?):(\d+):(\d+): +required from here$/.exec(precedingLine) ?? [];
  return path ? [createSourceLocation(path, line, column)] : [];
}

/** Parses `file:line:col: error: …` from gcc, clang, javac, swiftc and mypy, and the linker's symbol errors. */
export const gccParser: OutputParser = {
  tool: 'compiler',
  parseFailures: (lines) => [
    ...findOutputSections(
      lines,
      /^(\S[^:]*|\w:\\[^:]+):(\d+):(?:(\d+):)? (?:fatal )?(error|warning): (.*)/,
      /^\S|^$/,
    ).map(({ head: [, path, line, column, level, message = ''], body, from, to }) => ({
      detail: [message, ...body.filter((text) => /^ {2}(?:symbol|location|required|found|reason):/.test(text))],
      locations: [createSourceLocation(path, line, column), ...findInstantiationLocation(lines, from)],
      isWarning: level === 'warning',
      from,
      to,
    })),
    ...findOutputSections(
      lines,
      /^(?:\S*ld: )?([^:\s]+):(\d+)?\S* ((?:undefined reference to|multiple definition of) .*)/,
      /^/,
    ).map(({ head: [, path, line, message = ''], from, to }) => ({
      detail: [message],
      locations: [createSourceLocation(path, line)],
      from,
      to,
    })),
  ],
};

export const eslintParser: OutputParser = {
  tool: 'eslint',
  parseFailures: (lines) =>
    findOutputSections(lines, /^(?:\/|\w:\\).*\.\w+$/, /^(?! +\d+:\d+ )/).flatMap(({ head: [path], body, from }) =>
      body.flatMap((text, index) => {
        const [, line, column, level, message] = /^ +(\d+):(\d+) +(error|warning) +(.*)/.exec(text) ?? [];
        if (!message) return [];
        const detail = [message.replace(/ {2,}(\S+)$/, ' ($1)')];
        const span = { from: from + index + 1, to: from + index + 2 };
        return {
          detail,
          rule: / {2,}(\S+)$/.exec(message)?.[1],
          locations: [createSourceLocation(path, line, column)],
          isWarning: level === 'warning',
          ...span,
        };
      }),
    ),
  parseSummary: (text) => joinLastMatches(text, /^✖ \d+ problems? \((.+)\)$/gm),
};

/** Distinguishes Biome's totals from Ruff's, which have the same text. */
export const BIOME_FOOTER_PATTERN = /^Checked \d+ files? in /m;

export const biomeParser: OutputParser = {
  tool: 'biome',
  parseFailures: (lines) =>
    findOutputSections(lines, /^(\S+?)(?::(\d+):(\d+))? ([\w/]+) .*━{5}$/, /^\S/).map(
      ({ head: [, path, line, column, rule], body, from, to }) => {
        const [, severitySymbol, message] = body.map((text) => /^ {2}([×✖!⚠iℹ]) (.*)/.exec(text)).find(Boolean) ?? [];
        const changes =
          rule === 'format' ? excludeLines(body, /^(?![\d ]+│ [-+] )/).map((text) => text.replace(/^.*?│ /, '')) : [];
        const isWarning = severitySymbol !== '×' && severitySymbol !== '✖';
        return {
          detail: [`${message} (${rule})`, ...changes],
          rule: rule === 'format' ? undefined : rule,
          locations: [createSourceLocation(path, line, column)],
          isWarning,
          from,
          to,
        };
      },
    ),
  parseSummary: (text) =>
    BIOME_FOOTER_PATTERN.test(text) ? joinLastMatches(text, /^Found (\d+ (?:error|warning)s?)\.$/gm) : undefined,
};
