export interface SourceLocation {
  /** As printed in the output, not resolved. */
  readonly path: string;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** A range of output line indexes: `from` is inclusive and `to` is exclusive. */
export interface OutputSpan {
  readonly from: number;
  readonly to: number;
}

export interface ParsedFailure extends OutputSpan {
  /** The test name. Undefined for a compiler error. */
  readonly name?: string | undefined;
  readonly detail: readonly string[];
  /** Innermost stack frame first. The report skips locations outside the project. */
  readonly locations: readonly SourceLocation[];
  /** The lint rule. `detail[0]` is then the message, followed by the rule in parentheses. */
  readonly rule?: string | undefined;
  /** Warnings are reported only if there are no errors and the output says that warnings caused the failure. */
  readonly isWarning?: boolean;
}

/** Parses the output of one test runner, compiler or linter. */
export interface OutputParser {
  /** Labels the tool's result when a command runs several tools. */
  readonly tool: string;
  parseFailures(lines: readonly string[]): ParsedFailure[];
  /** Returns the tool's summary counts, such as `3 failed, 1 passed`. */
  parseSummary?(text: string): string | undefined;
}

export interface OutputSection extends OutputSpan {
  /** The match of the section's first line. */
  readonly head: RegExpExecArray;
  readonly body: string[];
}

const MAX_SECTION_LINES = 2000;

/** Finds sections that begin at a line matching `start`, and stop before the next line matching `start` or `end`. */
export function findOutputSections(lines: readonly string[], start: RegExp, end: RegExp): OutputSection[] {
  const matchedSections: OutputSection[] = [];
  for (let from = 0; from < lines.length; from++) {
    const head = start.exec(lines[from] ?? '');
    if (!head) continue;
    const limit = Math.min(lines.length, from + MAX_SECTION_LINES);
    let to = from + 1;
    while (to < limit && !start.test(lines[to] ?? '') && !end.test(lines[to] ?? '')) to++;
    matchedSections.push({ head, body: lines.slice(from + 1, to), from, to });
    from = to - 1;
  }
  return matchedSections;
}

export function createSourceLocation(path = '', line?: string, column?: string): SourceLocation {
  return { path, line: Number(line) || undefined, column: Number(column) || undefined };
}

/** Parses a location from each line that matches `pattern`, whose groups are path, line and column. */
export function parseSourceLocations(lines: readonly string[], pattern: RegExp): SourceLocation[] {
  return lines.flatMap((text) => {
    const [, path, line, column] = pattern.exec(text) ?? [];
    return path ? [createSourceLocation(path, line, column)] : [];
  });
}

export function takeLinesBefore(lines: readonly string[], end: RegExp): string[] {
  const endIndex = lines.findIndex((line) => end.test(line));
  return lines.slice(0, endIndex < 0 ? undefined : endIndex);
}

export const excludeLines = (lines: readonly string[], pattern: RegExp) => lines.filter((line) => !pattern.test(line));

/**
 * Sums each named group of `pattern` over all matches, and formats the totals as `2 failed, 5 passed`. Totals of zero
 * mean that no test ran only if `isComplete`, since a pipe to `tail` or `grep` can remove the other counts.
 */
export function sumNamedCounts(text: string, pattern: RegExp, isComplete: boolean): string | undefined {
  const sums = new Map<string, number>();
  for (const { groups } of text.matchAll(pattern)) {
    for (const [name, amount] of Object.entries(groups ?? {}))
      sums.set(name, (sums.get(name) ?? 0) + Number(amount ?? 0));
  }
  if (sums.size === 0) return undefined;
  const totals = [...sums].flatMap(([name, sum]) => (sum > 0 ? `${sum} ${name}` : [])).join(', ');
  return totals || (isComplete ? 'no tests ran' : undefined);
}

/** Joins the first capture group of the last 3 matches of `pattern`. */
export function joinLastMatches(text: string, pattern: RegExp): string | undefined {
  return (
    Array.from(text.matchAll(pattern), (match) => match[1]?.replaceAll(' | ', ', '))
      .slice(-3)
      .join('; ') || undefined
  );
}
