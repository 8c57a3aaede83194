import { CtxosError, readIfExists } from '../../platform/index.ts';
import { transformTextBytes } from '../../text/index.ts';
import {
  getStorePath,
  type OperationContext,
  SCORECARD_FILE,
  SCORECARD_TEMPLATE,
  writeStoreFile,
} from '../../workspace/index.ts';
import { formatScorecardMetric, type ScorecardMetric } from './scorecard.ts';

const START_MARKER = '<!-- ctxos scorecard, format 1 -->';
const END_MARKER = '<!-- ctxos scorecard end -->';

/** Replaces the last marked block of `text` with `metrics`, or appends a block if there is none. */
function replaceMetricsBlock(text: string, metrics: readonly ScorecardMetric[]): string {
  const lineEnding = text.includes('\r\n') ? '\r\n' : '\n';
  const block = [
    START_MARKER,
    `As of ${new Date().toISOString().slice(0, 10)}:`,
    '',
    ...metrics.map((metric) => `- ${formatScorecardMetric(metric)}`),
    END_MARKER,
  ].join(lineEnding);
  const endIndex = text.lastIndexOf(END_MARKER);
  const startIndex = endIndex < 0 ? -1 : text.lastIndexOf(START_MARKER, endIndex);
  return startIndex < 0
    ? text + lineEnding + block + lineEnding
    : text.slice(0, startIndex) + block + text.slice(endIndex + END_MARKER.length);
}

/** Writes `metrics` to the scorecard file. Bytes outside the marked block are preserved. */
export function saveScorecard({ base, writable }: OperationContext, metrics: readonly ScorecardMetric[]): void {
  if (!writable)
    throw new CtxosError('read_only_base', `${base.root} is not this server's base, so it is read-only here.`);
  const bytes = readIfExists(getStorePath(base, SCORECARD_FILE)) ?? Buffer.from(SCORECARD_TEMPLATE);
  writeStoreFile(
    base,
    SCORECARD_FILE,
    transformTextBytes(bytes, (text) => replaceMetricsBlock(text, metrics)),
  );
}
