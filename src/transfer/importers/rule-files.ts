import { posix } from 'node:path';
import { type JsonFields, toJsonString } from '../../text/index.ts';
import type { ImportSource, SourceEntry } from '../source/entry.ts';
import { parseCommaList, parseSourceBlocks, type SourceDocument } from '../source/markdown.ts';

export interface RuleFileKind {
  /** The tool that reads it. */
  readonly tool: string;
  readonly pattern: RegExp;
  /** The files that a rule is limited to, from its frontmatter. */
  getGlobs?(meta: JsonFields): string[];
  /** Whether a rule without globs is included in every request. Default: true. */
  isAlwaysLoaded?(meta: JsonFields): boolean;
  readonly hasIncludes?: boolean;
}

const isTrue = (value: unknown) => String(value).toLowerCase() === 'true';

const RULE_FILE_KINDS: readonly RuleFileKind[] = [
  { tool: 'Claude Code', pattern: /\/(\.claude\/)?CLAUDE(\.local)?\.md$/i, hasIncludes: true },
  { tool: 'Claude Code', pattern: /\/\.claude\/rules\/.+\.md$/, getGlobs: (meta) => parseCommaList(meta.paths) },
  { tool: 'Codex', pattern: /\/(\.codex\/)?AGENTS(\.override)?\.md$/i },
  { tool: 'Gemini CLI', pattern: /\/(\.gemini\/)?GEMINI\.md$/i, hasIncludes: true },
  { tool: 'Cursor', pattern: /\/\.cursorrules$/ },
  {
    tool: 'Cursor',
    pattern: /\/(\.cursor\/rules\/.+|[^/]+)\.mdc$/i,
    getGlobs: (meta) => (isTrue(meta.alwaysApply) ? [] : parseCommaList(meta.globs)),
    isAlwaysLoaded: (meta) => isTrue(meta.alwaysApply),
  },
  { tool: 'Copilot', pattern: /\/(\.github\/|\.copilot\/)?copilot-instructions\.md$/ },
  {
    tool: 'Copilot',
    pattern: /\/(\.github\/instructions\/.+|[^/]+)\.instructions\.md$/,
    getGlobs: (meta) => parseCommaList(meta.applyTo),
    isAlwaysLoaded: (meta) => toJsonString(meta.applyTo) !== '',
  },
  { tool: 'Windsurf', pattern: /\/(\.windsurfrules|global_rules\.md)$/ },
  {
    tool: 'Windsurf',
    pattern: /\/\.(windsurf|devin)\/rules\/.+\.md$/,
    getGlobs: (meta) => (meta.trigger === 'glob' ? parseCommaList(meta.globs) : []),
    isAlwaysLoaded: (meta) => meta.trigger === 'always_on' || meta.trigger === 'glob',
  },
  { tool: 'Antigravity', pattern: /\/\.agents?\/rules\/.+\.md$/ },
  { tool: 'Cline', pattern: /\/\.clinerules(\/.+\.(md|txt))?$/, getGlobs: (meta) => parseCommaList(meta.paths) },
];

export function findRuleFileKind({ fullPath }: Pick<SourceEntry, 'fullPath'>): RuleFileKind | undefined {
  // These names match in any letter case, except that docs/agents.md is ordinary documentation.
  if (/\/docs?\/(.+\/)?(agents|claude|gemini)\.md$/.test(fullPath)) return undefined;
  return RULE_FILE_KINDS.find(({ pattern }) => pattern.test(fullPath));
}

/** Returns the source directory that a rule file applies to, with a trailing slash, or '' for the root. */
function getRuleScopeDirectory(entry: SourceEntry, kind: RuleFileKind): string {
  const matchLength = entry.fullPath.match(kind.pattern)?.[0].length ?? 0;
  return entry.path.slice(0, Math.max(0, entry.path.length - matchLength + 1));
}

/** Returns the globs that a rule is limited to. An empty list means all files. */
export function getRuleGlobs(entry: SourceEntry, kind: RuleFileKind, meta: JsonFields): string[] {
  const directory = getRuleScopeDirectory(entry, kind);
  const globs = (kind.getGlobs?.(meta) ?? []).filter((glob) => !/^(\*\*\/)?\*{1,2}$/.test(glob));
  return globs.length > 0 ? globs.map((glob) => directory + glob) : directory ? [`${directory}**`] : [];
}

export const MAX_INCLUDE_DEPTH = 4;

export interface RuleInclude {
  readonly includePath: string;
  readonly line: number;
  /** Undefined if the file is missing or outside the source. */
  readonly entry: SourceEntry | undefined;
}

/** Returns the Markdown files that `@path` includes. Other files are data or code, and are not imported. */
export function findRuleIncludes(
  entry: SourceEntry,
  { body, bodyLine }: SourceDocument,
  source: ImportSource,
): RuleInclude[] {
  return parseSourceBlocks(body, bodyLine)
    .filter(({ kind }) => kind !== 'code')
    .flatMap(({ text, line }) =>
      [...text.replace(/`[^`\n]*`/g, '').matchAll(/(?<!\S)@([^\s@]+\.mdc?)\b/gi)].map(([, includePath = '']) => ({
        includePath,
        line: line + text.slice(0, text.indexOf(`@${includePath}`)).split('\n').length - 1,
        entry: /^[~/]/.test(includePath) ? undefined : source.find(posix.join(posix.dirname(entry.path), includePath)),
      })),
    );
}
