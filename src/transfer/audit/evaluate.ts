import { posix } from 'node:path';
import { formatCount, formatList } from '../../text/index.ts';
import { isProseFile, MAX_ALWAYS_LOADED_TOKENS } from './contents.ts';
import { type ContextFile, isArchivedNote } from './context-files.ts';
import { type AuditFinding, createAuditFinding, SHIFTS, type Shift } from './findings.ts';

/** Statistics of the ctxos store in the audited directory. */
export interface StoreStatistics {
  readonly memories: number;
  readonly hasManifest: boolean;
  readonly feedbackEntries: number;
  readonly trailEntries: number;
  readonly trailProblem?: string | undefined;
}

interface CapabilityAssessment {
  readonly verdict: 'real' | 'partial' | 'absent';
  readonly why: string;
}

export interface AuditReport {
  readonly holdings: { path: string; kind: string; tool: string; owner: string; tokens: number; loadedBy: string[] }[];
  readonly tokensPerTurn: Record<string, number>;
  readonly abilities: Record<'deletion' | 'export' | 'audit', CapabilityAssessment>;
  readonly shifts: { shift: Shift; title: string; verdict: 'met' | 'partial' | 'gap'; findings: number }[];
  readonly findings: AuditFinding[];
}

function assessCapabilities(
  contextFiles: readonly ContextFile[],
  store: StoreStatistics | undefined,
  isHosted: boolean,
): AuditReport['abilities'] {
  const externalFileCount = contextFiles.filter(({ kind }) => kind !== 'store' && kind !== 'settings').length;
  const trackedFileCount = contextFiles.filter(
    ({ kind, owner }) => kind !== 'settings' && owner === 'repository',
  ).length;
  const historyNote =
    trackedFileCount > 0 ? `; git history keeps what was deleted from ${formatCount(trackedFileCount, 'file')}` : '';
  if (!store && externalFileCount === 0 && !isHosted) {
    const absent = { verdict: 'absent', why: 'no context is kept' } as const;
    return { deletion: absent, export: absent, audit: absent };
  }
  if (!store) {
    return {
      deletion: {
        verdict: externalFileCount > 0 ? 'partial' : 'absent',
        why: `by hand, and nothing checks for copies${historyNote}`,
      },
      export: {
        verdict: externalFileCount > 0 ? 'partial' : 'absent',
        why: 'files can be copied, without types, sources or terms',
      },
      audit:
        trackedFileCount > 0
          ? { verdict: 'partial', why: 'git records edits; nothing records reads' }
          : { verdict: 'absent', why: 'nothing records edits or reads' },
    };
  }
  const isFullyCovered = externalFileCount === 0 && !isHosted;
  const exceptionNote = isFullyCovered
    ? ''
    : `, but not ${externalFileCount > 0 ? `the ${formatCount(externalFileCount, 'file')} outside it` : 'the memory service'}`;
  const auditLogProblem =
    store.trailProblem ?? (store.trailEntries === 0 ? 'it has no entries on this machine' : undefined);
  return {
    deletion: {
      verdict: isFullyCovered && trackedFileCount === 0 ? 'real' : 'partial',
      why: `memory forget erases from the store${exceptionNote}${historyNote}`,
    },
    export: { verdict: isFullyCovered ? 'real' : 'partial', why: `export carries the store${exceptionNote}` },
    audit: auditLogProblem
      ? { verdict: 'absent', why: `the audit trail can't be relied on: ${auditLogProblem}` }
      : {
          verdict: isFullyCovered ? 'real' : 'partial',
          why: `an intact trail of ${formatCount(store.trailEntries, 'entry', 'entries')} covers the store${exceptionNote}`,
        },
  };
}

/** Returns the files that only one vendor's agent finds, if they hold most of the context. */
function listVendorFiles(contentFiles: readonly ContextFile[]): ContextFile[] {
  const neutralFiles = contentFiles.filter(
    ({ entry, tool, loadedBy }) =>
      /(^|\/)AGENTS\.md$/.test(entry.path) || loadedBy.has('Codex') || tool === 'Open Knowledge Format',
  );
  const isReferenced = ({ entry }: ContextFile) =>
    neutralFiles.some(
      ({ text }) =>
        text.includes(entry.path) || (entry.path.includes('/') && text.includes(`${posix.dirname(entry.path)}/`)),
    );
  const vendorFiles = contentFiles.filter((file) => !neutralFiles.includes(file) && !isReferenced(file));
  const sumTokens = (files: readonly ContextFile[]) => files.reduce((sum, { tokens }) => sum + tokens, 0);
  return neutralFiles.length === 0 || sumTokens(vendorFiles) > 2 * sumTokens(neutralFiles) ? vendorFiles : [];
}

