// Fits lexicon.json on the SWE-rebench tasks whose repositories have no clone in DATA/repos. The other models are fitted
// on the clones, so they see the lexicon's errors as they are on an unknown repository.
// Usage: node bench/finding/fit-lexicon.ts DATA
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { getFileRole } from '../../src/code/search/file-role.ts';
import { type Lexicon, predictSalience } from '../../src/code/search/lexicon.ts';
import { describeTermContext, isQueryStopWord, parseSearchQuery, type QueryTerm } from '../../src/code/search/query.ts';
import { tokenizeText } from '../../src/text/tokenize.ts';
import { getIssueTitle } from './cases.ts';
import { writeModelFile } from './model-file.ts';
import { createRandom, shuffle } from './random.ts';
import { listRebenchTaskIds, readRebenchTasks } from './rebench-tasks.ts';

interface Issue {
  readonly repo: string;
  readonly terms: readonly QueryTerm[];
  readonly titleTerms: readonly QueryTerm[];
  /** The terms of the code that the fix changed. */
  readonly codeTerms: ReadonlySet<string>;
}

const MAX_TASKS_PER_REPO = 12;
const MAX_PATCH_CHARS = 30_000;
/** A term has a bias only if this many repositories' issues use it, so that none describes one project. */
const MIN_BIAS_REPOS = 15;
const MIN_ASSOCIATION_REPOS = 6;
/** An associated term is at least this many times more frequent with the query term than overall. */
const MIN_ASSOCIATION_LIFT = 4;
const MAX_ASSOCIATIONS_PER_TERM = 4;

const roundToHundredths = (value: number) => Number(value.toFixed(2));
const listOwnTerms = (text: string) => parseSearchQuery(text).terms.filter(({ association }) => association === 0);

/** Returns the terms of the paths, hunk headers and original lines of the source files in `patch`. */
function collectCodeTerms(patch: string): Set<string> {
  const originalTexts = patch.split(/^diff --git /m).flatMap((part) => {
    const path = /^--- a\/(.+?)\s*$/m.exec(part)?.[1];
    if (!path || getFileRole(path) !== 'source') return [];
    return [path.replace(/\.\w+$/, ''), ...(part.match(/^(?!--- )[ @-].*/gm) ?? [])];
  });
  return new Set(tokenizeText(originalTexts.join('\n')));
}

function loadIssues(dataDirectory: string): Issue[] {
  const clonedRepos = new Set(readdirSync(join(dataDirectory, 'repos')).map((name) => name.toLowerCase()));
  const tasks = [...listRebenchTaskIds(dataDirectory)]
    .filter(([repo]) => !clonedRepos.has(repo))
    .flatMap(([repo, ids]) => ids.slice(0, MAX_TASKS_PER_REPO).map((id) => ({ repo, id })));
  return readRebenchTasks(
    dataDirectory,
    tasks.map(({ id }) => id),
  ).flatMap(({ text, patch }, index) => {
    const codeTerms = collectCodeTerms(patch.length > MAX_PATCH_CHARS ? '' : patch);
    if (codeTerms.size === 0) return [];
    return [
      {
        repo: tasks[index]?.repo ?? '',
        terms: listOwnTerms(text),
        titleTerms: listOwnTerms(getIssueTitle(text)),
        codeTerms,
      },
    ];
  });
}

/** Counts, for each key that `listKeys` returns, the issues and the repositories that have it. */
function countKeys(issues: readonly Issue[], listKeys: (issue: Issue) => Iterable<string>) {
  const counts = new Map<string, { issueCount: number; repoCount: number; lastRepo: string }>();
  for (const issue of issues) {
    for (const key of listKeys(issue)) {
      const count = counts.getOrInsertComputed(key, () => ({ issueCount: 0, repoCount: 0, lastRepo: '' }));
      count.issueCount++;
      // The issues of one repository are adjacent.
      if (count.lastRepo !== issue.repo) count.repoCount++;
      count.lastRepo = issue.repo;
    }
  }
  return counts;
}

