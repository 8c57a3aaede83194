import { formatCount } from '../../text/index.ts';
import type { AuditReport } from './evaluate.ts';
import type { AuditFinding, Shift } from './findings.ts';

/** Marks a generated report, which the next audit may overwrite. */
export const AUDIT_REPORT_MARKER = 'Written by ctxos audit';

const MAX_LOCATIONS = 12;
const MAX_FINDINGS_PER_KIND = 6;

const REMEDIATIONS: Record<Shift, string> = {
  infrastructure: 'Give agents a store that they read and write through tools.',
  ownership: 'Keep context in files of your own that any agent can read.',
  types: 'Keep each fact once, with a type and a source.',
  retrieval: 'Keep the rules that always apply short, and look the rest up when a task needs it.',
  governance: 'State ownership, access and retention in a manifest that is enforced.',
  feedback: 'Tie facts to the code that they describe, and record misses.',
};

/** Returns one line for each combination of directory, tool and owner. */
function formatLocations({ holdings }: AuditReport): string[] {
  const groups = new Map<string, AuditReport['holdings']>();
  for (const contextFile of holdings.filter(({ kind }) => kind !== 'settings')) {
    const directory = contextFile.kind === 'store' ? '.agent-context/' : contextFile.path.replace(/(?<=\/)[^/]*$/, '');
    const key = `${directory}\0${contextFile.tool}\0${contextFile.owner}`;
    groups.getOrInsert(key, []).push(contextFile);
  }
  return [...groups].flatMap(([key, group]) => {
    const [first] = group;
    if (!first) return [];
    const name = group.length === 1 ? first.path : `${key.split('\0')[0]} (${formatCount(group.length, 'file')})`;
    const tokens = group.reduce((sum, item) => sum + item.tokens, 0);
    return `${name}: ${first.tool} ${first.kind}; ${first.owner}${tokens > 0 ? `; ${tokens} tokens` : ''}`;
  });
}

const formatFinding = ({ file, line, message }: AuditFinding) => (file ? `${file}:${line} ${message}` : message);

function formatFindings(findings: readonly AuditFinding[], maxPerKind: number): string[] {
  return [...new Set(findings.map(({ kind }) => kind))].flatMap((kind) => {
    const lines = findings.filter((item) => item.kind === kind).map(formatFinding);
    return lines.length > maxPerKind
      ? [...lines.slice(0, maxPerKind), `+${lines.length - maxPerKind} more like these; --all lists them.`]
      : lines;
  });
}

/** Returns the sections that the reply and the stored scorecard share. */
export function buildAuditSections(audit: AuditReport, showAll: boolean): [title: string, lines: string[]][] {
  const locationLines = formatLocations(audit);
  const omittedCount = showAll ? 0 : locationLines.length - MAX_LOCATIONS;
  const tokenCounts = Object.entries(audit.tokensPerTurn).map(([tool, tokens]) => `${tool} ${tokens}`);
  return [
    [
      'Where context lives, and who holds it',
      omittedCount > 0
        ? [...locationLines.slice(0, MAX_LOCATIONS), `+${omittedCount} more`]
        : locationLines.length > 0
          ? locationLines
          : ['Nowhere.'],
    ],
    ['Tokens loaded on every turn (estimated)', [tokenCounts.join(', ') || 'None.']],
    [
      'Deletion, export and audit',
      Object.entries(audit.abilities).map(([name, { verdict, why }]) => `${name} is ${verdict}: ${why}`),
    ],
    ...audit.shifts.map(({ shift, title, verdict }, index): [string, string[]] => [
      `${index + 1}. ${title}: ${verdict}`,
      [
        ...formatFindings(
          audit.findings.filter((item) => item.shift === shift),
          showAll ? Infinity : MAX_FINDINGS_PER_KIND,
        ),
        ...(verdict === 'gap' ? [`To close it: ${REMEDIATIONS[shift]}`] : []),
      ],
    ]),
  ];
}

export function formatAuditScorecard(audit: AuditReport): string {
  const parts = buildAuditSections(audit, true).map(([title, lines]) =>
    [`## ${title}`, '', ...lines.map((line) => `- ${line.replaceAll('<', '\\<')}`)].join('\n'),
  );
  const metCount = audit.shifts.filter(({ verdict }) => verdict === 'met').length;
  return `# Scorecard\n\n${AUDIT_REPORT_MARKER}. ${metCount} of 6 shifts are met, with ${formatCount(audit.findings.length, 'finding')}.\n\n${parts.join('\n\n')}\n`;
}
