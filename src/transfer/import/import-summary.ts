import { formatCount } from '../../text/index.ts';
import type { SkippedItem } from '../importers/importer.ts';

const MAX_LOCATIONS = 3;
const MAX_FILE_NAMES = 12;
const MAX_FAILURE_LINES = 8;

export class ImportCounts {
  added = 0;
  known = 0;
  forgotten = 0;

  get totalRead(): number {
    return this.added + this.known + this.forgotten;
  }
}

/** The counts of the items that an import read, added, skipped and redacted. */
export class ImportSummary {
  /** The number of files in each format. */
  readonly formats: Record<string, number> = {};
  readonly conversations = new Set<string>();
  readonly turns = new ImportCounts();
  readonly memories = new ImportCounts();
  readonly files = new ImportCounts();
  /** The number of new memories that await review. */
  pending = 0;
  /** The number of new memories that are past their expiry date or this base's retention period. */
  expired = 0;
  redacted = 0;
  /** The number of memories that their file no longer states, and of those that it states again. */
  retired = 0;
  restored = 0;
  /** What each base received, if a history was divided among bases. */
  readonly bases: { root: string; conversations: number; turns: number; memories: number }[] = [];
  readonly skipped = new Map<string, { count: number; places: string[] }>();
  readonly failures: string[] = [];
  readonly remarks: string[] = [];

  get totalRead(): number {
    return this.turns.totalRead + this.memories.totalRead + this.files.totalRead;
  }

  get added(): number {
    return this.turns.added + this.memories.added + this.files.added;
  }

  get hasChanges(): boolean {
    return this.added + this.retired + this.restored > 0;
  }

  /** Adds the counts of another base's session. */
  merge(other: ImportSummary): void {
    for (const conversation of other.conversations) this.conversations.add(conversation);
    for (const kind of ['turns', 'memories'] as const) {
      for (const key of ['added', 'known', 'forgotten'] as const) this[kind][key] += other[kind][key];
    }
    for (const key of ['pending', 'expired', 'redacted', 'retired', 'restored'] as const) this[key] += other[key];
    for (const [what, { count, places }] of other.skipped) {
      for (let index = 0; index < count; index++) this.recordSkip({ what, where: places[index] });
    }
    this.failures.push(...other.failures);
  }

  recordSkip({ what, where, isFile }: Omit<SkippedItem, 'kind'>): void {
    const entry = this.skipped.get(what) ?? { count: 0, places: [] };
    this.skipped.set(what, entry);
    entry.count++;
    if (where && (isFile || entry.places.length < MAX_LOCATIONS)) entry.places.push(where);
  }

  toJSON() {
    const { formats, turns, memories, files, pending, expired, redacted, retired, restored, bases, failures, remarks } =
      this;
    const skipped = [...this.skipped].map(([reason, entry]) => ({ what: reason, ...entry }));
    return {
      formats,
      conversations: this.conversations.size,
      turns,
      memories,
      files,
      pending,
      expired,
      redacted,
      retired,
      restored,
      bases,
      skipped,
      failures,
      remarks,
    };
  }
}

export type ImportReport = ReturnType<ImportSummary['toJSON']>;

/** Lists the skipped items and the failures, for the reply and for the error of an empty import. */
export function formatImportOmissions({ skipped, failures }: ImportReport): string[] {
  const skipLines = skipped.map(({ what, count, places }) => {
    const suffix = places.length > MAX_FILE_NAMES ? ', …; --json lists them' : count > places.length ? ', …' : '';
    const locationNote = places.length > 0 ? ` (${places.slice(0, MAX_FILE_NAMES).join(', ')}${suffix})` : '';
    return `Skipped ${count} × ${what}${locationNote}`;
  });
  const omittedCount = failures.length - MAX_FAILURE_LINES;
  return [
    ...skipLines,
    ...failures.slice(0, MAX_FAILURE_LINES).map((failure) => `FAILED ${failure}`),
    ...(omittedCount > 0 ? [`FAILED ${formatCount(omittedCount, 'more file')}; --json lists them.`] : []),
  ];
}
