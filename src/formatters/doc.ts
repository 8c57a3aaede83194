import { type DocumentDetails, type DocumentSummary, sanitizeInlineText, UNTRUSTED_TEXT_NOTICE } from '../map/index.ts';
import { TokenBudget } from '../text/index.ts';
import { formatCharacterPage } from './character-page.ts';
import { joinLinesWithinBudget } from './line-budget.ts';

const formatDocumentLabel = ({ id, kind, status }: DocumentSummary) =>
  sanitizeInlineText(`${id} (${kind}, ${status})`, 300);

export const formatAddedDocument = (document: DocumentSummary) => `Wrote ${formatDocumentLabel(document)}.`;
export const formatEditedDocument = (document: DocumentSummary) => `Changed ${formatDocumentLabel(document)}.`;
export const formatRemovedDocument = ({ id }: { id: string }) => `Removed ${sanitizeInlineText(id)}.`;

export function formatDocumentList(documents: readonly DocumentSummary[], { budget }: { budget: number }): string {
  const lines = documents.map(
    (document) => `${formatDocumentLabel(document)} ${sanitizeInlineText(document.problem ?? document.title, 200)}`,
  );
  return joinLinesWithinBudget(lines, budget, 'pass kind or status') || 'No documents.';
}

/** Formats the header and one page of the body, which starts at the character offset `page.from`. */
export function formatDocumentDetails(document: DocumentDetails, page: { from: number; budget: number }): string {
  const origin = document.fromRepository ? `; ${UNTRUSTED_TEXT_NOTICE}` : '';
  const scope = [...document.blockNames, ...document.about];
  const budget = new TokenBudget(page.budget);
  const headerLines = budget.takeLines([
    `${document.title} (${sanitizeInlineText(document.kind)}, ${sanitizeInlineText(document.status)}${origin})`,
    ...(scope.length > 0 ? [`About: ${sanitizeInlineText(scope.join(', '), 200)}`] : []),
  ]);
  return [...headerLines, formatCharacterPage(document.body, page.from, budget)].join('\n').trimEnd();
}
