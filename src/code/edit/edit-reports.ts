import { computeDiffHunks } from '../../text/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { decodeMaskedText, decodeSourceText, getLineNumberAt, type LineSpan } from '../source-text.ts';
import type { FileEntry } from './file-entry.ts';
import type { Splice } from './splice.ts';
import type { StagedChanges } from './staged-changes.ts';

/** Where an edit put its text, and whether it had to change that text. */
export interface Placement {
  /** The enclosing declaration. Undefined if there is none. */
  readonly scope: Declaration | undefined;
  /** Set if the text went next to this declaration, although it could have been meant as its member. */
  readonly outsideOf?: Declaration;
  /** `split`: one target was removed from a chained assignment. */
  readonly adjustment?: 'reindented' | 'decorated' | 'documented' | 'decoratedAndDocumented' | 'split';
  /** The number of preceding lines that the excerpt needs to show the scope. */
  readonly contextLineCount?: number;
}

export interface PlannedSplice {
  readonly splice: Splice;
  /** Undefined if the result is exactly what the edit states. */
  readonly placement?: Placement;
}

export interface SplicedFile {
  readonly path: string;
  /** The file before `splices`. */
  readonly entry: FileEntry;
  readonly splices: readonly Splice[];
}

/** Lines of a file after all edits of the change, with credentials masked. */
export interface EditExcerpt {
  readonly path: string;
  readonly firstLine: number;
  readonly lines: readonly string[];
}

interface MatchSummary {
  readonly kind: 'matches';
  readonly matchCount: number;
  readonly fileCount: number;
  /** Files that match the glob but were not searched. */
  readonly skippedPaths: readonly string[];
}

type ReportSummary = MatchSummary | ({ readonly kind: 'placement' } & Placement);

export type EditReport =
  | (ReportSummary & { readonly excerpts: readonly EditExcerpt[] })
  /** Refused edits of a held batch that got no correction, by their 1-based numbers. */
  | { readonly kind: 'omitted'; readonly editNumbers: readonly number[] }
  /** The number of files whose imports were rewritten to follow a move. */
  | { readonly kind: 'imports'; readonly fileCount: number };

/** A range of lines in `text`, the content of `path` directly after one edit. */
interface RecordedSpan extends LineSpan {
  readonly path: string;
  readonly text: string;
}

const MAX_MATCH_EXCERPTS = 6;
/** Later reports have no excerpts, since each one keeps a copy of its file and needs a diff. */
const MAX_REPORTS_WITH_EXCERPTS = 20;

/** Returns the lines that the first `maxCount` splices of `file` write, without surrounding blank lines. */
function listWrittenSpans({ path, entry, splices }: SplicedFile, maxCount: number): RecordedSpan[] {
  const source = decodeSourceText(path, entry.bytes);
  let [text, copiedOffset] = ['', 0];
  const ranges = splices.map((splice) => {
    text += source.slice(copiedOffset, splice.start);
    const start = text.length + Math.max(0, splice.text.search(/[^\s,;]/));
    const end = text.length + splice.text.trimEnd().length;
    [text, copiedOffset] = [text + splice.text, splice.end];
    return { start, end };
  });
  text += source.slice(copiedOffset);
  return ranges
    .slice(0, maxCount)
    .map(({ start, end }) => ({ path, text, first: getLineNumberAt(text, start), last: getLineNumberAt(text, end) }))
    .filter((span, index, spans) => span.last !== spans[index - 1]?.last);
}

/** Reads the lines of `span` from the final content of its file, which later edits may have changed or moved. */
function readExcerpt(staged: StagedChanges, span: RecordedSpan): EditExcerpt[] {
  const path = staged.moves.get(span.path) ?? span.path;
  const entry = staged.get(path);
  if (entry?.kind !== 'file') return [];
  const finalText = decodeSourceText(path, entry.bytes);
  const hunks = finalText === span.text ? [] : computeDiffHunks(span.text, finalText);
  const sumLineShifts = (isBefore: (start: number, end: number) => boolean) =>
    hunks
      .filter(({ oldStart, oldLines }) => isBefore(oldStart, oldStart + oldLines))
      .reduce((sum, { oldLines, newLines }) => sum + newLines - oldLines, 0);
  const firstLine = span.first + sumLineShifts((_, end) => end <= span.first);
  const lastLine = span.last + sumLineShifts((start) => start <= span.last);
  const lines = decodeMaskedText(path, entry.bytes)
    .split('\n')
    .slice(firstLine - 1, Math.max(0, lastLine));
  return lines.length > 0 ? [{ path, firstLine, lines }] : [];
}

/** Collects the results that a reply must show, because the caller cannot infer them from its edits. */
export class EditReportRecorder {
  private readonly records: { summary: ReportSummary; spans: RecordedSpan[] }[] = [];

  private addRecord(summary: ReportSummary, listSpans: () => RecordedSpan[]): void {
    this.records.push({ summary, spans: this.records.length < MAX_REPORTS_WITH_EXCERPTS ? listSpans() : [] });
  }

  addPlacement(file: SplicedFile, placement: Placement): void {
    const addContext = (span: RecordedSpan) => ({
      ...span,
      first: Math.max(1, span.first - (placement.contextLineCount ?? 0)),
    });
    this.addRecord({ kind: 'placement', ...placement }, () => listWrittenSpans(file, 1).map(addContext));
  }

  /** Records a replacement by regular expression or across a glob. */
  addMatches(files: readonly SplicedFile[], skippedPaths: readonly string[]): void {
    const matchCount = files.reduce((sum, { splices }) => sum + splices.length, 0);
    const spansPerFile = Math.ceil(MAX_MATCH_EXCERPTS / files.length);
    this.addRecord({ kind: 'matches', matchCount, fileCount: files.length, skippedPaths }, () =>
      files.slice(0, MAX_MATCH_EXCERPTS).flatMap((file) => listWrittenSpans(file, spansPerFile)),
    );
  }

  listReports(staged: StagedChanges): EditReport[] {
    return this.records.map(({ summary, spans }) => ({
      ...summary,
      excerpts: spans.flatMap((span) => readExcerpt(staged, span)),
    }));
  }
}
