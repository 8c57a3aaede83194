// The text of each typed result.

export { formatAllowLists } from './allow.ts';
export { formatAddedArtifact, formatArtifactContent, formatArtifactLine, formatArtifactPage } from './artifact.ts';
export { formatAuditResult } from './audit.ts';
export { formatAuditEntries, formatAuditVerification } from './audit-trail.ts';
export {
  formatBaseListing,
  formatBaseRemoval,
  formatDisabledDirectory,
  formatEnabledDirectory,
  formatTrustedFiles,
} from './bases.ts';
export { formatBlockDetails, formatRemovedBlock, formatSavedBlock } from './block.ts';
export { formatBundleInspection } from './bundle.ts';
export { formatRemovedChain, formatSavedChain } from './chain.ts';
export {
  formatChangeList,
  formatChangePreview,
  formatChangeResult,
  formatRecordedChange,
  formatUndoResult,
  formatVerdictEffects,
  toChangeJson,
  toRecordedChangeJson,
} from './change.ts';
export {
  formatCaptureSetting,
  formatChatList,
  formatChatTimeline,
  formatConfirmedInstructions,
  formatDismissedInstructions,
  formatInstructionList,
  formatInstructionReview,
} from './chat.ts';
export { formatAddedCheckpoint, formatRemovedCheckpoint } from './checkpoint.ts';
export { toFileDiffJson } from './code/file-changes.ts';
export { formatIndexSummary } from './code-index.ts';
export {
  formatAddedDocument,
  formatDocumentDetails,
  formatDocumentList,
  formatEditedDocument,
  formatRemovedDocument,
} from './doc.ts';
export { formatDoctorReport } from './doctor.ts';
export { formatEditorStatuses } from './editors.ts';
export { formatAnswer, formatLocations, formatNoFindings } from './explore.ts';
export { formatExportResult, toExportJson } from './export.ts';
export { formatFeedbackAdded, formatFeedbackList } from './feedback.ts';
export { formatHubAudit, formatHubConnection, formatHubTokens, formatPersonalLink } from './hub.ts';
export { formatDistilResult, formatImportList, formatImportResult, formatUndoImportResult } from './import.ts';
export { formatWorkspaceSetup } from './init.ts';
export { formatInspection } from './inspect.ts';
export { formatInstallResult, formatUninstallResult } from './install.ts';
export { formatJournalArchive, formatJournalPage } from './journal.ts';
export { formatShortcutChange } from './launcher.ts';
export { formatAddedLink, formatRemovedLinks } from './link.ts';
export { formatMapCheck, formatMapDerivation, formatMapExport, formatMapOverview } from './map.ts';
export {
  EMPTY_REVIEW_QUEUE,
  formatMemoryDetails,
  formatMemoryFileCheck,
  formatMemoryPage,
  formatReviewResult,
} from './memory.ts';
export { formatForgetPrompt, formatForgetResult, toForgetJson } from './memory-forget.ts';
export { formatItemQuestion, formatMigrationPreview, formatMigrationResult } from './migrate.ts';
export { formatEmbeddedTexts, formatModelInstalled, formatModelStatus, formatNoModel } from './models.ts';
export { formatSavedPhase } from './phase.ts';
export { formatAddedPlan, formatPlanDetails, formatPlanList, formatRemovedPlan } from './plan.ts';
export { formatPolicyReport } from './policy.ts';
export {
  formatProcessList,
  formatProcessLog,
  formatProcessStart,
  formatProcessStatus,
  formatReadiness,
} from './process.ts';
export { formatRecallReply, toRecallJson } from './recall.ts';
export { formatReceiptCheck, formatRunList } from './receipt.ts';
export { formatRememberResult } from './remember.ts';
export { formatScorecard } from './scorecard.ts';
export { formatShipResult } from './ship.ts';
export { formatSectionVersions, formatStatePage } from './state.ts';
export { formatMeasuredOutline, formatStats } from './stats.ts';
export { formatBaseStatus } from './status.ts';
export { formatStoreDiscard, formatStoreRestore } from './store.ts';
export {
  formatLinkStatus,
  formatSyncConflicts,
  formatSyncResult,
  formatSyncStatus,
  toSyncJson,
  toSyncStatusJson,
} from './sync.ts';
export { formatRemovedTask, formatSavedTask, formatStartedTask } from './task.ts';
export { formatTuningReport, toTuningJson } from './tune.ts';
export { formatRunResult, toRunJson } from './verify.ts';
export { formatWorkingSet } from './working-set.ts';
