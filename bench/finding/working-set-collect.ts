// Saves the features and labels that working-set-fit.ts needs. It reads the samples from collect.ts.
// Usage: node bench/finding/working-set-collect.ts DATA CASES_PER_REPO [REPO...]. The default is all of SWE-rebench.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { SHIPPED_MODELS } from '../../src/code/search/rank.ts';
import { estimateSegmentTokens } from '../../src/code/working-set/blocks.ts';
import type { FeatureRow } from '../../src/code/working-set/model.ts';
import { findInnermostSegmentIndex } from '../../src/code/working-set/segments.ts';
import { fitReranker } from './fitting.ts';
import { loadSamples } from './samples.ts';
import { TRAINING_SETS } from './training-cases.ts';
import { iterateWorkingSetCases, type QueryKind, type WorkingSetCase } from './working-set-cases.ts';
import { type ChangedHunk, listChangedHunks, listChangedTests, type ShownSpan } from './working-set-scores.ts';

export interface LabelledRow {
  readonly features: FeatureRow;
  readonly isChanged: boolean;
}

export interface WorkingSetSample {
  readonly id: string;
  readonly repo: string;
  readonly kind: QueryKind;
  readonly hunks: readonly ChangedHunk[];
  readonly candidates: readonly (LabelledRow & ShownSpan & { readonly tokens: number })[];
  readonly changedTests: readonly string[];
  readonly tests: readonly (LabelledRow & { readonly path: string })[];
  readonly matchFeatures: FeatureRow;
}

const FOLD_COUNT = 3;

/**
 * Returns a function that gives a ranker which was not fitted on a repository. The shipped one is more accurate on its
 * training issues than elsewhere, so models that are fitted on its results there would be overconfident.
 */
function fitHeldOutRankers(dataDirectory: string) {
  const samples = loadSamples(dataDirectory).filter(({ set }) => TRAINING_SETS.includes(set));
  const getFold = (repo: string) => crc32(repo) % FOLD_COUNT;
  const models = Array.from({ length: FOLD_COUNT }, (_, fold) => ({
    ...SHIPPED_MODELS,
    reranker: fitReranker(samples.filter(({ repo }) => getFold(repo) !== fold)),
  }));
  return (repo: string) => models[getFold(repo)] ?? SHIPPED_MODELS;
}

function toSample({ benchCase, kind, evidence }: WorkingSetCase): WorkingSetSample {
  const [hunks, changedTests] =
    kind === 'unrelated' ? [[], []] : [listChangedHunks(benchCase), listChangedTests(benchCase)];
  const changedSegments = new Set(
    evidence.sources.flatMap(({ file }) =>
      hunks
        .flatMap(({ path, requirements }) => (path === file.path ? requirements.flat() : []))
        .map((line) => file.segments[findInnermostSegmentIndex(file, line)]),
    ),
  );
  const candidates = evidence.candidates.map((candidate) => {
    const { file, segment, features } = candidate;
    const span = { path: file.path, first: segment.first, last: segment.last };
    return { ...span, features, tokens: estimateSegmentTokens(candidate), isChanged: changedSegments.has(segment) };
  });
  const tests = evidence.tests.map((test) => ({ ...test, isChanged: changedTests.includes(test.path) }));
  const { id, repo } = benchCase;
  return { id, repo, kind, hunks, candidates, changedTests, tests, matchFeatures: evidence.matchFeatures };
}

const [dataDirectory = '.', casesPerRepo = '20', ...repoFilter] = process.argv.slice(2);
const outputDirectory = join(dataDirectory, 'working-set', 'samples');
mkdirSync(outputDirectory, { recursive: true });
const samplesByRepo = new Map<string, WorkingSetSample[]>();
const filter = repoFilter.length > 0 ? repoFilter : ['rebench'];
const saveLatestRepo = () => {
  for (const [repo, samples] of samplesByRepo) writeFileSync(join(outputDirectory, repo), serialize(samples));
  samplesByRepo.clear();
};
const getModels = fitHeldOutRankers(dataDirectory);
for await (const workingSetCase of iterateWorkingSetCases(dataDirectory, filter, Number(casesPerRepo), getModels)) {
  const { set, repo } = workingSetCase.benchCase;
  if (set !== 'rebench') continue;
  if (!samplesByRepo.has(repo)) saveLatestRepo();
  samplesByRepo.getOrInsert(repo, []).push(toSample(workingSetCase));
}
saveLatestRepo();
