// The core files, the active task, the brief, and the steps of tools that span modules.

export { listActiveTasks, toTaskJson } from './active-task.ts';
export { type BaseStatus, type EnabledBaseStatus, getBaseStatus } from './base-status.ts';
export { type BaseListing, type BaseRemoval, listBases, removeBase, type TrustedStore, trustStore } from './bases.ts';
export { applyAndVerifyChange, type ChangeResult, previewChange, type VerdictEffects } from './change.ts';
export { computeChangeToken } from './change-token.ts';
export { CORE_FILE_FORMAT_VERSION, CORE_FILE_TEMPLATES, CORE_FILES, type CoreFile } from './core-file-templates.ts';
export { withCoreFilesLock } from './core-files.ts';
export { disableDirectory, enableDirectory } from './disabled-directories.ts';
export { eraseCoreFile, sessionErasables } from './erasable.ts';
export { toSanitizedLine } from './escape-markdown.ts';
export { DEFAULT_LIST_BUDGET, exploreIntent, type FoundAnswer, type FoundLocations } from './explore.ts';
export { type Inspection, type InspectRequest, inspectTargets } from './explore-targets.ts';
export { formatOffsetTimestamp, formatRelativeTime, parseOffsetTimestamp } from './freshness.ts';
export { SEARCH_KINDS, searchEverything } from './global-search.ts';
export { HOOK_EVENTS, type HookEvent } from './hook-events.ts';
export { type HookCall, type HookServices, handleHook, type SearchControls } from './hook-handlers.ts';
export { type HookJob, runHookJob } from './hook-jobs.ts';
export { archiveJournal, type JournalArchiveResult } from './journal-archive.ts';
export { type JournalPage, listJournalEntries, readJournalPage } from './journal-page.ts';
export { withDigest } from './memory-file.ts';
export { mergeStoreMarkdown } from './merge-store-markdown.ts';
export { mergeText, type TextMergeResult } from './merge-text.ts';
export { formatMeshFreshness } from './mesh-writer.ts';
export type { TextPage } from './pagination.ts';
export { readPersona } from './persona.ts';
export {
  type ContextLimit,
  type ContextProvider,
  composePromptContext,
  isWithinLimit,
  type PromptContextKind,
} from './prompt-context.ts';
export { type ChatPrompt, getMinConfidence, removeProcessSentences } from './prompt-context-filter.ts';
export { findPromptMemories, omitDeliveredLines, recordDeliveredLines } from './prompt-memories.ts';
export { readStoreMarkdown } from './read-store-markdown.ts';
export type { SectionKey } from './read-versions.ts';
export { backUpReplacedText } from './replaced-text-backup.ts';
export { buildResumeBrief } from './resume.ts';
export { findSentCode, recordSentCode } from './sent-code.ts';
export { type ShipResult, shipWorkingTree } from './ship.ts';
export { parseStateFile, readFileMarker, STATE_KEYS } from './state.ts';
export { isPersonalStatePath, listPersonalStatePaths } from './state-document.ts';
export { listSectionVersions, restoreSectionVersion, type SectionVersion } from './state-history.ts';
export { migratePersonalState } from './state-migration.ts';
export { readStatePage, type StatePage } from './state-page.ts';
export { validateStateUpdate, writeStateUpdate } from './state-update.ts';
export { stateUpdateFields } from './state-update-schema.ts';
export { formatTaskProgress } from './task-summary.ts';
export { recordTaskIntent } from './task-tracking.ts';
export { isUnmodifiedTemplate } from './template-detection.ts';
export { findTimeline } from './timeline.ts';
export { withdrawUserRequests } from './user-request.ts';
export { runVerification } from './verify.ts';
export { deliverWorkingSet, findWorkingSet, type IntentWorkingSet, type SlotNumbers } from './working-set.ts';
export {
  ensureBaseAtDirectory,
  initializeWorkspace,
  MCP_CONFIG_FILE,
  setUpWorkspace,
  type WorkspaceProfile,
  type WorkspaceSetup,
} from './workspace-setup.ts';
