import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MANIFEST_FILE, openMemoryService, updateManifestText } from '../../memory/index.ts';
import { CtxosError, computeSha256, resolveContainedPath, writeAtomic } from '../../platform/index.ts';
import { initializeWorkspace } from '../../session/index.ts';
import { readText } from '../../text/index.ts';
import {
  ensureStore,
  getStorePath,
  type OperationContext,
  SCORECARD_FILE,
  STORE_NAME,
  writeStoreFile,
} from '../../workspace/index.ts';
import { resolveOutputPath } from '../export/selection.ts';
import { planImport } from '../import/import-plan.ts';
import { ImportSession } from '../import/import-session.ts';
import { createImportResult, type ImportResult, importPlannedFiles } from '../import/run-import.ts';
import type { ImportedNote } from '../importers/importer.ts';
import type { ImportSource } from '../source/entry.ts';
import type { AuditReport } from './evaluate.ts';
import { AUDIT_REPORT_MARKER, formatAuditScorecard } from './report.ts';

/** Returns the existing or a new manifest, with `audited_sources` set to the context files that were found. */
function buildRevisedManifest(root: string, audit: AuditReport): string {
  const { absolute } = resolveContainedPath(root, join(STORE_NAME, MANIFEST_FILE));
  const existingManifest = readText(absolute);
  const externalFiles = audit.holdings.filter(
    ({ kind, owner }) => kind !== 'store' && kind !== 'settings' && owner !== 'your home',
  );
  const sources = externalFiles.map(({ path, tool, owner, tokens }) => ({ path, tool, held_by: owner, tokens }));
  return updateManifestText(
    existingManifest,
    [
      [['name'], existingManifest ? undefined : basename(root)],
      [['audited_sources'], sources],
    ],
    absolute,
  );
}

export function writeAuditReport(
  context: OperationContext,
  outputDirectory: string,
  root: string,
  audit: AuditReport,
): string[] {
  const files = [
    {
      name: MANIFEST_FILE,
      text: `# ${AUDIT_REPORT_MARKER}\n${buildRevisedManifest(root, audit).replace(`# ${AUDIT_REPORT_MARKER}\n`, '')}`,
    },
    { name: SCORECARD_FILE, text: formatAuditScorecard(audit) },
  ].map(({ name, text }) => ({ path: resolveOutputPath(context, join(outputDirectory, name)), text }));
  const conflictingFile = files.find(({ path }) => readText(path)?.includes(AUDIT_REPORT_MARKER) === false);
  if (conflictingFile)
    throw new CtxosError(
      'exists',
      `${conflictingFile.path} exists and was not written by an audit. Choose another directory for --out.`,
    );
  mkdirSync(resolveOutputPath(context, outputDirectory), { recursive: true });
  for (const { path, text } of files) writeAtomic(path, text);
  return files.map(({ path }) => path);
}

/** Imports the audited files into the store of `root`. A rule with a broken reference is marked `re-verify`. */
export async function buildWorkspaceFromAudit(
  context: OperationContext,
  root: string,
  source: ImportSource,
  audit: AuditReport,
): Promise<ImportResult> {
  const { base } = context;
  if (base.root !== root)
    throw new CtxosError('bad_input', `${root} is part of the base ${base.root}. Run audit --fix there.`);
  const brokenReferences = audit.findings.filter(({ kind }) => kind === 'gone-file' || kind === 'gone-symbol');
  const isStale = ({ source, text }: ImportedNote) =>
    brokenReferences.some(({ file, subject }) => subject && source.startsWith(`${file}:`) && text.includes(subject));
  ensureStore(base);
  const importSession = new ImportSession(context, await openMemoryService(context), root, {
    scope: 'base',
    dryRun: false,
    isStale,
  });
  for (const [path, text] of Object.entries({
    [MANIFEST_FILE]: buildRevisedManifest(root, audit),
    [SCORECARD_FILE]: formatAuditScorecard(audit),
  })) {
    if (existsSync(getStorePath(base, path))) continue;
    writeStoreFile(base, path, text);
    importSession.record.files[path] = computeSha256(text);
    importSession.summary.files.added++;
  }
  await initializeWorkspace(context, {});
  await importPlannedFiles(
    source,
    { ...(await planImport(source, undefined, true)), unrecognizedPaths: [] },
    importSession,
  );
  await importSession.finish();
  return createImportResult(importSession);
}
