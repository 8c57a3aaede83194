import {
  findOutputSections,
  type OutputParser,
  type ParsedFailure,
  parseSourceLocations,
  sumNamedCounts,
} from '../failure.ts';
import { findLocation } from '../line-kinds.ts';
import { nodeCrashParser, parseV8Error, parseV8Frames } from './javascript.ts';

/** A test file that crashes is reported only as "test failed". This adds the error from the preceding output. */
function withCrashDetails(failure: ParsedFailure, lines: readonly string[], reportLineIndex: number): ParsedFailure {
  const precedingLines = lines
    .slice(Math.max(0, reportLineIndex - 80), reportLineIndex)
    .map((line) => line.replace(/^# ?/, ''));
  const crash = nodeCrashParser.parseFailures(precedingLines).at(-1);
  return crash ? { ...failure, detail: crash.detail, locations: [...crash.locations, ...failure.locations] } : failure;
}

/** Parses the YAML block of a TAP test point into the lines of each key. */
function parseTapFields(body: readonly string[]): Map<string, string[]> {
  const indent = body[1]?.match(/^( *)\w+:/)?.[1];
  if (indent === undefined || body[0]?.trim() !== '---') return new Map();
  const entries = findOutputSections(
    body,
    new RegExp(`^${indent}(\\w+): *(.*)`),
    new RegExp(`^ {0,${indent.length}}\\.\\.\\.$`),
  );
  return new Map(
    entries.map(({ head: [, key = '', value = ''], body: continuationLines }) => {
      const inlineValues = /^(?:[|>][-+]?)?$/.test(value)
        ? []
        : [/^(?:actual|expected)/.test(key) ? value : value.replace(/^(['"])(.*)\1$/, '$2')];
      return [key, [...inlineValues, ...continuationLines.map((line) => line.slice(indent.length + 2))]];
    }),
  );
}

export const tapParser: OutputParser = {
  tool: 'tests',
  parseFailures: (lines) =>
    findOutputSections(
      lines,
      /^\s*not ok\b(?: \d+)?(?: -)? ?(.*)/,
      /^\s*(?:ok \d|1\.\.\d|# (?:Subtest|tests) ?)/,
    ).flatMap(({ head: [, name = ''], body, from, to }) => {
      const fields = parseTapFields(body);
      const getField = (key: string) => fields.get(key) ?? [];
      if (/# (?:TODO|SKIP)/i.test(name) || getField('failureType')[0] === 'subtestsFailed') return [];
      const message = [...getField('error'), ...getField('message')];
      const hasDiff = message.some((line) => /^\+ actual - expected| !== /.test(line));
      const values = ['operator', 'expected', 'actual', 'diff'].flatMap((key) =>
        hasDiff || !fields.has(key) ? [] : `${key}: ${getField(key).join('\n')}`.split('\n'),
      );
      const detail = fields.size > 0 ? [...message, ...values] : body.map((line) => line.replace(/^\s*# ?/, ''));
      const locations =
        fields.size > 0
          ? parseV8Frames([...getField('at'), ...getField('stack'), ...getField('location')])
          : body.flatMap((line) => findLocation(line) ?? []);
      const failure = { name, detail, locations, from, to };
      return message[0] === 'test failed' ? withCrashDetails(failure, lines, from) : failure;
    }),
  parseSummary: (text) =>
    sumNamedCounts(
      text,
      /^(?:#|ℹ) (?:fail +(?<failed>\d+)|pass +(?<passed>\d+)|cancelled (?<cancelled>\d+)|skipped (?<skipped>\d+))$/gm,
      /^[#ℹ] pass +\d+\n[#ℹ] (?:fail|ok)\b|^[#ℹ] tests +0$/m.test(text),
    ),
};

export const nodeSpecParser: OutputParser = {
  tool: 'tests',
  parseFailures(lines) {
    const start = lines.indexOf('✖ failing tests:');
    if (start < 0) return [];
    return findOutputSections(lines, /^✖ (.+?)(?: \([\d.]+ms\))?$/, /^\S/)
      .filter(({ from }) => from > start)
      .map(({ head: [, name], body, from, to }) => {
        const { detail, locations } = parseV8Error(body);
        const testLocations = parseSourceLocations(lines.slice(from - 1, from), /^test at (.+):(\d+):(\d+)$/);
        const failure = { name, detail, locations: [...locations, ...testLocations], from, to };
        const isCrash = detail[0]?.trim() === "'test failed'";
        return isCrash ? withCrashDetails(failure, lines, lines.indexOf(lines[from] ?? '')) : failure;
      });
  },
};

/** Lists the failed tests of node:test, including those that its report omits because only their subtests threw. */
export const listFailedNodeTests = (output: string): string[] =>
  Array.from(output.matchAll(/^ *(?:✖ (.+) \([\d.]+ms\)|not ok \d+ - (.+))$/gm), ([, spec, tap]) => spec ?? tap ?? '');
