import { computeDiffHunks, formatCount, redactSecrets } from '../text/index.ts';
import type { ConfigFileChange } from './config-backups.ts';
import { MANAGED_FILE_MARKER } from './file-part.ts';

/** Removes the common prefix and suffix of `oldLine` and `newLine`. */
function trimCommonAffixes(oldLine: string, newLine: string): [string, string] {
  let [prefixLength, suffixLength] = [0, 0];
  const minLength = Math.min(oldLine.length, newLine.length);
  while (prefixLength < minLength && oldLine[prefixLength] === newLine[prefixLength]) prefixLength++;
  while (suffixLength < minLength - prefixLength && oldLine.at(-1 - suffixLength) === newLine.at(-1 - suffixLength))
    suffixLength++;
  return [
    oldLine.slice(prefixLength, oldLine.length - suffixLength),
    newLine.slice(prefixLength, newLine.length - suffixLength),
  ];
}

function formatHunkLines(lines: string[]): string[] {
  const selectLines = (sign: string) => lines.filter((line) => line[0] === sign).map((line) => line.slice(1).trimEnd());
  const [removedLines, addedLines] = [selectLines('-'), selectLines('+')];
  const [removedText, addedText] = [removedLines.join('\n'), addedLines.join('\n')];
  // A minified file is a single line, so only the differing part is shown.
  if (removedLines.length === 1 && addedLines.length === 1 && Math.max(removedText.length, addedText.length) > 200) {
    return trimCommonAffixes(removedText, addedText).flatMap((part, index) => (part ? `${'-+'[index]} …${part}…` : []));
  }
  const skippedCount =
    removedLines[0] !== undefined && addedLines[0] !== undefined && isCommaOnlyChange(removedLines[0], addedLines[0])
      ? 1
      : 0;
  return [
    ...removedLines.slice(skippedCount).map((line) => `- ${line}`),
    ...addedLines.slice(skippedCount).map((line) => `+ ${line}`),
  ];
}

const isCommaOnlyChange = (oldLine: string, newLine: string) => trimCommonAffixes(oldLine, newLine).join('') === ',';

/** Formats a diff without context lines, which could expose API keys to an agent that reads the output. */
export function formatConfigDiff({ path, before, after }: ConfigFileChange): string {
  if (after === undefined) return `${path} (deleted)`;
  if (before === undefined && after.includes(MANAGED_FILE_MARKER))
    return `${path} (new, ${formatCount(after.split('\n').length - 1, 'line')})`;
  const lines = computeDiffHunks(before ?? '', after).flatMap((hunk) => [
    ...(before ? [`@@ line ${hunk.newStart}`] : []),
    ...formatHunkLines(hunk.lines),
  ]);
  return `${path}${before === undefined ? ' (new)' : ''}\n${redactSecrets(lines.join('\n')).text}`;
}
