// Assembles what an expert would open before editing, within a token budget.

import { isOnPath } from '../../platform/index.ts';
import { countBudgetTokens } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import type { CodeFinding } from '../query/findings.ts';
import type { RankerNetwork } from '../search/network.ts';
import {
  type CodeBlock,
  type CodeRole,
  estimateBlockTokens,
  estimateLocationTokens,
  estimateSegmentTokens,
  sumBlockTokens,
  toCodeBlock,
} from './blocks.ts';
import { type RelatedCode, WorkingSetContents } from './contents.ts';
import { getConfidenceFeatures, type WorkingSetEvidence } from './evidence.ts';
import { estimateUseTokens, findIdentifierUses, type IdentifierUses } from './identifier-uses.ts';
import { predictProbabilities } from './model.ts';
import { listOptionalBlocks } from './optional-blocks.ts';
import { selectRequiredBlocks } from './required-blocks.ts';
import { createFileLoader, type SegmentedFile } from './segments.ts';
import { DEFAULT_SELECTION_POLICY, type SelectableCode, type SelectionPolicy, selectCode } from './selection.ts';
import {
  computeReservedTokens,
  findChangelogGroup,
  findDependencyGroup,
  findIdentifierGroup,
  findTestGroup,
} from './supporting-code.ts';
import { type SuggestedTestCommand, suggestTestCommand, type TestCommand } from './test-command.ts';
import { rankNeighbouringTests, type ScoredTest } from './test-example.ts';
import shippedModels from './weights.json' with { type: 'json' };

export interface WorkingSet {
  /** The probability (0 to 1) that `blocks` holds code that the task changes. */
  readonly confidence: number;
  /** True if `blocks` has a declaration that the intent names. */
  readonly hasNamedCode: boolean;
  /** The likeliest symbols and the best location in each other top file, in file rank order. */
  readonly findings: readonly CodeFinding[];
  /** In order of importance. They don't overlap. */
  readonly blocks: readonly CodeBlock[];
  readonly related: readonly RelatedCode[];
  /** For the rare identifiers of the intent, their uses outside `blocks`. */
  readonly identifierUses: readonly IdentifierUses[];
  readonly isCompact: boolean;
  /** Omitted code that a caller with room to spare should add with `addOptionalBlock`, most useful first. */
  readonly optionalBlocks: readonly CodeBlock[];
  /** The test files that the task is likeliest to change, best first. */
  readonly tests: readonly string[];
  /** Runs the first of `tests`. */
  readonly testCommand: SuggestedTestCommand | undefined;
  /** True if likely code was left out because it exceeded the budget. */
  readonly isLimitedByBudget: boolean;
}

export type WorkingSetModels = Record<'candidate' | 'test' | 'confidence', RankerNetwork>;

export interface WorkingSetOptions {
  /** In tokens. */
  readonly budget: number;
  /** False for a question, whose answer needs no test to extend. */
  readonly needsTestExample: boolean;
  /** The commands that passed in this base, newest first. */
  readonly passedCommands: readonly TestCommand[];
  /** True where the budget cannot be raised, as in a hook. Long import blocks are then listed by their names. */
  readonly isCompact?: boolean;
  readonly models?: WorkingSetModels;
  readonly policy?: SelectionPolicy;
}

/** A budget above this also admits less probable code. */
export const MAX_DEFAULT_BUDGET = 8000;
/** For the labels of the lists, and the notes on what is missing. */
const FRAME_TOKENS = 45;
const [MAX_TESTS, MAX_COMPACT_TESTS, MIN_TEST_PROBABILITY] = [6, 4, 0.015];
const [MAX_EXAMPLE_FILES, MIN_EXAMPLE_PROBABILITY] = [3, 0.08];
const USES_RESERVED_RATIO = 0.08;
/** A compact reply lists only this many findings, of those that it does not show. */
export const MAX_COMPACT_FINDINGS = 3;
const [MAX_COMPACT_IMPORT_TOKENS, MIN_LONG_IMPORT_PROBABILITY] = [150, 0.35];
/** A compact reply has no room for short but improbable code. */
export const MIN_COMPACT_PROBABILITY = 0.05;
/** The probability that an edit in a file needs to read its import block. */
const IMPORT_USE_PROBABILITY = 0.3;
const [MAX_RELATED_CANDIDATES, MIN_RELATED_PROBABILITY] = [3, 0.03];

interface Candidate extends SelectableCode {
  readonly file: SegmentedFile;
  readonly role: CodeRole;
  /** Measures the code, so it is called only for code that the reply uses. */
  toBlock(): CodeBlock;
}

