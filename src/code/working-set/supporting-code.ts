// Finds the code that an edit reads but is unlikely to be about: helpers, callers, tests and the changelog.
import type { CodeIndex } from '../index/code-index.ts';
import { getFileRole } from '../search/file-role.ts';
import { type CodeRole, estimateSegmentTokens } from './blocks.ts';
import type { LocatedSegment } from './candidates.ts';
import { findChangelogExcerpts } from './changelog.ts';
import { findCallers, findDependencies } from './dependencies.ts';
import type { WorkingSetEvidence } from './evidence.ts';
import type { IdentifierUses } from './identifier-uses.ts';
import { type CodeSegment, createFileLoader, findInnermostSegmentIndex } from './segments.ts';
import { listNameTerms } from './terms.ts';
import { findTestSupport, type ScoredTest } from './test-example.ts';

export interface SupportingCode extends LocatedSegment {
  readonly role: CodeRole;
}

/** Supporting code with shared limits, in tokens. Longer code is listed by its signature. */
export interface SupportGroup {
  readonly code: readonly SupportingCode[];
  readonly maxBlockTokens: number;
  readonly maxTotalTokens: number;
  /** The fraction of the budget that less probable candidates leave to the group. */
  readonly reservedRatio: number;
}

const [MAX_DEPENDENCY_SEEDS, MIN_DEPENDENCY_SEED_PROBABILITY] = [2, 0.2];
const [MAX_DEPENDENCIES, MAX_CALLERS] = [6, 3];
const MAX_IDENTIFIER_SEGMENTS = 6;
const MAX_FURTHER_TESTS = 3;
/** The fractions of the best test's score that a further test needs. */
const [MIN_RELATIVE_TEST_SCORE, MIN_ALTERNATIVE_TEST_SCORE] = [0.6, 0.3];

export function computeReservedTokens(group: SupportGroup, budget: number): number {
  const tokens = group.code.reduce((sum, code) => sum + Math.min(group.maxBlockTokens, estimateSegmentTokens(code)), 0);
  return Math.min(tokens, group.maxTotalTokens, budget * group.reservedRatio);
}

export async function findDependencyGroup(index: CodeIndex, evidence: WorkingSetEvidence): Promise<SupportGroup> {
  const loadFile = createFileLoader(index);
  const rankedFiles = evidence.sources.flatMap(({ file }) => (getFileRole(file.path) === 'source' ? file : []));
  const supporting: SupportingCode[] = [];
  for (const [seedRank, seed] of evidence.seeds.slice(0, MAX_DEPENDENCY_SEEDS).entries()) {
    if (seed.rankerProbability < MIN_DEPENDENCY_SEED_PROBABILITY * (seedRank === 0 ? 0.5 : 1)) break;
    const postings = evidence.postingsByTerm.get(listNameTerms(seed.segment).at(-1) ?? '');
    const dependencies = (await findDependencies(index, seed, rankedFiles, loadFile)).slice(
      0,
      MAX_DEPENDENCIES / (seedRank + 1),
    );
    const callers = (await findCallers(index, seed, postings, loadFile)).slice(0, MAX_CALLERS - seedRank);
    supporting.push(
      ...dependencies.map((dependency) => ({ ...dependency, role: 'dependency' as const })),
      ...callers.map((caller) => ({ ...caller, role: 'caller' as const })),
    );
  }
  // The header of the code's own class tells the reader nothing new.
  const isSeedOwner = ({ segment }: SupportingCode) =>
    segment.kind === 'statements' && evidence.seeds.some((seed) => seed.segment.owner === segment.owner);
  const code = supporting.filter((dependency) => !isSeedOwner(dependency));
  return { code, maxBlockTokens: 130, maxTotalTokens: 260, reservedRatio: 0.06 };
}

/** Returns the best of `rankedTests` with its header and fixtures, then the tests that are nearly as good. */
export async function findTestGroup(index: CodeIndex, rankedTests: readonly ScoredTest[]): Promise<SupportGroup> {
  const limits = { maxBlockTokens: 450, maxTotalTokens: 750, reservedRatio: 0.22 };
  const [bestTest] = rankedTests;
  if (!bestTest) return { code: [], ...limits };
  const { header, fixtures } = await findTestSupport(bestTest, createFileLoader(index));
  // The best test may be in the wrong file, so one from another file comes next, at a lower score.
  const alternative = rankedTests.find(
    ({ file, score }) => file !== bestTest.file && score >= MIN_ALTERNATIVE_TEST_SCORE * bestTest.score,
  );
  const nextTests = rankedTests.slice(1).filter(({ score }) => score >= MIN_RELATIVE_TEST_SCORE * bestTest.score);
  const furtherTests = [...new Set([alternative ?? [], nextTests].flat())].slice(0, MAX_FURTHER_TESTS);
  const withRole = (role: CodeRole, segments: readonly LocatedSegment[]) =>
    segments.map(({ file, segment }) => ({ file, segment, role }));
  const code = [
    ...withRole('test', [bestTest]),
    ...withRole('imports', header ? [header] : []),
    ...withRole('fixture', fixtures),
    ...withRole('test', furtherTests),
  ];
  return { code, ...limits };
}

/** Returns the source code around `identifierUses`, which fills the budget that likelier code leaves. */
export async function findIdentifierGroup(
  index: CodeIndex,
  identifierUses: readonly IdentifierUses[],
): Promise<SupportGroup> {
  const loadFile = createFileLoader(index);
  const codeBySegment = new Map<CodeSegment, SupportingCode>();
  for (const { path, line } of identifierUses.flatMap(({ uses }) => uses)) {
    const file = getFileRole(path) === 'source' ? await loadFile(path) : undefined;
    const segment = file?.segments[findInnermostSegmentIndex(file, line)];
    if (file && segment?.declaration) codeBySegment.set(segment, { file, segment, role: 'candidate' });
  }
  const code = codeBySegment.size > MAX_IDENTIFIER_SEGMENTS ? [] : [...codeBySegment.values()];
  return { code, maxBlockTokens: 900, maxTotalTokens: 1400, reservedRatio: 0 };
}

export async function findChangelogGroup(index: CodeIndex, { history }: WorkingSetEvidence): Promise<SupportGroup> {
  const excerpts = await findChangelogExcerpts(history, createFileLoader(index));
  const code = excerpts.map((excerpt) => ({ ...excerpt, role: 'changelog' as const }));
  return { code, maxBlockTokens: 220, maxTotalTokens: 300, reservedRatio: 0.08 };
}
