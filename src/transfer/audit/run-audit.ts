import { existsSync, realpathSync, statSync } from 'node:fs';
import { formatAnchorResolution, MANIFEST_FILE, openMemoryService, resolveMemoryAnchors } from '../../memory/index.ts';
import { CtxosError, runGit, toCtxosError } from '../../platform/index.ts';
import {
  findBase,
  getAuditLogPath,
  hasStore,
  type OperationContext,
  readFeedback,
  verifyAuditLog,
} from '../../workspace/index.ts';
import type { ImportResult } from '../import/run-import.ts';
import { openDirectorySource } from '../source/open-source.ts';
import { auditContents, checkMemorySize } from './contents.ts';
import { findContextFiles } from './context-files.ts';
import { type AuditReport, buildAuditReport, type StoreStatistics } from './evaluate.ts';
import { type AuditFinding, createAuditFinding } from './findings.ts';
import { findHomeContextFiles } from './home-files.ts';
import { auditReferences } from './references.ts';
import { buildWorkspaceFromAudit, writeAuditReport } from './remediation.ts';

interface AuditRequest {
  /** The absolute path of the directory to audit. Default: the base. */
  readonly path?: string | undefined;
  /** The output directory for a revised manifest and a scorecard. */
  readonly out?: string | undefined;
  readonly fix: boolean;
}

export interface AuditResult extends AuditReport {
  readonly root: string;
  /** The files written to `out`. */
  readonly written: string[];
  /** The import that `fix` ran. */
  readonly fixed: ImportResult | undefined;
}

async function auditStore(context: OperationContext, findings: AuditFinding[]): Promise<StoreStatistics> {
  const { base } = context;
  const memoryService = await openMemoryService({ ...context, writable: false });
  const memories = memoryService.list({ scope: 'base' }).filter((memory) => memoryService.isCurrent(memory));
  for (const memory of memories) {
    findings.push(...checkMemorySize(memory.text, `.agent-context/${memory.path}`));
    for (const anchorStatus of (await resolveMemoryAnchors(context, memory)).filter(({ state }) => state === 'gone')) {
      findings.push(
        createAuditFinding(
          anchorStatus.anchor.symbol ? 'gone-symbol' : 'gone-file',
          `${formatAnchorResolution(anchorStatus)}.`,
          `.agent-context/${memory.path}`,
        ),
      );
    }
  }
  findings.push(...memoryService.listFileErrors().map((problem) => createAuditFinding('unreadable', problem)));
  const auditLogResult = existsSync(getAuditLogPath(base)) ? await verifyAuditLog(base) : undefined;
  return {
    memories: memories.length,
    hasManifest: existsSync(memoryService.getStore('base').resolvePath(MANIFEST_FILE)),
    feedbackEntries: readFeedback(base).length,
    trailEntries: auditLogResult?.entries ?? 0,
    trailProblem: auditLogResult?.problem,
  };
}

export async function runAudit(request: AuditRequest, context: OperationContext): Promise<AuditResult> {
  const inputPath = request.path ?? context.base.root;
  if (!statSync(inputPath, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CtxosError('not_found', `${request.path} is not a directory. Pass the project's directory.`);
  }
  const root = realpathSync.native(inputPath);
  const targetContext = { ...context, base: findBase(root) };
  const source = await openDirectorySource(root, root, { unzip: false });
  const trackedPaths = new Set((await runGit(root, ['ls-files', '-z']))?.split('\0'));
  const projectFiles = await findContextFiles(source, ({ path }) =>
    trackedPaths.has(path) ? 'repository' : 'this machine',
  );
  const homeFiles = await findHomeContextFiles(root);
  const contextFiles = [...projectFiles.contextFiles, ...homeFiles.contextFiles];
  const findings = [
    ...auditContents(contextFiles),
    ...(await auditReferences(contextFiles, { root, source })),
    ...homeFiles.findings,
    ...projectFiles.unreadable.map((cause) => createAuditFinding('unreadable', `Not checked: ${cause}`)),
  ];
  const recordStoreError = (error: unknown) =>
    void findings.push(createAuditFinding('unreadable', toCtxosError(error).message));
  const store =
    targetContext.base.root === root && hasStore(targetContext.base)
      ? await auditStore({ ...targetContext, writable: false }, findings).catch(recordStoreError)
      : undefined;
  const audit = buildAuditReport(contextFiles, findings, store);

  const writtenPaths = request.out === undefined ? [] : writeAuditReport(context, request.out, root, audit);
  const fixResult = request.fix ? await buildWorkspaceFromAudit(targetContext, root, source, audit) : undefined;
  return { root, ...audit, written: writtenPaths, fixed: fixResult };
}
