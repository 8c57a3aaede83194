import { useMemo } from 'preact/hooks';
import { Pager } from '../components/paged-list.tsx';
import { buildCodeHash, type LineRange } from '../links.ts';
import { renderTokens, useTokenLines } from './highlighting.tsx';
import { useLinePaging } from './line-paging.ts';
import { ScrollRegion } from './scroll-region.tsx';

const LINES_PER_PAGE = 2000;

interface CodeViewerProps {
  path: string;
  text: string;
  selection?: LineRange | undefined;
  /** Shows only these lines. */
  excerpt?: LineRange | undefined;
}

/** Shows `text` with highlighting. Each line number links to its line, or with Shift to a range. */
export function CodeViewer({ path, text, selection, excerpt }: CodeViewerProps) {
  const allLines = useMemo(() => text.replace(/^\ufeff|\r?\n$/g, '').split(/\r?\n/), [text]);
  const skippedCount = (excerpt?.firstLine ?? 1) - 1;
  const lines = allLines.slice(skippedCount, excerpt?.lastLine);
  const tokenLines = useTokenLines(lines, path);
  const paging = useLinePaging(LINES_PER_PAGE, Math.min(selection?.firstLine ?? 1, lines.length));
  function extendSelection(event: MouseEvent, line: number) {
    if (!event.shiftKey || !selection) return;
    event.preventDefault();
    location.assign(buildCodeHash(path, Math.min(selection.firstLine, line), Math.max(selection.firstLine, line)));
  }
  return (
    <>
      <ScrollRegion label={`Source of ${path}`} scrollKey={`${path} ${selection?.firstLine} ${paging.offset}`}>
        {lines.slice(paging.offset, paging.offset + paging.limit).map((lineText, pageIndex) => {
          const index = paging.offset + pageIndex;
          const line = skippedCount + index + 1;
          const isSelected = selection && line >= selection.firstLine && line <= selection.lastLine;
          return (
            <div key={line} class={isSelected ? 'code-line selected' : 'code-line'}>
              <a
                class="line-number"
                href={buildCodeHash(path, line)}
                tabIndex={-1}
                onClick={(event) => extendSelection(event, line)}
              >
                {line}
              </a>
              <code>{renderTokens(tokenLines?.[index], lineText)}</code>
            </div>
          );
        })}
      </ScrollRegion>
      <Pager paging={paging} total={lines.length} />
    </>
  );
}