/** Returns the findings that concern the whole set-up rather than one file. */
function findStructuralGaps(contextFiles: readonly ContextFile[], store: StoreStatistics | undefined): AuditFinding[] {
  const contentFiles = contextFiles.filter(({ kind }) => kind !== 'settings');
  const primaryFile = contentFiles.find(({ loadedBy }) => loadedBy.size > 0) ?? contentFiles[0];
  if (!primaryFile && !store)
    return [createAuditFinding('no-context', 'No durable context was found, so every chat starts from nothing.')];
  const fileLabel = primaryFile?.entry.label;
  const vendorFiles = store ? [] : listVendorFiles(contentFiles);
  const tools = formatList([...new Set(vendorFiles.map(({ tool }) => tool))], 3);
  const hasTypedMemory = (store?.memories ?? 0) > 0 || contentFiles.some(({ kind }) => kind === 'memory');
  return [
    !store &&
      contentFiles.every(({ kind }) => kind === 'rules') &&
      createAuditFinding(
        'prompt-only',
        'All context is prompt text. What an agent learns has nowhere to go.',
        fileLabel,
      ),
    vendorFiles.length > 0 &&
      createAuditFinding(
        'one-vendor',
        `Written for ${tools}. An agent that reads only AGENTS.md, such as Codex, does not see it.`,
        vendorFiles[0]?.entry.label,
      ),
    !hasTypedMemory &&
      contentFiles.some(isProseFile) &&
      createAuditFinding('untyped', 'No statement has a type, a source or an expiry.', fileLabel),
    !store?.hasManifest &&
      createAuditFinding(
        'no-policy',
        'No manifest says who owns this context, who may read it, or when it expires.',
        fileLabel,
      ),
    !store?.feedbackEntries &&
      createAuditFinding('no-feedback', 'No miss or correction is on record, so nothing improves with use.', fileLabel),
  ].filter((candidate) => candidate !== false);
}

export function buildAuditReport(
  contextFiles: readonly ContextFile[],
  initialFindings: readonly AuditFinding[],
  store: StoreStatistics | undefined,
): AuditReport {
  const findings = [...initialFindings, ...findStructuralGaps(contextFiles, store)];
  const tokensPerTurn: Record<string, number> = {};
  for (const { loadedBy, tokens } of contextFiles) {
    for (const tool of loadedBy) tokensPerTurn[tool] = (tokensPerTurn[tool] ?? 0) + Math.round(tokens);
  }
  for (const [tool, tokens] of Object.entries(tokensPerTurn)) {
    const loadedFiles = contextFiles.filter(({ loadedBy }) => loadedBy.has(tool));
    if (tokens <= 2 * MAX_ALWAYS_LOADED_TOKENS || loadedFiles.some((item) => item.tokens > MAX_ALWAYS_LOADED_TOKENS))
      continue;
    findings.push(
      createAuditFinding(
        'always-loaded',
        `With ${formatCount(loadedFiles.length - 1, 'more file')}, about ${tokens} tokens on every turn in ${tool}.`,
        loadedFiles[0]?.entry.label,
      ),
    );
  }
  // A shift is `met` only if a mechanism for it exists. The absence of findings is not enough.
  const isTyped = (store?.memories ?? 0) > 0 || contextFiles.some(({ kind }) => kind === 'memory');
  const canLookUp =
    isTyped ||
    contextFiles.some(
      (contextFile) => isProseFile(contextFile) && contextFile.loadedBy.size === 0 && !isArchivedNote(contextFile),
    );
  const isPromptShort = Object.keys(tokensPerTurn).length > 0 && !findings.some(({ shift }) => shift === 'retrieval');
  if (isPromptShort && !canLookUp) {
    const label = contextFiles.find(({ loadedBy }) => loadedBy.size > 0)?.entry.label;
    findings.push(
      createAuditFinding(
        'no-lookup',
        'The prompt is short, but every rule that is added is loaded on every turn.',
        label,
      ),
    );
  }
  const isImplemented: Record<Shift, boolean> = {
    infrastructure: store !== undefined || contextFiles.some(({ kind }) => kind === 'memory' || kind === 'notes'),
    ownership:
      store !== undefined || contextFiles.some(({ kind, owner }) => kind !== 'settings' && owner !== 'your home'),
    types: isTyped,
    retrieval: canLookUp || isPromptShort,
    governance: store?.hasManifest === true,
    feedback: store !== undefined,
  };
  const shifts = (Object.keys(SHIFTS) as Shift[]).map((shift) => {
    const findingCount = findings.filter((item) => item.shift === shift).length;
    const verdict = !isImplemented[shift] ? 'gap' : findingCount > 0 ? 'partial' : 'met';
    return { shift, title: SHIFTS[shift], verdict, findings: findingCount } as const;
  });
  return {
    holdings: contextFiles.map(({ entry, kind, tool, owner, tokens, loadedBy }) => ({
      path: entry.label,
      kind,
      tool,
      owner,
      tokens: Math.round(tokens),
      loadedBy: [...loadedBy],
    })),
    tokensPerTurn,
    abilities: assessCapabilities(
      contextFiles,
      store,
      findings.some(({ kind, file }) => kind === 'vendor-held' && file),
    ),
    shifts,
    findings,
  };
}
