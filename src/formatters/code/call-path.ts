import { formatLocation, type PathStep, type PathView } from '../../code/index.ts';
import { countBudgetTokens, formatList, truncateText } from '../../text/index.ts';
import { formatExcerpt, listCodeLines, selectExcerptLines } from './code-excerpt.ts';
import { createListSection, limitLines, type OutputSection } from './sections.ts';

const TOKENS_PER_MENTION = 500;
const MAX_OMITTED_CALLEES = 6;
/** The size of the shortest useful excerpt. */
const CALL_SITE_TOKENS = 120;
/** The share of the budget that a whole function of weight 1 may take, and the share of that for an excerpt. */
const [MAX_STEP_RATIO, EXCERPT_RATIO] = [0.55, 0.6];
const [MIN_SHOWN_WEIGHT, MIN_EXCERPT_WEIGHT] = [0.3, 0.7];
const MIN_TOKENS = 200;

function formatEdgeNote({ edge }: PathStep): string {
  if (!edge) return '';
  const count = edge.alternativeCount > 1 ? `, 1 of ${edge.alternativeCount} targets` : '';
  const notes = {
    call: '',
    dispatch: ` (through ${edge.viaName}${count})`,
    callback: ` (if ${edge.viaName} holds it${count})`,
    value: ' (passed or stored here, called elsewhere)',
    name: ` (doubtful: matched by name only${count})`,
  };
  return notes[edge.kind];
}

const getDepth = ({ caller }: PathStep): number => (caller ? getDepth(caller) + 1 : 0);

function formatTreeLine(step: PathStep, isShown: boolean): string {
  const { path, declaration, edge } = step;
  const location = isShown ? '' : ` [not shown: ${formatLocation(path, declaration)}]`;
  const call = edge ? `${edge.line} → ` : '';
  return `${' '.repeat(getDepth(step))}${call}${declaration.qualifiedName}${formatEdgeNote(step)}${location}`;
}

function formatPathLines(view: PathView, linesByStep: ReadonlyMap<PathStep, readonly number[]>, maxMentions: number) {
  const shownSteps = view.steps.filter((step) => linesByStep.get(step)?.length);
  const mentionLines = view.mentions
    .filter(({ path, line }) => !shownSteps.some((step) => step.path === path && linesByStep.get(step)?.includes(line)))
    .map(
      ({ path, line, text, declaration }) =>
        `${path}:${line}${declaration ? ` ${declaration.qualifiedName}` : ''}: ${truncateText(text.trim(), 110)}`,
    );
  const calleeNames = view.omittedCallees.map(({ declaration }) => declaration.qualifiedName);
  return [
    ...view.steps.map((step) => formatTreeLine(step, shownSteps.includes(step))),
    ...shownSteps.flatMap((step) => ['', ...formatExcerpt(step, linesByStep.get(step) ?? [])]),
    ...(mentionLines.length > 0
      ? ['', 'Other source lines with these names:', ...limitLines(mentionLines, maxMentions)]
      : []),
    ...(calleeNames.length > 0 ? ['', `Also called, not shown: ${formatList(calleeNames, MAX_OMITTED_CALLEES)}`] : []),
  ];
}

const containsStep = (outer: PathStep, inner: PathStep) =>
  outer.path === inner.path &&
  outer.declaration.line <= inner.declaration.line &&
  inner.declaration.lastLine <= outer.declaration.lastLine;

/** Chooses the lines of each step: whole functions by weight and size, and one excerpt of a function that is too long. */
function selectStepLines({ steps, isChain }: PathView, maxTokens: number): Map<PathStep, readonly number[]> {
  const linesByStep = new Map<PathStep, readonly number[]>();
  const countTokens = (step: PathStep, lines?: readonly number[]) =>
    lines ? countBudgetTokens(['', ...formatExcerpt(step, lines)].join('\n')) : 0;
  let remainingTokens = maxTokens;
  const showLines = (step: PathStep, lines: readonly number[]) => {
    const addedTokens = countTokens(step, lines) - countTokens(step, linesByStep.get(step));
    if (addedTokens > remainingTokens) return false;
    remainingTokens -= addedTokens;
    linesByStep.set(step, lines);
    return true;
  };
  // Each call of a chain is shown before any of its functions is shown whole.
  for (const step of isChain ? steps : [])
    showLines(step, selectExcerptLines(step, steps, Math.min(CALL_SITE_TOKENS, maxTokens / steps.length / 2)));
  const candidates = steps.map((step) => {
    const lines = listCodeLines(step);
    const tokens = countTokens(step, lines);
    // The best steps, which include those that the question names, precede any shorter one.
    const rank = Number(step.weight >= 1);
    return { step, lines, tokens, priority: rank + step.weight / (1 + Math.min(1, tokens / maxTokens)) };
  });
  for (const { step, lines, tokens } of candidates.sort((a, b) => b.priority - a.priority)) {
    const isShownInOther = [...linesByStep].some(
      ([other, otherLines]) =>
        other !== step &&
        containsStep(other, step) &&
        otherLines.includes(step.declaration.line) &&
        otherLines.includes(step.declaration.lastLine),
    );
    if (isShownInOther || step.weight < MIN_SHOWN_WEIGHT) continue;
    const containsShown = [...linesByStep.keys()].some((other) => other !== step && containsStep(step, other));
    const maxStepTokens = steps.length === 1 ? maxTokens : maxTokens * MAX_STEP_RATIO * step.weight;
    if (!containsShown && tokens <= maxStepTokens && showLines(step, lines)) continue;
    const excerptTokens = Math.min(maxStepTokens * EXCERPT_RATIO, remainingTokens * EXCERPT_RATIO);
    if (step.weight >= MIN_EXCERPT_WEIGHT && !containsShown && excerptTokens >= CALL_SITE_TOKENS)
      showLines(step, selectExcerptLines(step, steps, excerptTokens));
  }
  return linesByStep;
}

/** Shows the call tree, and then the code of as many of its steps as fit in `maxTokens`. */
export function createPathSection(view: PathView, maxTokens: number): OutputSection {
  if (view.steps.length === 0) return createListSection([view.title]);
  const heading = `${view.title}. "N → f": line N of the function above calls f. "… N-M": lines omitted.`;
  const maxMentions = Math.floor(maxTokens / TOKENS_PER_MENTION);
  const frameTokens = countBudgetTokens([heading, ...formatPathLines(view, new Map(), maxMentions)].join('\n'));
  const lines = formatPathLines(view, selectStepLines(view, maxTokens - frameTokens), maxMentions);
  return {
    ...createListSection(lines, heading, 'raise budget'),
    getFallback: async () => (maxTokens > MIN_TOKENS ? createPathSection(view, maxTokens * 0.9) : undefined),
  };
}