function scoreCandidates({ candidates }: WorkingSetEvidence, network: RankerNetwork): Candidate[] {
  const probabilities = predictProbabilities(
    candidates.map(({ features }) => features),
    network,
  );
  const maxByFile = new Map<SegmentedFile, number>();
  for (const [index, { file, segment }] of candidates.entries())
    if (segment.kind !== 'imports') maxByFile.set(file, Math.max(maxByFile.get(file) ?? 0, probabilities[index] ?? 0));
  return candidates.map((candidate, index) => {
    const { file, segment } = candidate;
    const role = segment.kind === 'imports' ? 'imports' : 'candidate';
    return {
      path: file.path,
      first: segment.first,
      last: segment.last,
      probability: probabilities[index] ?? 0,
      supportProbability: role === 'imports' ? IMPORT_USE_PROBABILITY * (maxByFile.get(file) ?? 0) : 0,
      file,
      role,
      toBlock: () => toCodeBlock(candidate, role),
      getTokens: () => estimateSegmentTokens(candidate),
    };
  });
}

/** Ranks the test files. A source file that holds its own tests, as in Rust, competes with its own probability. */
function rankTestFiles({ tests, sources }: WorkingSetEvidence, network: RankerNetwork) {
  const probabilities = predictProbabilities(
    tests.map(({ features }) => features),
    network,
  );
  const ranked = tests.map(({ path }, index) => ({ path, probability: probabilities[index] ?? 0 }));
  for (const { file, ranking } of sources.slice(0, 2))
    if (file.path.endsWith('.rs') && file.declarations.some(({ kind }) => kind === 'test'))
      if (!ranked.some(({ path }) => path === file.path))
        ranked.push({ path: file.path, probability: ranking.score * 0.6 });
  return ranked
    .sort((a, b) => b.probability - a.probability)
    .filter(({ probability }) => probability >= MIN_TEST_PROBABILITY)
    .slice(0, MAX_TESTS);
}

async function findNeighbouringTests(
  index: CodeIndex,
  { query, seeds }: WorkingSetEvidence,
  rankedFiles: readonly { path: string; probability: number }[],
): Promise<ScoredTest[]> {
  const loadFile = createFileLoader(index);
  const files = [];
  for (const { path, probability } of rankedFiles.slice(0, MAX_EXAMPLE_FILES)) {
    const file = probability >= MIN_EXAMPLE_PROBABILITY ? await loadFile(path) : undefined;
    if (file) files.push({ file, probability });
  }
  return rankNeighbouringTests(files, query, seeds);
}

/** Adds `requiredBlocks`, then the candidates that are worth their tokens, leaving `reservedTokens`. */
function addCandidates(
  contents: WorkingSetContents,
  requiredBlocks: readonly CodeBlock[],
  candidates: readonly Candidate[],
  reservedTokens: number,
  policy: SelectionPolicy,
): boolean {
  const initial = requiredBlocks.map<Candidate>((block) => ({
    path: block.file.path,
    first: block.first,
    last: block.last,
    probability: 1,
    supportProbability: 0,
    file: block.file,
    role: 'candidate',
    toBlock: () => block,
    getTokens: () => estimateBlockTokens(block),
  }));
  const maxTokens = contents.remainingTokens - sumBlockTokens(requiredBlocks) - reservedTokens;
  const { selected, isLimitedByBudget } = selectCode(candidates, initial, maxTokens, policy);
  for (const { file, toBlock, getTokens } of selected) {
    const hasCode = selected.some((other) => other.file === file && other.role === 'candidate');
    if (hasCode && contents.take(getTokens())) contents.blocks.push(toBlock());
  }
  return isLimitedByBudget;
}

