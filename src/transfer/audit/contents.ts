import { findSecrets, formatCount, formatList, redactSecrets, truncateText } from '../../text/index.ts';
import { inferMemoryBankType } from '../importers/cline.ts';
import { inferMemoryType } from '../importers/notes.ts';
import { type MarkdownStatement, splitStatements } from '../source/statements.ts';
import { type ContextFile, isArchivedNote } from './context-files.ts';
import { type AuditFinding, createAuditFinding } from './findings.ts';

/** Roughly the token cost of one targeted lookup. A larger always-loaded file is reported. */
export const MAX_ALWAYS_LOADED_TOKENS = 1000;
const MIN_DUPLICATE_LENGTH = 30;
const HOSTED_MEMORY = /\b(mem0|openmemory|supermemory|zep|letta|byterover)\b/i;

export const isProseFile = ({ kind }: ContextFile) => kind === 'rules' || kind === 'notes';
const listStatements = (contextFile: ContextFile) =>
  isProseFile(contextFile) ? splitStatements(contextFile.document) : [];

function checkSecrets({ entry, text, owner }: ContextFile): AuditFinding[] {
  let [line, scannedOffset] = [1, 0];
  return findSecrets(text).map(({ kind, start }) => {
    line += text.slice(scannedOffset, start).split('\n').length - 1;
    scannedOffset = start;
    const advice = owner === 'repository' ? 'It is in git, so rotate it.' : 'Remove it.';
    return createAuditFinding('secret', `Looks like a secret (${kind}). ${advice}`, entry.label, line);
  });
}

function checkMixedTypes(contextFile: ContextFile): AuditFinding[] {
  if (isArchivedNote(contextFile)) return [];
  const isMemoryBank = contextFile.kind === 'notes' && contextFile.tool === 'Cline';
  const firstOfType = new Map<string, MarkdownStatement>();
  for (const statement of listStatements(contextFile)) {
    const type = isMemoryBank
      ? inferMemoryBankType(contextFile.entry.path, statement)
      : inferMemoryType(statement.text, statement.headings);
    if (!firstOfType.has(type)) firstOfType.set(type, statement);
  }
  const { label } = contextFile.entry;
  const stateStatement = contextFile.loadedBy.size > 0 && firstOfType.get('execution');
  const types = [...firstOfType].map(([type, { line }]) => `${type} (line ${line})`).join(', ');
  return [
    ...(stateStatement
      ? [
          createAuditFinding(
            'state-in-prompt',
            'Work in progress is kept in the prompt, where it is loaded until someone removes it.',
            label,
            stateStatement.line,
          ),
        ]
      : []),
    ...(firstOfType.size >= 3 ? [createAuditFinding('mixed-types', `Mixes ${types}.`, label)] : []),
  ];
}

const MAX_MEMORY_STATEMENTS = 8;

/** Reports a memory of `text` that holds a whole document, whose statements share one type, source and expiry. */
export function checkMemorySize(text: string, label: string): AuditFinding[] {
  const statementCount = text.length > 1000 ? splitStatements({ body: text, bodyLine: 1 }).length : 0;
  if (statementCount <= MAX_MEMORY_STATEMENTS) return [];
  return [
    createAuditFinding(
      'whole-document',
      `One memory holds ${statementCount} statements, so none can be retrieved or retired alone.`,
      label,
    ),
  ];
}

const checkConceptSize = ({ tool, document, entry }: ContextFile) =>
  tool === 'Open Knowledge Format' ? checkMemorySize(document.body, entry.label) : [];

