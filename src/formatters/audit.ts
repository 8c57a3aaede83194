import { type AuditResult, buildAuditSections } from '../transfer/index.ts';
import { STORE_NAME } from '../workspace/index.ts';
import { formatImportResult } from './import.ts';

export function formatAuditResult(result: AuditResult, { all }: { all: boolean }): string {
  const { written, fixed } = result;
  const fixNotice = `Built ${STORE_NAME}/. The originals are untouched: shorten them once you have reviewed it.`;
  return [
    ...buildAuditSections(result, all).flatMap(([title, lines]) => [title, ...lines.map((line) => `  ${line}`)]),
    ...written.map((path) => `Wrote ${path}`),
    ...(fixed ? ['', fixNotice, formatImportResult(fixed)] : []),
  ].join('\n');
}
