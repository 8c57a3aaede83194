import { type CodeFinding, toStepFinding } from '../code/index.ts';
import type { FoundAnswer, FoundLocations } from '../session/index.ts';
import { TokenBudget } from '../text/index.ts';
import { formatFindingLine } from './code/findings.ts';
import { fitSections } from './code/sections.ts';
import { createViewSection } from './code/views.ts';

export interface FindingJson {
  readonly path: string;
  readonly start: number;
  readonly end: number;
  readonly symbol?: string;
  readonly slot?: string;
  readonly code?: string;
}

/** A reply that fits its token budget. `json` lists only the findings that `text` shows. */
interface LocationsReply {
  readonly text: string;
  readonly json: { readonly findings: readonly FindingJson[] };
}

const MAX_LOCATIONS = 7;
/** The minimum probability for a location that is not the first in its file. */
const MIN_EXTRA_LOCATION_PROBABILITY = 0.1;

export const toFindingJson = ({ file, first, last, declaration }: CodeFinding): FindingJson => ({
  path: file.path,
  start: first,
  end: last,
  symbol: declaration?.qualifiedName,
});

/** The fraction of the budget that memories cannot use. */
const ANSWER_BUDGET_RATIO = 0.8;

/** A main path has the JSON keys of a working set, because both reply to an intent in prose. */
function toExplanationJson({ steps, coverage }: NonNullable<FoundAnswer['explanation']>, memories: readonly string[]) {
  const findings = steps.map((step) => {
    const finding = toStepFinding(step);
    return { ...toFindingJson(finding), code: step.fileLines.slice(finding.first - 1, finding.last).join('\n') };
  });
  const blocks = findings.map((finding) => ({ ...finding, role: 'candidate' }));
  return { findings, tests: [], memories, confidence: Number(coverage.toFixed(2)), blocks };
}

export async function formatAnswer({ views, explanation, memoryLines, budget: maxTokens }: FoundAnswer) {
  const budget = new TokenBudget(maxTokens);
  const shownMemoryLines = budget.takeLines(memoryLines, maxTokens * ANSWER_BUDGET_RATIO);
  const sections = await Promise.all(views.map((view) => createViewSection(view, budget.remaining)));
  return {
    text: [...(await fitSections(sections, budget)), shownMemoryLines.join('\n')].filter(Boolean).join('\n\n'),
    json: explanation && toExplanationJson(explanation, shownMemoryLines),
  };
}

export function formatNoFindings({ memoryLines }: FoundLocations, budget: TokenBudget): LocationsReply {
  const lines = budget.takeLines(['No file matches. Try other words, or inspect with a pattern.', ...memoryLines]);
  return { text: lines.join('\n'), json: { findings: [] } };
}

export function formatLocations({ findings, memoryLines }: FoundLocations, budget: TokenBudget): LocationsReply {
  const isFirstInFile = (finding: CodeFinding) => findings.find(({ file }) => file === finding.file) === finding;
  const topFindings = findings
    .filter((finding) => isFirstInFile(finding) || finding.probability >= MIN_EXTRA_LOCATION_PROBABILITY)
    .slice(0, MAX_LOCATIONS);
  const lines = budget.takeLines(topFindings.map((finding) => formatFindingLine(finding)));
  return {
    text: [...lines, ...budget.takeLines(memoryLines)].join('\n'),
    json: { findings: topFindings.slice(0, lines.length).map(toFindingJson) },
  };
}
