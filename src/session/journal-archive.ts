import { MarkdownDocument } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { CORE_FILE_FORMAT_TAG } from './core-file-templates.ts';
import { assertCoreFileAccess, withCoreFilesLock } from './core-files.ts';
import { findJournalInsertionIndex, type JournalEntry, parseJournalEntries } from './journal.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';

export interface JournalArchiveResult {
  moved: number;
  kept: number;
  files: string[];
}

/**
 * Moves entries unchanged to `journal/YYYY.md`: those dated earlier than `before`, or else all but the newest `keep`.
 */
export async function archiveJournal(
  context: OperationContext,
  { keep, before, dryRun }: { keep: number; before?: string | undefined; dryRun?: boolean | undefined },
): Promise<JournalArchiveResult> {
  const { base } = context;
  await assertCoreFileAccess(context, 'JOURNAL.md', 'write');
  return withCoreFilesLock(base, (save) => {
    const journal = readStoreMarkdown(base, 'JOURNAL.md') ?? new MarkdownDocument('');
    const entries = parseJournalEntries(journal);
    const entriesToArchive = before ? entries.filter(({ day }) => day < before) : entries.slice(keep);
    const entriesByFile = Map.groupBy(entriesToArchive, ({ day }) => `journal/${day.slice(0, 4)}.md`);
    const result = {
      moved: entriesToArchive.length,
      kept: entries.length - entriesToArchive.length,
      files: [...entriesByFile.keys()],
    };
    if (dryRun || entriesToArchive.length === 0) return result;

    // Archives are written first: a crash leaves an entry in both files, and the next run removes the journal's copy.
    for (const [name, fileEntries] of entriesByFile) {
      const archive =
        readStoreMarkdown(base, name) ??
        MarkdownDocument.fromText(`# Journal archive\n\n${CORE_FILE_FORMAT_TAG}\n\n> Newest at top.\n`);
      const getEntryRaw = (document: MarkdownDocument, { start, end }: JournalEntry) =>
        document.getRaw(start, end).replace(/([^\r\n])$/, '$1\n');
      const archivedRaws = new Set(parseJournalEntries(archive).map((entry) => getEntryRaw(archive, entry).trimEnd()));
      const newRaws = fileEntries
        .map((entry) => getEntryRaw(journal, entry))
        .filter((raw) => !archivedRaws.has(raw.trimEnd()));
      if (newRaws.length > 0)
        save(name, archive.insert(findJournalInsertionIndex(archive), newRaws.join('')), 'JOURNAL.md');
    }
    const removedEntries = entriesToArchive.toSorted((a, b) => a.start - b.start);
    const firstRemovedLine = removedEntries[0]?.start ?? 0;
    const retainedRaws = removedEntries.map(({ end }, index) => journal.getRaw(end, removedEntries[index + 1]?.start));
    save('JOURNAL.md', journal.splice(firstRemovedLine, journal.lines.length, retainedRaws.join('')));
    return result;
  });
}
