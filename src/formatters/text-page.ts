import type { TextPage } from '../session/index.ts';
import { formatCount } from '../text/index.ts';

export function formatTextPage({ lines, nextLine, remainingLineCount }: TextPage): string {
  const continuation = `${formatCount(remainingLineCount, 'more line')}: from ${nextLine}`;
  return (remainingLineCount > 0 ? [...lines, continuation] : lines).join('\n');
}
