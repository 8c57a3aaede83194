import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { runGit } from '../../platform/index.ts';
import { collectLineIndexes, parseOutline, redactSecrets, toByteString } from '../../text/index.ts';
import { findRuleFileKind, findRuleIncludes, getRuleGlobs } from '../importers/rule-files.ts';
import { BYTES_PER_MB, type ImportSource } from '../source/entry.ts';
import { isProseFile } from './contents.ts';
import { type ContextFile, isArchivedNote } from './context-files.ts';
import { type AuditFinding, createAuditFinding } from './findings.ts';

export interface AuditedTree {
  readonly root: string;
  readonly source: ImportSource;
}

// A line that proposes or forbids a name does not claim that it exists.
const HYPOTHETICAL_WORDING =
  /\b(e\.g|examples?|for instance|such as|like|instead of|rather than|not|never|don't|avoid|no longer|creat(e|es|ing)|new|generate[sd]?|written to|removed|deleted|deprecated|renamed|if (it )?(present|exists)|optional(ly)?|consider|name[sd]? \w+ \w+ly)\b|→|^\s*[-*] \[ \]/i;
// A heading or lead-in with these words introduces names that are planned, or that a build creates.
const HYPOTHETICAL_SECTION =
  /\b(next steps|future|planned|pending|to-?dos?|roadmap|follow-?ups?|outputs?|generates|examples?)\b/i;
// Names near these words are examples of a naming style.
const NAMING_CONVENTION = /\b(snake_|kebab-|camel|pascal)case\b/i;
const PLACEHOLDER =
  /(^|[/_.-])(foo|bar|baz|x{2,}|your|my|example|name)([/_.-]|$)|path\/to|\.\.\.|YYYY|^(my|your|My|Your)[A-Z]|[a-z]Name_/;
const PATH =
  /^(?:\.{1,2}\/)*([\w.@-]+(?:\/[\w.@[\]-]+)*\/?)(?:(?:#|::?)([A-Za-z_][\w.]*)(?:\(\))?|(?::|#L)\d+(?:-L?\d+)?)?$/;
const FILE_NAME =
  /\.([cm]?[jt]sx?|py|rs|go|java|kt|swift|rb|php|cs|c|h|cpp|vue|svelte|sh|sql|md|mdc|json|ya?ml|toml|css)$/;
const PRODUCT_NAME = /^([A-Z]\w*|node|next|vue|nuxt|three|d3)\.js$/;
const SYMBOL = /^(?:[A-Za-z_]\w*(?:\.|::|#))*([A-Za-z_]\w{3,})(\([^()]*\))?$/;
const COMPOUND_IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
const AGENT_TOOL_NAME =
  /^(mcp_|(apply_patch|update_plan|run_shell_command|TodoWrite|WebFetch|WebSearch|AskUserQuestion)$)/;
const MAX_CODE_FILE_BYTES = 2 * BYTES_PER_MB;
const MAX_HISTORY_COMMITS = '5000';

interface Mention {
  readonly name: string;
  readonly line: number;
  readonly isQuoted: boolean;
}

function extractMentions({ document }: ContextFile): Mention[] {
  const fencedLines = collectLineIndexes(parseOutline(document.body, { isLenient: true, isFragment: true }), 'fence');
  let [heading, leadIn] = ['', ''];
  return document.body.split('\n').flatMap((raw, index) => {
    if (fencedLines.has(index) || raw.length > 2000) return [];
    const isListLine = /^(\s|[-*+] |\d+[.)] |$)/.test(raw);
    if (/^#+ /.test(raw)) heading = raw;
    if (!isListLine) leadIn = /:\W*$/.test(raw) ? raw : '';
    if (HYPOTHETICAL_SECTION.test(isListLine ? `${heading} ${leadIn}` : heading)) return [];
    const sentences = redactSecrets(raw)
      .text.split(/(?<=[.;]) (?=[A-Z])/)
      .filter(
        (sentence) => !HYPOTHETICAL_WORDING.test(sentence.replace(/`[^`]*`/g, '')) && !NAMING_CONVENTION.test(sentence),
      );
    const matches = sentences.flatMap((sentence) => [
      ...sentence.matchAll(/`([^`]+)`|\]\((?:mdc:)?([^)\s#:]+)(?:#[^)]*)?\)|(?<![^\s(])([\w.-]+\/[\w./-]+\w)/g),
    ]);
    return matches.map(([, quoted, linked, bare]) => ({
      name: quoted ?? linked ?? bare ?? '',
      line: document.bodyLine + index,
      isQuoted: bare === undefined,
    }));
  });
}

/** Returns every path suffix of the files and their directories, since notes seldom give a full path. */
function collectPathSuffixes(paths: readonly string[]): Set<string> {
  const suffixes = new Set<string>();
  for (const path of paths) {
    for (
      let currentPath = path;
      currentPath !== '.' && !suffixes.has(`/${currentPath}`);
      currentPath = posix.dirname(currentPath)
    ) {
      const parts = currentPath.split('/');
      for (let start = 0; start < parts.length; start++) suffixes.add(parts.slice(start).join('/'));
      suffixes.add(`/${currentPath}`);
    }
  }
  return suffixes;
}

async function listDeletedPaths(root: string): Promise<string[]> {
  const options = ['--diff-filter=D', '--no-renames', '--name-only', '--format=', '--relative'];
  const log = await runGit(root, ['-c', 'core.quotePath=false', 'log', '-n', MAX_HISTORY_COMMITS, ...options]);
  return log?.split('\n').filter((path) => /^[^/]/.test(path)) ?? [];
}

/** Tests whether a name occurs in the files, except the audited ones. The files are read on the first call. */
function createWordLookup(
  { root, source }: AuditedTree,
  excludedPaths: ReadonlySet<string>,
): (name: string) => boolean {
  const splitWords = (text: string) => text.match(/\w+/g) ?? [];
  let words: Set<string> | undefined;
  const readCodeWords = () => {
    const collectedWords = new Set<string>();
    for (const { path, size, linkTarget } of source.entries) {
      if (excludedPaths.has(path) || linkTarget || size > MAX_CODE_FILE_BYTES) continue;
      const bytes = readFileSync(join(root, path));
      // A string slice would retain the whole file's text in memory.
      for (const word of splitWords(`${path} ${bytes.includes(0) ? '' : toByteString(bytes)}`))
        if (!collectedWords.has(word)) collectedWords.add(structuredClone(word));
    }
    return collectedWords;
  };
  return (name) => {
    words ??= readCodeWords();
    return splitWords(name).every((word) => words?.has(word));
  };
}

function checkIncludesAndGlobs(contextFile: ContextFile, { source }: AuditedTree): AuditFinding[] {
  const { entry, document, text } = contextFile;
  const kind = findRuleFileKind(entry);
  if (!kind || contextFile.owner === 'your home') return [];
  const includes = kind.hasIncludes ? findRuleIncludes(entry, document, source) : [];
  const missingIncludes = includes.filter(
    (include) => !include.entry && !/^(~|\/|\.\.\/)|\.local\.md$/.test(include.includePath),
  );
  const findings = missingIncludes.map(({ includePath, line }) =>
    createAuditFinding('gone-file', `@${includePath} includes a file that is not there.`, entry.label, line),
  );
  const globs = getRuleGlobs(entry, kind, document.meta);
  const matchers = globs.map((glob) => picomatch([glob, `**/${glob}`, `${glob}/**`], { dot: true }));
  if (globs.length === 0 || source.entries.some(({ path }) => matchers.some((matches) => matches(path))))
    return findings;
  const line = text.split('\n').findIndex((key) => /^(globs|paths|applyTo):/.test(key)) + 1;
  return [
    ...findings,
    createAuditFinding(
      'gone-file',
      `No file matches ${globs.join(', ')}, so this rule never applies.`,
      entry.label,
      line || 1,
    ),
  ];
}

/** Reports references to files and symbols that do not exist in the working tree. */
export async function auditReferences(
  contextFiles: readonly ContextFile[],
  tree: AuditedTree,
): Promise<AuditFinding[]> {
  const existingSuffixes = collectPathSuffixes(tree.source.entries.map(({ path }) => path));
  let deletedSuffixes: Set<string> | undefined;
  const hasWord = createWordLookup(tree, new Set(contextFiles.map(({ entry }) => entry.path)));

  async function describeMissingFile(
    path: string,
    { entry }: ContextFile,
    isQuoted: boolean,
  ): Promise<string | undefined> {
    if (
      existingSuffixes.has(path) ||
      existsSync(join(tree.root, path)) ||
      existsSync(join(tree.root, posix.dirname(entry.path), path))
    )
      return;
    // Reading the history takes seconds in an old repository, and only a missing path needs it.
    deletedSuffixes ??= collectPathSuffixes(await listDeletedPaths(tree.root));
    const [firstSegment = '', secondSegment] = path.split('/');
    const isPathReference = FILE_NAME.test(path)
      ? secondSegment
        ? existingSuffixes.has(firstSegment) || firstSegment === 'src' || deletedSuffixes.has(path)
        : deletedSuffixes.has(path) || !hasWord(posix.parse(path).name)
      : isQuoted && secondSegment && (deletedSuffixes.has(path) || existingSuffixes.has(`/${firstSegment}`));
    const localPath = posix.join(posix.dirname(entry.path), path);
    const ignoreCandidates = [path, localPath].flatMap((candidate) => [candidate, `${candidate}/`]);
    // A git-ignored path is a build output or a per-user file, so it may be absent.
    if (!isPathReference || (await runGit(tree.root, ['check-ignore', '--', ...ignoreCandidates]))) return;
    return deletedSuffixes.has(path) ? `${path} was deleted or moved.` : `${path} does not exist.`;
  }

  async function checkMention(
    { name, line, isQuoted }: Mention,
    contextFile: ContextFile,
  ): Promise<AuditFinding | undefined> {
    if (PLACEHOLDER.test(name) || PRODUCT_NAME.test(name)) return;
    const [, path = '', member] = name.match(PATH) ?? [];
    const isPath = path.includes('/') || FILE_NAME.test(path);
    const message =
      isPath &&
      !/^\.\w+(\.\w+)*$|^[_-]/.test(path) &&
      (await describeMissingFile(path.replace(/\/$/, ''), contextFile, isQuoted));
    if (message) return { ...createAuditFinding('gone-file', message, contextFile.entry.label, line), subject: path };
    // A qualifier that names no file of the project is a library's package.
    const qualifier = isPath ? undefined : name.match(/^([a-z]+)\.[A-Z]/)?.[1];
    if (qualifier && !existingSuffixes.has(qualifier)) return;
    const [, symbol, call] = (isPath ? member : name)?.match(SYMBOL) ?? [];
    if (
      !symbol ||
      !(call || isPath || COMPOUND_IDENTIFIER.test(symbol)) ||
      AGENT_TOOL_NAME.test(symbol) ||
      hasWord(symbol)
    )
      return;
    return {
      ...createAuditFinding('gone-symbol', `${symbol} is nowhere in the code.`, contextFile.entry.label, line),
      subject: symbol,
    };
  }

  const findings = contextFiles.flatMap((contextFile) => checkIncludesAndGlobs(contextFile, tree));
  // Rules in the home directory apply to all projects, so their references need not exist in this one.
  for (const contextFile of contextFiles.filter(
    (candidate) =>
      isProseFile(candidate) &&
      !isArchivedNote(candidate) &&
      !(candidate.owner === 'your home' && candidate.kind === 'rules'),
  )) {
    const firstMentions = new Map(
      extractMentions(contextFile)
        .reverse()
        .map((mention) => [mention.name, mention]),
    );
    for (const mention of [...firstMentions.values()].reverse()) {
      const mentionFinding = await checkMention(mention, contextFile);
      if (mentionFinding) findings.push(mentionFinding);
    }
  }
  return findings;
}
