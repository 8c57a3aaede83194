import { useMemo } from 'preact/hooks';
import { Pager, usePaging } from '../components/paged-list.tsx';
import { buildCodeHash } from '../links.ts';
import { renderTokens, useTokenLines } from './highlighting.tsx';
import { ScrollRegion } from './scroll-region.tsx';

const ROWS_PER_PAGE = 400;
const ROW_CLASSES: Record<string, string> = { '+': 'inserted', '-': 'deleted', '@': 'hunk', '\\': 'hunk' };

interface DiffRow {
  /** The first character of the unified diff's line. */
  readonly marker: string;
  readonly text: string;
  readonly oldLine?: number | undefined;
  readonly newLine?: number | undefined;
}

function parseDiffRows(lines: readonly string[]): DiffRow[] {
  let [oldLine, newLine] = [0, 0];
  return lines.map((line) => {
    const [marker = ' ', text] = [line[0], line.slice(1).replace(/\r$/, '')];
    const [, oldStart, newStart] = /^@@ -(\d+),\d+ \+(\d+)/.exec(line) ?? [];
    if (oldStart) [oldLine, newLine] = [Number(oldStart), Number(newStart)];
    if (oldStart || marker === '\\') return { marker, text: line };
    return {
      marker,
      text,
      oldLine: marker === '+' ? undefined : oldLine++,
      newLine: marker === '-' ? undefined : newLine++,
    };
  });
}

/** Highlights one side of one hunk by itself, so that a comment or string that it cuts cannot affect the next. */
function useSideTokens(rows: readonly DiffRow[], side: 'oldLine' | 'newLine', path: string) {
  const sideRows = rows.filter((row) => row[side] !== undefined);
  const tokenLines = useTokenLines(
    sideRows.map(({ text }) => text),
    path,
  );
  return new Map(sideRows.map((row, index) => [row, tokenLines?.[index]]));
}

function DiffHunk({ rows, path, hasLinks }: { rows: readonly DiffRow[]; path: string; hasLinks: boolean }) {
  const [oldTokens, newTokens] = [useSideTokens(rows, 'oldLine', path), useSideTokens(rows, 'newLine', path)];
  return (
    <>
      {rows.map((row, index) => (
        <div key={index} class={`code-line ${ROW_CLASSES[row.marker] ?? ''}`}>
          <span class="line-number">{row.oldLine}</span>
          {hasLinks && row.newLine ? (
            <a class="line-number" href={buildCodeHash(path, row.newLine)} tabIndex={-1}>
              {row.newLine}
            </a>
          ) : (
            <span class="line-number">{row.newLine}</span>
          )}
          <span class="marker">{'+-'.includes(row.marker) ? row.marker : ' '}</span>
          <code>{renderTokens(newTokens.get(row) ?? oldTokens.get(row), row.text)}</code>
        </div>
      ))}
    </>
  );
}

interface DiffViewerProps {
  path: string;
  /** The hunks of a unified diff, without its file header. */
  lines: readonly string[];
  /** Links the new line numbers to the file. */
  hasLinks: boolean;
}

export function DiffViewer({ path, lines, hasLinks }: DiffViewerProps) {
  const rows = useMemo(() => parseDiffRows(lines), [lines]);
  const paging = usePaging(ROWS_PER_PAGE);
  const hunks: DiffRow[][] = [[]];
  for (const row of rows.slice(paging.offset, paging.offset + paging.limit)) {
    if (row.marker === '@') hunks.push([]);
    hunks.at(-1)?.push(row);
  }
  return (
    <div class="diff-viewer">
      <ScrollRegion label={`Diff of ${path}`}>
        {hunks.map((hunkRows, index) => (
          <DiffHunk key={index} rows={hunkRows} path={path} hasLinks={hasLinks} />
        ))}
      </ScrollRegion>
      <Pager paging={paging} total={rows.length} />
    </div>
  );
}
