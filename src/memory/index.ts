// Memory files, their policy, the chat archive and recall.

export { findAnchoredMemories } from './anchor-lookup.ts';
export { formatMemorySuffix, resolveMemoryAnchors } from './anchor-status.ts';
export {
  CAPTURE_IMPORT_ID,
  ChatArchive,
  type ChatTurn,
  formatTurnCitation,
  listExistingArchives,
  openArchive,
  type StoredTurn,
} from './archive/archive.ts';
export { ChatCapture } from './archive/capture.ts';
export {
  addForgottenItems,
  applyChatItems,
  type ChatItem,
  chatItemSchema,
  ensureArchiveId,
  listChatItems,
} from './archive/chat-items.ts';
export { readChatOverview } from './archive/chat-overview.ts';
export { type CaptureRules, enforceChatPolicy, getCaptureRules, getChatCutoffTime } from './archive/chat-policy.ts';
export {
  type ChatList,
  type ChatSummary,
  type ChatTimeline,
  listChats,
  readChatTimeline,
  type TimelineEntry,
} from './archive/chat-queries.ts';
export {
  addChatEvent,
  addEventToActiveChat,
  type ChatEvent,
  type ChatRecord,
  hasCapturedText,
  listRecentChats,
  upsertChat,
} from './archive/chats.ts';
export { eraseTurns, findTurns } from './archive/erase.ts';
export { eraseCapturedText } from './archive/erase-captured.ts';
export { type LastChat, readLastChat } from './archive/last-chat.ts';
export { deleteRewoundTurns } from './archive/rewind.ts';
export {
  type ArtifactContent,
  type ArtifactPage,
  type ArtifactSummary,
  deleteArtifact,
  listArtifactPage,
  readArtifact,
  type SavedArtifact,
  saveArtifact,
} from './artifact-actions.ts';
export {
  getBlobPaths,
  listArtifacts,
  MAX_ARTIFACT_BYTES,
  readArtifactBytes,
  redactArtifactBytes,
  removeArtifact,
  toArtifact,
  updateBlobVisibility,
  writeBlob,
} from './artifacts.ts';
export { formatLocalDate, PERSON_KEY } from './attribution.ts';
export { browseMemories, MEMORY_FILTERS } from './browse.ts';
export { readCachedChatFacts } from './cached-chat-facts.ts';
export { type ChatFact, type ChatFacts, createEmptyChatFacts, type FactQuery, getDeliveryKey } from './chat-facts.ts';
export { toSingleLine } from './digest.ts';
export { removeModel } from './embeddings/install.ts';
export type { EmbeddingModel } from './embeddings/model.ts';
export {
  DEFAULT_EMBEDDING_MODEL,
  type EmbeddingModelStatus,
  embedAllTexts,
  getEmbeddingModelStatus,
  installAndIndexModel,
} from './embeddings/model-management.ts';
export {
  eraseMemoryValue,
  listMemoryStoreFiles,
  memoryErasables,
  memoryIndexErasable,
  removeUnusedBlob,
} from './erasable.ts';
export { formatAnchorResolution, formatFactLine } from './fact-line.ts';
export { markForgotten, readForgottenHashes } from './forgotten-hashes.ts';
export { readCachedPolicy } from './hook-cache.ts';
export { hasRuleWording } from './importance.ts';
export {
  anchorTargetsSchema,
  confidenceSchema,
  expiresSchema,
  memoryIdsSchema,
  memoryScopeSchema,
  memoryTypeSchema,
  pinnedSchema,
  sensitivitySchema,
  stripIdBrackets,
} from './input-schemas.ts';
export {
  ARTIFACTS_DIRECTORY,
  getSharedMemoryPath,
  isLocalPath,
  isMemoryObjectPath,
  MANIFEST_FILE,
  OBJECTS_DIRECTORY,
  POLICY_DOCUMENT_FILE,
} from './layout.ts';
export { loadChatFacts } from './load-chat-facts.ts';
export { openRefreshedMemoryService, refreshDerivedState, refreshDigest } from './maintenance.ts';
export {
  grantSchema,
  type ManifestSetting,
  parseManifest,
  parseManifestDocument,
  updateManifestText,
} from './manifest.ts';
export { applyManifestSettings } from './manifest-settings.ts';
export {
  createMemory,
  hashNormalizedText,
  isReviewed,
  MAX_MEMORY_TEXT_LENGTH,
  MEMORY_ID_PATTERN,
  MEMORY_SCOPES,
  MEMORY_STATUSES,
  MEMORY_TYPES,
  type Memory,
  type MemoryScope,
  type MemoryStatus,
  OWNERSHIPS,
  type Ownership,
  SENSITIVITIES,
  type Sensitivity,
  type StoredMemory,
  type UsageTerms,
} from './memory.ts';
export { readMemoryPreviews } from './memory-previews.ts';
export { addFeedback, type FeedbackPage, listFeedback, openServiceForFeedback } from './metrics/feedback.ts';
export { computeScorecard, formatScorecardMetric, type ScorecardMetric } from './metrics/scorecard.ts';
export { saveScorecard } from './metrics/scorecard-file.ts';
export { type RegressionSummary, runTuning, type TuningReport } from './metrics/tuning-run.ts';
export { mayBeLastingRemark } from './nominations/informal-statements.ts';
export { isTaskRequest, isWorkRequest } from './nominations/requests.ts';
export {
  type ConfirmedInstruction,
  confirmInstructions,
  dismissInstructions,
  type InstructionList,
  listInstructions,
  listInstructionsForReview,
} from './nominations/review.ts';
export { listNominatedInstructions, type NominatedInstruction } from './nominations/store.ts';
export { formatMemory, parseMemory } from './okf.ts';
export { applyPolicy, getTypeRule, type MemoryPolicy, REVIEW_RULES } from './policy.ts';
export { PolicyDeniedError, recordAccessDenial } from './policy-denied-error.ts';
export { formatPolicyLines } from './policy-document.ts';
export {
  getPolicyReport,
  type PolicyChangeEffects,
  type PolicyReport,
  setAccessRule,
  setPolicyRules,
} from './policy-settings.ts';
export {
  checkMemoryFiles,
  getMemoryDetails,
  listMemoryPage,
  listReviewPage,
  type MemoryDetails,
  type MemoryFileCheck,
  type MemoryPage,
} from './queries.ts';
export { type DayRange, parseIsoEpochDay } from './recall/dates.ts';
export { createPassageHit, listRecallDocuments } from './recall/documents.ts';
export { ExcerptBuilder } from './recall/excerpt.ts';
export {
  executeRecall,
  type RecallCitationResponse,
  type RecallResponse,
  type RecallSearchResponse,
  recordRecallUsage,
  type Timeline,
} from './recall/execute-recall.ts';
export { recordHitReads, toHitData } from './recall/hit-records.ts';
export { measureTermMatch, type RecallQuery, type RecallQueryTerm } from './recall/query.ts';
export { findRelevantMemories, selectRelevantMemoryHits } from './recall/relevant-memories.ts';
export { createRecallSources, EXACT_COUNT_LIMIT, listReadableArchives, searchSources } from './recall/router.ts';
export { readRouting } from './recall/routing.ts';
export type { SearchedBase } from './recall/searched-bases.ts';
export type { RecallHit } from './recall/source.ts';
export { countRecallTerms } from './recall/terms.ts';
export { getLocalEpochDay, parseTimeQuestion } from './recall/time-question.ts';
export { createTurnHit, indexArchive, purgeArchiveIndex } from './recall/turn-source.ts';
export { type MemoryBackup, readMemoryBackups, restoreLostFiles, type StoreRestoreResult } from './recovery.ts';
export { redactMemory } from './redact-memory.ts';
export { type RememberedFacts, rememberFacts } from './remember-facts.ts';
export {
  approveMemories,
  confirmMemories,
  deleteMemories,
  type ReviewResult,
  rejectMemories,
  restoreMemories,
  setMemoriesPinned,
  updateMemory,
} from './review-actions.ts';
export { MemoryService, openMemoryService } from './service.ts';
export { loadMemoryCodec } from './store.ts';
export { getStorePaths } from './store-paths.ts';
export {
  createTurnReference,
  extractTextParts,
  joinTextParts,
  stripInjectedTags,
  toIsoTimestamp,
} from './transcripts/message.ts';
export { TRANSCRIPT_PARSERS } from './transcripts/parsers.ts';
export {
  findContentProblem,
  findTextProblem,
  UNKNOWN_RECORD_REASON,
  UNKNOWN_SPEAKER_REASON,
} from './transcripts/problems.ts';
export {
  createTranscriptState,
  createTurns,
  type TranscriptParser,
  type TranscriptTurn,
} from './transcripts/transcript.ts';
export { trustRepositoryFiles } from './trust.ts';
export { resolveMemoryType } from './type-resolution.ts';
export { TYPE_TEMPLATES } from './type-templates.ts';
export { parseWireMemory, toWireMemory } from './wire-format.ts';
export type { FactWriteResult } from './write-facts.ts';
export { createMemoryNotFoundError, MemoryWriter, sanitizeMemory } from './writer.ts';
