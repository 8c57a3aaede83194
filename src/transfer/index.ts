// Import, export, migration and audit.

export { buildAuditSections } from './audit/report.ts';
export { type AuditResult, runAudit } from './audit/run-audit.ts';
export {
  formatBundleCounts,
  formatBundleTerms,
  MAX_BUNDLE_BYTES,
  REPLICA_BUNDLE_FORMAT_VERSION,
  REPLICA_BUNDLE_PREFIX,
} from './bundle/format.ts';
export { type BundleInspection, inspectBundle, openBundleFile } from './bundle/inspect.ts';
export { packBundle, toJsonBuffer } from './bundle/write.ts';
export { assembleBundle, type BundleExport, exportBundle } from './export/export-bundle.ts';
export { exportInstructionText, type InstructionExport } from './export/export-text.ts';
export { type ExportRequest, formatWithheldCounts, recordExport, resolveNewZipPath } from './export/selection.ts';
export { type DistilRequest, type DistilResult, distilChats } from './import/distil.ts';
export { type HistoryImport, importHistories } from './import/import-histories.ts';
export { formatImportOmissions, ImportCounts } from './import/import-summary.ts';
export { mergeApprovedStoreFiles } from './import/merge-store-file.ts';
export { type ImportResult, runImport } from './import/run-import.ts';
export { type ImportListEntry, listImports, type UndoImportResult, undoImport } from './import/undo-import.ts';
export { UNCHOSEN_REASON } from './migrate/rules.ts';
export { type MigrationPreview, type MigrationResult, runMigrate } from './migrate/run-migrate.ts';
