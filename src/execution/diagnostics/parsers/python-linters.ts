import { createSourceLocation, type OutputParser, type ParsedFailure } from '../failure.ts';
import { BIOME_FOOTER_PATTERN } from './compilers.ts';

const RULE = String.raw`(?<rule>[A-Z]+\d+|[a-z]+(?:-[a-z\d]+)+(?=:)):? (?:\[\*\] )?(?<message>.+)`;
const LOCATION = String.raw`(?<path>\S[^:]*\.(?:pyi?|ipynb|toml))(?::cell \d+)?:(?<line>\d+):(?<column>\d+)`;
const CONCISE_PATTERN = new RegExp(`^${LOCATION}: ${RULE}`);
const FULL_PATTERN = new RegExp(`^${RULE}\n +--> ${LOCATION}$`);
const TOTALS_PATTERN = /^Found (\d+ errors?)\.$(?:\n\[\*\] (\d+ fixable with (?:the )?`--fix`))?/m;
/** The code frame, fix and notes under a finding in Ruff's full format. */
const BODY_PATTERN = /^[\d ]*[|+-]|^(?:help|note|info): /;

/** Parses Ruff's full format, and the one-line format of Ruff, Flake8 and Pylint. */
export const pythonLinterParser: OutputParser = {
  tool: 'linter',
  parseFailures(lines) {
    const failures: ParsedFailure[] = [];
    for (const [from, text] of lines.entries()) {
      const nextLine = lines[from + 1] ?? '';
      const match = nextLine.includes('--> ') ? FULL_PATTERN.exec(`${text}\n${nextLine}`) : CONCISE_PATTERN.exec(text);
      if (!match?.groups) continue;
      const { rule, message, path, line, column } = match.groups;
      let to = from + 1;
      while (BODY_PATTERN.test(lines[to] ?? '')) to++;
      const locations = [createSourceLocation(path, line, column)];
      failures.push({ rule, detail: [`${message} (${rule})`], locations, from, to });
    }
    return failures;
  },
  parseSummary(text) {
    const [, errors, fixable] = TOTALS_PATTERN.exec(text) ?? [];
    return errors && !BIOME_FOOTER_PATTERN.test(text) ? errors + (fixable ? `, ${fixable}` : '') : undefined;
  },
};
