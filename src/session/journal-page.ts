import { MarkdownDocument, redactSecrets } from '../text/index.ts';
import type { Base, OperationContext } from '../workspace/index.ts';
import { assertCoreFileAccess } from './core-files.ts';
import { parseJournalEntries } from './journal.ts';
import { type PageRequest, paginateText, type TextPage } from './pagination.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';

export interface JournalPage {
  /** Newest first, redacted and not truncated. */
  readonly entries: { day: string; text: string }[];
  readonly page: TextPage;
}

/** Reads the `limit` newest journal entries, and one page of their text. */
export async function readJournalPage(
  context: OperationContext,
  request: PageRequest & { readonly limit: number },
): Promise<JournalPage> {
  const { base } = context;
  await assertCoreFileAccess(context, 'JOURNAL.md', 'read');
  const { entries } = listJournalEntries(base, { offset: 0, limit: request.limit });
  const text = entries.map((entry) => entry.text).join('\n\n');
  return { entries, page: await paginateText(base, [{ path: 'JOURNAL.md', text }], request) };
}

/** Returns the redacted entries from `offset`, newest first, and the number of all entries. */
export function listJournalEntries(base: Base, { offset, limit }: { readonly offset: number; readonly limit: number }) {
  const journal = readStoreMarkdown(base, 'JOURNAL.md') ?? new MarkdownDocument('');
  const allEntries = parseJournalEntries(journal);
  const entries = allEntries
    .slice(offset, offset + limit)
    .map(({ day, start, end }) => ({ day, text: redactSecrets(journal.getText(start, end)).text }));
  return { total: allEntries.length, entries };
}
