import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { openMemoryService } from '../../memory/index.ts';
import { CtxosError, isWithin } from '../../platform/index.ts';
import {
  type Base,
  isOutsideProjects,
  type OperationContext,
  recordUsageEvent,
  registerBase,
} from '../../workspace/index.ts';
import { opencodeImporter } from '../importers/opencode.ts';
import { BYTES_PER_MB, type ImportSource } from '../source/entry.ts';
import { openImportSource } from '../source/open-source.ts';
import { HistoryRouter, MISSING_DIRECTORY_REASON, NO_PROJECT_REASON } from './history-router.ts';
import { explainEmptyImport, type ImportPlan, type PlannedFile, planImport, readPlannedItems } from './import-plan.ts';
import { ImportSession, type ImportSessionOptions } from './import-session.ts';
import { importSourceStore } from './import-store.ts';
import { formatImportOmissions, type ImportReport } from './import-summary.ts';
import { findSourceStores } from './source-stores.ts';

const PROGRESS_INTERVAL_MS = 1000;

export interface ImportRequest extends Pick<ImportSessionOptions, 'scope' | 'dryRun'> {
  /** Absolute. */
  readonly path: string;
  readonly trust?: boolean;
  readonly format?: string | undefined;
}

/** Reads the files of `plan`. With `router`, an item that has a working directory goes to that directory's base. */
async function importFiles(
  source: ImportSource,
  plan: ImportPlan,
  importSession: ImportSession,
  router?: HistoryRouter,
) {
  const { summary, context } = importSession;
  const totalBytes = plan.files.reduce((size, { entry }) => size + entry.size, 0);
  const skippedFiles = new Set<PlannedFile>();
  let [bytesRead, lastProgressAt] = [0, Date.now()];
  let currentFile: PlannedFile | undefined;
  let fileSession: ImportSession | undefined;
  const items = readPlannedItems(source, plan, {
    onFailure: (message) => summary.failures.push(message),
    onFileStart(file) {
      [currentFile, fileSession] = [file, importSession];
    },
    onFileEnd({ entry, importer }) {
      if (importer.isAuthoritative) fileSession?.reconciler.addFile(entry);
    },
    onBytes(byteCount) {
      bytesRead += byteCount;
      if (Date.now() - lastProgressAt < PROGRESS_INTERVAL_MS) return;
      lastProgressAt = Date.now();
      context.progress(
        `Reading ${Math.round(bytesRead / BYTES_PER_MB)} of ${Math.round(totalBytes / BYTES_PER_MB)} MB, ${summary.turns.totalRead} turns`,
      );
    },
  });
  for await (const item of items) {
    if (context.signal.aborted) {
      summary.failures.push('Cancelled partway. Import again to add the rest.');
      break;
    }
    fileSession = router ? await router.selectSession(item, currentFile?.entry.label ?? '') : importSession;
    if (!fileSession && currentFile) skippedFiles.add(currentFile);
    await fileSession?.addItem(item, currentFile?.importer.isAuthoritative);
  }
  return [...skippedFiles];
}

export async function importPlannedFiles(
  source: ImportSource,
  plan: ImportPlan,
  importSession: ImportSession,
  router?: HistoryRouter,
): Promise<void> {
  const { summary, context } = importSession;
  for (const { importer } of plan.files) summary.formats[importer.name] = (summary.formats[importer.name] ?? 0) + 1;
  summary.failures.push(...plan.unreadable);
  for (const location of plan.unrecognizedPaths)
    summary.recordSkip({ what: 'file of no known format', where: location, isFile: true });
  for (const location of source.linksOut)
    summary.recordSkip({ what: 'link that leads out of the source', where: location, isFile: true });
  const skippedFiles = await importFiles(source, plan, importSession, router);
  if (router?.hasOnlyMissingProject && !isOutsideProjects(context.base)) {
    summary.skipped.delete(MISSING_DIRECTORY_REASON);
    await importFiles(source, { ...plan, files: skippedFiles }, importSession);
  }
  await router?.finish();
}

/**
 * Returns whether the source is a history of many chats. One transcript goes where the user imports it. So do the files
 * of a zip or of the project itself, which must not be able to select another base.
 */
function isHistory({ path, scope }: ImportRequest, source: ImportSource, plan: ImportPlan, base: Base): boolean {
  if (scope !== 'base' || (isWithin(base.root, realpathSync.native(path)) && !isOutsideProjects(base))) return false;
  if (source.isSingleFile)
    return plan.files.some(({ entry, importer }) => importer === opencodeImporter && /\.db$/.test(entry.path));
  return plan.files.length > 0 && plan.files.every(({ entry }) => entry.diskPath !== undefined);
}

export interface ImportResult extends ImportReport {
  /** The id for `import.undo`. Undefined if nothing was written. */
  readonly id: string | undefined;
  readonly dryRun: boolean;
}

/** Returns the result of a finished session, and records its usage event. */
export function createImportResult({ summary, record, options, context }: ImportSession): ImportResult {
  const { dryRun } = options;
  const id = dryRun || !summary.hasChanges ? undefined : record.id;
  if (!dryRun) {
    const failureCount = summary.failures.length;
    recordUsageEvent(context.base, {
      kind: 'transfer',
      action: 'import',
      moved: summary.added,
      failed: failureCount,
      reason: 'unreadable files',
    });
  }
  return { id, dryRun, ...summary.toJSON() };
}

export async function runImport(request: ImportRequest, context: OperationContext): Promise<ImportResult> {
  const { base } = context;
  const hasNoProject = request.scope === 'base' && isOutsideProjects(base);
  const noProjectError = new CtxosError(
    'no_project',
    `${base.root} is not a project. Import inside one, or add --scope personal to make it visible from every base.`,
  );
  const { path } = request;
  const source = await openImportSource(path, base.root);
  try {
    const importSession = new ImportSession(context, await openMemoryService(context), path, request);
    // Every bundle is checked before anything is written.
    const { stores, remainingSource } = await findSourceStores(source, request, base);
    const plan = await planImport(remainingSource, request.format, existsSync(join(path, '.git')));
    const router = isHistory(request, source, plan, base) ? new HistoryRouter(importSession) : undefined;
    if (hasNoProject && (!router || stores.length > 0)) throw noProjectError;
    for (const store of stores) await importSourceStore(importSession, store);
    await importPlannedFiles(remainingSource, plan, importSession, router);
    const { summary, reconciler } = importSession;
    reconciler.isComplete = !request.format && stores.length === 0;
    await importSession.finish();
    if (summary.totalRead === 0 && !summary.hasChanges) {
      if (hasNoProject && summary.skipped.has(NO_PROJECT_REASON)) throw noProjectError;
      const reason =
        plan.files.length + stores.length === 0
          ? explainEmptyImport(source, plan)
          : formatImportOmissions(summary.toJSON()).join('\n') || 'It contains no turns or notes.';
      throw new CtxosError('nothing_to_import', `Nothing was imported from ${path}. ${reason}`);
    }
    if (!request.dryRun && request.scope === 'base' && !hasNoProject) registerBase(base);
    return createImportResult(importSession);
  } finally {
    source.close();
  }
}