function checkLoadedSize({ entry, tokens, loadedBy, text }: ContextFile): AuditFinding[] {
  const findings: AuditFinding[] = [];
  if (loadedBy.size > 0 && tokens > MAX_ALWAYS_LOADED_TOKENS) {
    findings.push(
      createAuditFinding(
        'always-loaded',
        `About ${Math.round(tokens)} tokens on every turn in ${[...loadedBy].join(', ')}.`,
        entry.label,
      ),
    );
  }
  const reportTruncation = (loadedText: string, limit: string) =>
    loadedText.length < text.trimEnd().length &&
    findings.push(
      createAuditFinding('cut-off', `${limit}, so the rest is never seen.`, entry.label, loadedText.split('\n').length),
    );
  if (loadedBy.has('Codex'))
    reportTruncation(Buffer.from(text).toString('utf8', 0, 32 * 1024), 'Codex reads 32 KiB by default');
  if (loadedBy.has('Claude Code') && entry.path.endsWith('/memory/MEMORY.md')) {
    reportTruncation(text.split('\n').slice(0, 200).join('\n'), 'Claude Code loads 200 lines');
  }
  return findings;
}

function checkVendorStorage({ entry, kind, text }: ContextFile): AuditFinding[] {
  if (kind === 'chats')
    return [
      createAuditFinding(
        'chat-log',
        'A raw chat log: what was learned in it has no type, owner or expiry.',
        entry.label,
      ),
    ];
  const vendorMatch = kind === 'settings' && HOSTED_MEMORY.exec(text);
  if (!vendorMatch) return [];
  const message = `Memory goes to ${vendorMatch[0]}. Its deletion and export can't be checked from here.`;
  return [createAuditFinding('vendor-held', message, entry.label, text.slice(0, vendorMatch.index).split('\n').length)];
}

/** Reports one finding for each pair of files, since a copied file would otherwise yield one for each statement. */
function findDuplicateStatements(contextFiles: readonly ContextFile[]): AuditFinding[] {
  const firstOccurrences = new Map<string, { label: string; line: number }>();
  return contextFiles.flatMap((contextFile) => {
    const { label } = contextFile.entry;
    const duplicatesByFile = new Map<string, { statement: MarkdownStatement; firstLine: number }[]>();
    for (const statement of listStatements(contextFile)) {
      const key = statement.text
        .toLowerCase()
        .replace(/[\s*_`]+/g, ' ')
        .trim()
        .replace(/\.$/, '');
      const first = firstOccurrences.get(key);
      if (key.length < MIN_DUPLICATE_LENGTH) continue;
      if (!first) firstOccurrences.set(key, { label, line: statement.line });
      else if (duplicatesByFile.has(first.label))
        duplicatesByFile.get(first.label)?.push({ statement, firstLine: first.line });
      else duplicatesByFile.set(first.label, [{ statement, firstLine: first.line }]);
    }
    return [...duplicatesByFile].flatMap(([original, [first, ...others]]) => {
      if (!first) return [];
      const excerpt = truncateText(redactSecrets(first.statement.text).text.replace(/\s+/g, ' '), 50);
      const lines = formatList(
        others.map(({ statement }) => String(statement.line)),
        3,
      );
      const additionalNote =
        others.length > 0
          ? `, and so ${others.length === 1 ? 'does' : 'do'} ${formatCount(others.length, 'more statement')} (line ${lines})`
          : '';
      return createAuditFinding(
        'repeat',
        `"${excerpt}" repeats ${original}:${first.firstLine}${additionalNote}.`,
        label,
        first.statement.line,
      );
    });
  });
}

/** Returns the findings that depend only on the files' text. */
export function auditContents(contextFiles: readonly ContextFile[]): AuditFinding[] {
  const unreadableFindings = contextFiles.flatMap(({ entry, fault }) =>
    fault ? createAuditFinding('unreadable', `Not checked. ${fault}`, entry.label) : [],
  );
  const checks = [checkSecrets, checkVendorStorage, checkLoadedSize, checkMixedTypes, checkConceptSize];
  return [
    ...checks.flatMap((check) => contextFiles.flatMap(check)),
    ...findDuplicateStatements(contextFiles),
    ...unreadableFindings,
  ];
}