export async function buildWorkingSet(
  index: CodeIndex,
  evidence: WorkingSetEvidence,
  {
    budget,
    needsTestExample,
    passedCommands,
    isCompact = false,
    models = shippedModels,
    policy = DEFAULT_SELECTION_POLICY,
  }: WorkingSetOptions,
): Promise<WorkingSet> {
  const { sources, findings } = evidence;
  const rankedFiles = findings.length > 0 ? rankTestFiles(evidence, models.test) : [];
  const neighbours = needsTestExample ? await findNeighbouringTests(index, evidence, rankedFiles) : [];
  const testPaths = new Set([neighbours[0]?.file.path ?? [], rankedFiles.map(({ path }) => path)].flat());
  const tests = [...testPaths].slice(0, isCompact ? MAX_COMPACT_TESTS : undefined);
  const projectFiles = {
    hasFile: (path: string) => index.files.has(path),
    readText: index.readText,
    isInstalled: isOnPath,
  };
  const testCommand = tests[0] ? suggestTestCommand(tests[0], projectFiles, passedCommands) : undefined;
  const listTokens = findings
    .slice(0, isCompact ? MAX_COMPACT_FINDINGS : undefined)
    .reduce(
      (sum, { file, declaration }) => sum + estimateLocationTokens(file.path, declaration?.qualifiedName),
      countBudgetTokens([...tests, testCommand?.command, testCommand?.cwd].join(', ')),
    );
  const contents = new WorkingSetContents(
    budget - FRAME_TOKENS - listTokens,
    isCompact ? MAX_COMPACT_IMPORT_TOKENS : Infinity,
  );

  const groups = [
    await findTestGroup(index, neighbours),
    ...(needsTestExample ? [await findChangelogGroup(index, evidence)] : []),
    await findDependencyGroup(index, evidence),
  ];
  const [topFinding] = findings.toSorted((a, b) => b.probability - a.probability);
  const topFile = sources.find(({ file }) => file === topFinding?.file)?.file;
  const { primaryBlock, requiredBlocks, hasNamedCode } = await selectRequiredBlocks(
    index,
    evidence,
    { topFinding, topFile },
    budget,
    contents.remainingTokens,
  );
  const { candidates = [], longImports = [] } = Object.groupBy(scoreCandidates(evidence, models.candidate), (code) =>
    code.role === 'imports' &&
    code.probability < MIN_LONG_IMPORT_PROBABILITY &&
    code.getTokens() > contents.maxImportTokens
      ? 'longImports'
      : 'candidates',
  );
  for (const { file, toBlock } of longImports) if (file === topFile) contents.addRelated(toBlock());
  const searchedCode = [primaryBlock, ...evidence.seeds.map(({ segment }) => segment)].map((code) => code?.text);
  const allUses = await findIdentifierUses(
    index,
    evidence.query,
    searchedCode.join('\n'),
    topFinding?.declaration?.name,
  );
  if (isCompact) groups.push(await findIdentifierGroup(index, allUses));
  const reservedTokens = groups.reduce(
    (sum, group) => sum + computeReservedTokens(group, budget),
    Math.min(estimateUseTokens(allUses), budget * USES_RESERVED_RATIO),
  );
  const minProbabilityPerToken = policy.minProbabilityPerToken * Math.min(1, MAX_DEFAULT_BUDGET / budget) ** 2;
  const isLimitedByBudget = addCandidates(contents, requiredBlocks, candidates, reservedTokens, {
    ...policy,
    minProbabilityPerToken,
    ...(isCompact && { minProbability: MIN_COMPACT_PROBABILITY }),
  });
  const omitShownUses = (result: IdentifierUses) => ({
    ...result,
    uses: result.uses.filter(({ path, line }) => !contents.overlapsBlock(path, { first: line, last: line })),
  });
  const fittingUses = allUses.map(omitShownUses).filter((uses) => {
    const tokens = estimateUseTokens([uses]);
    return tokens <= 2 * budget * USES_RESERVED_RATIO && contents.take(tokens);
  });
  for (const group of groups) contents.addSupportingCode(group);

  const { shown = [], omitted = [] } = Object.groupBy(candidates, (candidate) =>
    contents.overlapsBlock(candidate.path, candidate) ? 'shown' : 'omitted',
  );
  const isListed = (candidate: Candidate) =>
    findings.some((finding) => finding.file.path === candidate.path && finding.first === candidate.first);
  const nextCandidates = omitted
    .filter(({ probability, role }) => probability >= MIN_RELATED_PROBABILITY && role === 'candidate')
    .filter((candidate) => !isListed(candidate))
    .sort((a, b) => b.probability - a.probability);
  for (const { toBlock } of nextCandidates.slice(0, MAX_RELATED_CANDIDATES)) contents.addRelated(toBlock());
  const confidenceFeatures = getConfidenceFeatures(
    evidence.matchFeatures,
    shown.map(({ probability }) => probability),
  );
  const [confidence = 0] =
    contents.blocks.length > 0 ? predictProbabilities([confidenceFeatures], models.confidence) : [];
  return {
    confidence,
    hasNamedCode,
    findings,
    blocks: contents.blocks,
    related: contents.related,
    identifierUses: fittingUses.map(omitShownUses),
    isCompact,
    optionalBlocks: isCompact
      ? listOptionalBlocks(
          evidence,
          contents,
          omitted.filter(({ role }) => role === 'candidate'),
        )
      : [],
    tests,
    testCommand,
    isLimitedByBudget:
      isLimitedByBudget || (findings.length > 0 && contents.blocks.length === 0) || !!primaryBlock?.isPartial,
  };
}
