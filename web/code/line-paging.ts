import { useState } from 'preact/hooks';
import type { Paging } from '../components/paged-list.tsx';

/** The least number of lines that a page shows after its target line. */
const MIN_FOLLOWING_LINES = 60;
const PRECEDING_LINES = 20;

/** The state of a pager over lines. It moves to a page with `targetLine`, which is 1-based, whenever that changes. */
export function useLinePaging(limit: number, targetLine: number): Paging {
  const [state, setState] = useState<{ offset: number; targetLine: number }>();
  const targetOffset = targetLine + MIN_FOLLOWING_LINES <= limit ? 0 : targetLine - 1 - PRECEDING_LINES;
  return {
    offset: state?.targetLine === targetLine ? state.offset : targetOffset,
    limit,
    setOffset: (offset) => setState({ offset, targetLine }),
  };
}
