import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runGitToBuffer } from './git.ts';

export type DatasetName = 'lite' | 'multi' | 'questions' | 'rebench' | 'short-queries';

export interface RetrievalCase {
  readonly id: string;
  readonly set: DatasetName;
  /** The name of its clone under `repos/`. */
  readonly repo: string;
  readonly commit: string;
  readonly text: string;
  /** The files to find, each with the lines that the fix changed there. */
  readonly gold: Readonly<Record<string, number[]>>;
  /** For Lite: the changed declarations, as `path#Class.method`. */
  readonly symbols: readonly string[];
  /** The fix and its tests, as unified diffs. Both are empty for a question. */
  readonly patch: string;
  readonly testPatch: string;
}

const SOURCE_PATH = /\.(py|c|h|cc|cpp|hpp|rs|go|java|kt|swift|cs|php|rb|[cm]?[jt]sx?|jq)$/;

/** Returns the changed lines of each source file in `patch`, in pre-patch numbering. New files are omitted. */
function parseChangedLines(patch: string): Record<string, number[]> {
  const changed: Record<string, number[]> = {};
  for (const part of patch.split(/^diff --git /m)) {
    const path = /^--- a\/(.+?)\s*$/m.exec(part)?.[1];
    if (!path || !SOURCE_PATH.test(path)) continue;
    const lines = new Set<number>();
    for (const hunk of part.split(/^@@ -/m).slice(1)) {
      let [nextLine, lastNonBlankLine] = [Number.parseInt(hunk, 10), Number.parseInt(hunk, 10)];
      for (const line of hunk.split('\n').slice(1)) {
        if (line[0] === '+') lines.add(lastNonBlankLine);
        else if (line[0] === '-' || line[0] === ' ') {
          if (line.slice(1).trim()) lastNonBlankLine = nextLine;
          if (line[0] === '-') lines.add(lastNonBlankLine);
          nextLine++;
        }
      }
    }
    changed[path] = [...lines];
  }
  return changed;
}

const readJson = <T>(...path: string[]): T => JSON.parse(readFileSync(join(...path), 'utf8'));

/** Reads the records of every JSON Lines file in `directory`. */
function readJsonLines<T>(directory: string): T[] {
  return readdirSync(directory)
    .flatMap((name) => readFileSync(join(directory, name), 'utf8').split('\n'))
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function loadLiteCases(dataDirectory: string): RetrievalCase[] {
  type Issue = Record<'instance_id' | 'repo' | 'base_commit' | 'problem_statement' | 'patch' | 'test_patch', string>;
  type Spans = { instance_id: string; expected_spans: Record<string, string[]> };
  const spans = new Map(
    readJson<Spans[]>(dataDirectory, 'lite-spans.json').map((record) => [record.instance_id, record.expected_spans]),
  );
  return readJson<Issue[]>(dataDirectory, 'lite.json').map((issue) => ({
    id: issue.instance_id,
    set: 'lite',
    repo: issue.repo.split('/')[1] ?? '',
    commit: issue.base_commit,
    text: issue.problem_statement,
    gold: parseChangedLines(issue.patch),
    patch: issue.patch,
    testPatch: issue.test_patch,
    symbols: Object.entries(spans.get(issue.instance_id) ?? {}).flatMap(([path, names]) =>
      names.map((name) => `${path}#${name}`),
    ),
  }));
}

function loadMultiCases(dataDirectory: string): RetrievalCase[] {
  type PullRequest = Record<'instance_id' | 'repo' | 'fix_patch' | 'test_patch', string> & {
    base: { sha: string };
    resolved_issues: { title: string; body: string | null }[];
  };
  return readJsonLines<PullRequest>(join(dataDirectory, 'multi')).map((pullRequest) => ({
    id: pullRequest.instance_id,
    set: 'multi',
    repo: pullRequest.repo,
    commit: pullRequest.base.sha,
    // Uses only the issue text: the pull request description was written after the fix and would leak it.
    text: pullRequest.resolved_issues.map(({ title, body }) => `${title}\n${body ?? ''}`).join('\n'),
    gold: parseChangedLines(pullRequest.fix_patch),
    patch: pullRequest.fix_patch,
    testPatch: pullRequest.test_patch,
    symbols: [],
  }));
}

function loadRebenchCases(dataDirectory: string): RetrievalCase[] {
  type Task = Record<'id' | 'repo' | 'commit' | 'text' | 'patch' | 'testPatch', string>;
  return readJsonLines<Task>(join(dataDirectory, 'rebench')).map((task) => ({
    ...task,
    set: 'rebench',
    gold: parseChangedLines(task.patch),
    symbols: [],
  }));
}

function loadQuestionCases(dataDirectory: string, set: 'questions' | 'short-queries'): RetrievalCase[] {
  type Question = { query: string; relevant: (string | { path: string })[] };
  return readJson<{ name: string; revision: string }[]>(dataDirectory, set, 'repos.json').flatMap(
    ({ name, revision }) =>
      readJson<Question[]>(dataDirectory, set, `${name}.json`).map(({ query, relevant }, index) => ({
        id: `${name}-${set}-${index}`,
        set,
        repo: name,
        commit: revision,
        text: query,
        gold: Object.fromEntries(relevant.map((file) => [typeof file === 'string' ? file : file.path, []])),
        symbols: [],
        patch: '',
        testPatch: '',
      })),
  );
}

export const getClonePath = (dataDirectory: string, repo: string) => join(dataDirectory, 'repos', repo);

/**
 * Loads each repository's cases, oldest commit first. A case whose commit is missing is skipped with a warning.
 * @param filter The names of the repositories and data sets to load. If empty, all are loaded.
 */
export function loadCasesByRepo(dataDirectory: string, filter: readonly string[] = []): Map<string, RetrievalCase[]> {
  const hasSet = (set: DatasetName) => existsSync(join(dataDirectory, set));
  const allCases = [
    ...loadLiteCases(dataDirectory),
    ...loadMultiCases(dataDirectory),
    ...loadQuestionCases(dataDirectory, 'questions'),
    ...(hasSet('rebench') ? loadRebenchCases(dataDirectory) : []),
    ...(hasSet('short-queries') ? loadQuestionCases(dataDirectory, 'short-queries') : []),
  ].filter(
    ({ gold, repo, set }) =>
      Object.keys(gold).length > 0 && (filter.length === 0 || filter.includes(repo) || filter.includes(set)),
  );
  const byRepo = new Map<string, RetrievalCase[]>();
  for (const repo of new Set(allCases.map((benchCase) => benchCase.repo))) {
    const repoCases = allCases.filter((benchCase) => benchCase.repo === repo);
    const args = [
      'log',
      '--no-walk',
      '--ignore-missing',
      '--format=%H',
      ...repoCases.map((benchCase) => benchCase.commit),
    ];
    const newestFirst = runGitToBuffer(getClonePath(dataDirectory, repo), args).toString().split('\n');
    const missing = repoCases.filter((benchCase) => !newestFirst.includes(benchCase.commit));
    if (missing.length > 0) console.error(`No commit for ${missing.map((benchCase) => benchCase.id).join(', ')}`);
    const getCommitAge = (benchCase: RetrievalCase) => newestFirst.indexOf(benchCase.commit);
    byRepo.set(
      repo,
      repoCases.filter((benchCase) => getCommitAge(benchCase) >= 0).sort((a, b) => getCommitAge(b) - getCommitAge(a)),
    );
  }
  return byRepo;
}

/** An issue's title alone is a short query with a known answer. */
export const getIssueTitle = (text: string) => text.trim().split('\n', 1)[0] ?? '';
