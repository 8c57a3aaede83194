import type { Declaration, SourceSizes } from '../code/index.ts';
import { formatCount } from '../text/index.ts';
import type { ToolUsage } from '../workspace/index.ts';
import { createOutlineSection } from './code/outline.ts';

const BASELINE_LABELS = { explore: 'of the files shown', inspect: 'of the files read', verify: 'of raw output' };

const formatBytes = (bytes: number) =>
  bytes < 1000 ? `${bytes} B` : bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

function formatComparison(actualBytes: number, baselineBytes: number, label: string): string {
  const percentChange =
    baselineBytes > 0
      ? ` (${Math.floor(Math.abs(1 - actualBytes / baselineBytes) * 100)}% ${actualBytes > baselineBytes ? 'more' : 'less'})`
      : '';
  return `${formatBytes(actualBytes)} for ${formatBytes(baselineBytes)} ${label}${percentChange}`;
}

/** Formats the outline whose size `stats` compares with the size of the file at `path`. */
export function formatMeasuredOutline(path: string, declarations: readonly Declaration[]): string {
  return [path, ...createOutlineSection(path, declarations).lines].join('\n');
}

export function formatStats({ tools, checkout }: { tools: readonly ToolUsage[]; checkout: SourceSizes }): string {
  const { files, fileBytes, outlineBytes, functions, functionBytes, aroundBytes } = checkout;
  const averagePerFunction = (bytes: number) => Math.round(bytes / functions);
  const lines = [
    ...tools.map(
      ({ tool, calls, returnedBytes, behindBytes }) =>
        `${tool}: ${formatCount(calls, 'call')}, ${formatComparison(returnedBytes, behindBytes, BASELINE_LABELS[tool])}`,
    ),
    tools.length === 0 && 'No calls of explore, inspect or verify are recorded in this base.',
    files > 0 &&
      `Outlines of ${formatCount(files, 'source file')} here: ${formatComparison(outlineBytes, fileBytes, 'of code')}`,
    functions > 0 &&
      `One function, on average: ${formatComparison(averagePerFunction(functionBytes), averagePerFunction(aroundBytes), 'of its file')}`,
  ];
  return lines.filter(Boolean).join('\n');
}
