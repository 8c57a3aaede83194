import type { PersonalBundleExport } from '../sync/index.ts';
import { formatCount } from '../text/index.ts';
import {
  type BundleExport,
  type ExportRequest,
  formatBundleCounts,
  formatBundleTerms,
  formatWithheldCounts,
  type InstructionExport,
} from '../transfer/index.ts';

type ExportResult = BundleExport | InstructionExport | PersonalBundleExport;

export function formatExportResult(result: ExportResult, { file }: ExportRequest): string {
  if ('roots' in result)
    return [
      `Wrote ${file}: your vault and ${formatCount(result.roots.length, 'base')}, with ${formatCount(result.memoryCount, 'memory', 'memories')} and ${formatCount(result.chatCount, 'chat')}. It is not encrypted.`,
      ...result.teamRoots.map((root) => `${root}: only what is private. The rest comes with \`ctxos hub connect\`.`),
      ...result.problems,
      `On your other machine: ctxos bundle merge ${file} --trust`,
    ].join('\n');
  const verb = result.dryRun ? 'Would write' : 'Wrote';
  const withheldLines = formatWithheldCounts(result.withheld);
  if ('manifest' in result) {
    return [
      `${verb} ${file}: ${formatBundleCounts(result.manifest)}`,
      ...withheldLines,
      ...result.failures.map((failure) => `FAILED ${failure}`),
      `The receiver: ${formatBundleTerms(result.manifest).slice(1).join(', ').replaceAll('May', 'may')}.`,
    ].join('\n');
  }
  const { name, ids, tokens, text } = result;
  if (!name) return text;
  const summaryLine = `${verb} ${formatCount(ids.length, 'memory', 'memories')} to ${name}, about ${tokens} tokens.`;
  return [summaryLine, ...withheldLines].join('\n');
}

export function toExportJson(result: ExportResult) {
  if (!('text' in result)) return result;
  const { name: _name, ...json } = result;
  return json;
}
