import type { JournalArchiveResult, JournalPage } from '../session/index.ts';
import { formatCount } from '../text/index.ts';
import { formatTextPage } from './text-page.ts';

export function formatJournalPage({ entries, page }: JournalPage): string {
  return entries.length > 0 ? formatTextPage(page) : 'The journal has no dated entries.';
}

export function formatJournalArchive({ moved, kept, files }: JournalArchiveResult, isDryRun = false): string {
  const summary = `${isDryRun ? 'Would move' : 'Moved'} ${formatCount(moved, 'entry', 'entries')} to ${files.join(', ')}`;
  return `${moved > 0 ? summary : 'No entries to archive'}; ${kept} left in the journal.`;
}