/** Logistic regression by stochastic gradient descent: does a query term occur in the changed code? */
function fitSalience(issues: readonly Issue[]): Omit<Lexicon, 'associations'> {
  const termCounts = countKeys(issues, ({ terms }) => terms.map(({ text }) => text));
  const frequentTerms = [...termCounts].filter(([, { repoCount }]) => repoCount >= MIN_BIAS_REPOS);
  const contextWeights: Record<string, number> = {};
  const termBiases = Object.fromEntries(frequentTerms.map(([text]) => [text, 0]));
  const queries = issues.flatMap(({ terms, titleTerms, codeTerms }) => [
    { terms, codeTerms },
    { terms: titleTerms, codeTerms },
  ]);
  const random = createRandom(1);
  for (const learningRate of [0.1, 0.06, 0.03, 0.01]) {
    for (const { terms, codeTerms } of shuffle(queries, random)) {
      for (const term of terms) {
        const context = describeTermContext(term, terms.length);
        const error =
          Number(codeTerms.has(term.text)) - predictSalience(term.text, context, { contextWeights, termBiases });
        for (const name in context)
          contextWeights[name] = (contextWeights[name] ?? 0) + (learningRate / 50) * error * (context[name] ?? 0);
        if (Object.hasOwn(termBiases, term.text))
          termBiases[term.text] = (termBiases[term.text] ?? 0) + learningRate * error;
      }
    }
  }
  const roundValues = (record: Record<string, number>, minMagnitude: number) =>
    Object.fromEntries(
      Object.entries(record).flatMap(([key, value]) =>
        Math.abs(value) < minMagnitude ? [] : [[key, roundToHundredths(value)]],
      ),
    );
  return { contextWeights: roundValues(contextWeights, 0), termBiases: roundValues(termBiases, 0.15) };
}

/** Finds the code terms that are unusually frequent in the changed code when a title has a given term. */
function fitAssociations(issues: readonly Issue[]): Lexicon['associations'] {
  const codeTermCounts = countKeys(issues, ({ codeTerms }) => codeTerms);
  const issuesByTitleTerm = new Map<string, Issue[]>();
  for (const issue of issues)
    for (const { text } of issue.titleTerms) issuesByTitleTerm.getOrInsert(text, []).push(issue);
  const entries = [...issuesByTitleTerm].flatMap(([titleTerm, termIssues]) => {
    if (termIssues.length < MIN_ASSOCIATION_REPOS) return [];
    const weights = [...countKeys(termIssues, ({ codeTerms }) => codeTerms)].flatMap(([codeTerm, { repoCount }]) => {
      if (
        repoCount < MIN_ASSOCIATION_REPOS ||
        codeTerm === titleTerm ||
        /\d/.test(codeTerm) ||
        isQueryStopWord(codeTerm)
      )
        return [];
      const [probability, prior] = [
        repoCount / (termIssues.length + 10),
        (codeTermCounts.get(codeTerm)?.issueCount ?? 0) / issues.length,
      ];
      if (probability < Math.max(0.05, MIN_ASSOCIATION_LIFT * prior)) return [];
      return [[codeTerm, roundToHundredths(probability - prior)] as const];
    });
    const strongest = weights.sort((a, b) => b[1] - a[1]).slice(0, MAX_ASSOCIATIONS_PER_TERM);
    return strongest.length > 0 ? [[titleTerm, Object.fromEntries(strongest)] as const] : [];
  });
  return Object.fromEntries(entries);
}

const issues = loadIssues(process.argv[2] ?? '.');
writeModelFile('lexicon.json', { ...fitSalience(issues), associations: fitAssociations(issues) });
console.log(`${issues.length} issues of ${new Set(issues.map(({ repo }) => repo)).size} repositories`);
