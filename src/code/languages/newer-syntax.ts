// Rewrites valid syntax that is newer than its grammar into older syntax of the same length, so that offsets stay valid.
import { replaceWithSpaces } from './queries.ts';
import type { GrammarId } from './registry.ts';

/** Without a replacement, the match becomes spaces. A shorter replacement is padded with spaces. */
type Rewrite = readonly [pattern: RegExp, replacement?: string];

const SCRIPT_REWRITES: readonly Rewrite[] = [
  [/(?<=\bimport )(?:defer(?= \*)|source(?= \w+ from\b))/g],
  [/(?<=\bfor(?: await)? ?\()(?:await )?using(?= \w+ of\b)/g, 'const'],
];

const TYPESCRIPT_REWRITES: readonly Rewrite[] = [
  ...SCRIPT_REWRITES,
  [/(?<=\bexport )type(?= \*)/g],
  // Variance annotations of type parameters.
  [/(?<=[<,]\s{0,40})(?:in out|in|out)(?= \w+(?: extends\b|\s*[,>=]))/g],
];

const PYTHON_REWRITES: readonly Rewrite[] = [
  [/(?<=^[ \t]*)lazy import\b/gm, 'import'],
  [/(?<=^[ \t]*)lazy from\b/gm, 'from'],
  // Unpacking in a dictionary comprehension.
  [/(?<=\{\s{0,80})\*\*(?=[^{}]{1,200}?\bfor\b)/g],
  // Type parameters with a default.
  [/(?<=\b(?:def|class|type) \w+)\[[^\n=]*=[^\n]*?\](?=[(:]| =)/g],
  [/(?<=\bcase )\+(?=\d)/g],
];

const REWRITES: Partial<Record<GrammarId, readonly Rewrite[]>> = {
  javascript: SCRIPT_REWRITES,
  typescript: TYPESCRIPT_REWRITES,
  tsx: TYPESCRIPT_REWRITES,
  python: PYTHON_REWRITES,
  go: [
    // `new` of a value is parsed as the call of another function.
    [/\bnew(?=\((?!\[|\*|<-|(?:chan|map|func|struct|interface)\b)|\([^()\n]*\w\{[^}])/g, 'neW'],
    // The type parameters of a method.
    [/(?<=^func \([^)\n]*\) \w+)\[[^\n]*?\](?=\()/gm],
  ],
  java: [
    [/(?<=\bimport )module(?= \w)/g],
    // A constructor's call of another, after other statements.
    [/\bsuper(?=\()/g, 'supeR'],
    [/\bthis(?=\()/g, 'thiS'],
    // Several patterns in one case label.
    [/(?<=\w _)(?:,\s*[\w.<>]+ _)+(?=\s*(?:->|:|when\b))/g],
  ],
  rust: [[/\bsafe(?= (?:fn|static)\b)|\bunsafe(?= static\b| extern(?: "[\w-]+")? \{)/g]],
  cpp: [[/(?<=\()this(?= \w)/g], [/(?<=\bif )!?consteval\b/g, '(1)'], [/^(?:export )?module\b[\w .:]*;|^export\b/gm]],
};

/** The patterns are heuristic, so this is meant for a text that did not parse. */
export function rewriteNewerSyntax(id: GrammarId, text: string): string {
  return (REWRITES[id] ?? []).reduce(
    (result, [pattern, replacement]) =>
      result.replace(pattern, (match) => replacement?.padEnd(match.length) ?? replaceWithSpaces(match)),
    text,
  );
}
