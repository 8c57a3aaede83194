import { MAX_MEMORY_TEXT_LENGTH, toSingleLine } from '../memory/index.ts';
import { formatList } from '../text/index.ts';
import { type BundleInspection, formatBundleCounts, formatBundleTerms } from '../transfer/index.ts';

const MAX_LISTED_ITEMS = 20;

export function formatBundleInspection(
  { manifest, signer, isOwn, memories, files }: BundleInspection,
  { all }: { all: boolean },
): string {
  const shownMemories = all ? memories : memories.slice(0, MAX_LISTED_ITEMS);
  const lines = [
    `${manifest.name}: ${formatBundleCounts(manifest)}; ${manifest.ownership} ownership; made ${manifest.created} by ${manifest.producer}`,
    `Checksums and signature are valid. Signed by ${signer}, ${isOwn ? 'your own key' : 'not your key: what you import waits for review'}.`,
    ...formatBundleTerms(manifest),
    ...manifest.governance.map((line) => `Governance: ${line}`),
    ...manifest.constraints.map((line) => `Constraint: ${line}`),
    ...(files.length > 0 ? [`Files: ${formatList(files, all ? Infinity : MAX_LISTED_ITEMS)}`] : []),
    ...shownMemories.map(
      ({ id, type, status, text }) =>
        `[${id}] ${toSingleLine(text, all ? MAX_MEMORY_TEXT_LENGTH : 120)} (${type}${status === 'active' ? '' : `; ${status}`})`,
    ),
    ...(shownMemories.length < memories.length
      ? [`+${memories.length - shownMemories.length} more; --all lists them.`]
      : []),
  ];
  // The text is untrusted, so control characters must not reach the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n');
}
