import type { Inspection } from '../session/index.ts';
import { TokenBudget } from '../text/index.ts';
import { createListSection, fitSections, type OutputSection } from './code/sections.ts';
import { formatUsedDefinitions } from './code/used-definitions.ts';
import { createViewSection } from './code/views.ts';

/** The fraction of the budget that memories cannot use. */
const CODE_BUDGET_RATIO = 0.75;
/** The views that choose how much to show, and so do not take the client's whole limit by default. */
const ANSWER_KINDS = new Set(['overview', 'path', 'impact', 'diff', 'history']);

async function createSection(view: Inspection['views'][number], { limits }: Inspection): Promise<OutputSection> {
  if (view.kind === 'log') return { ...createListSection(view.text.split('\n')), name: view.name };
  if (view.kind === 'group') return { ...(await createViewSection(view, limits.listing)), maxTokens: limits.listing };
  if (view.kind === 'search') return { ...(await createViewSection(view, limits.search)), maxTokens: limits.search };
  if (ANSWER_KINDS.has(view.kind))
    return { ...(await createViewSection(view, limits.answer)), maxTokens: limits.answer };
  return createViewSection(view, limits.reply);
}

export async function formatInspection(inspection: Inspection): Promise<string> {
  const { views, errors, memoryLines, usedDefinitions, limits } = inspection;
  const sections: OutputSection[] = [];
  for (const view of views) sections.push(await createSection(view, inspection));
  if (errors.length > 0)
    sections.push({ ...createListSection(errors.map(({ code, message }) => `${code}: ${message}`)), name: 'errors' });

  const budget = new TokenBudget(limits.reply);
  const shownMemoryLines = budget.takeLines(memoryLines, limits.reply * CODE_BUDGET_RATIO);
  const paragraphs = await fitSections(sections, budget);
  const usedText = usedDefinitions ? formatUsedDefinitions(usedDefinitions, budget) : '';
  return [...paragraphs, usedText, shownMemoryLines.join('\n')].filter(Boolean).join('\n\n');
}
