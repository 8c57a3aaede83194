// Bases, their stores and provenance, and the context of a call.

export {
  type AuditActor,
  type AuditEntry,
  type AuditLogCheck,
  type AuditLogPage,
  checkAuditLog,
  getAuditLogPath,
  queryAuditLog,
  recordAuditEvent,
  verifyAuditLog,
} from './audit-log.ts';
export {
  type Base,
  findBase,
  getAppTransferDirectory,
  getBaseId,
  hasStore,
  isOutsideProjects,
  isProject,
  STORE_NAME,
} from './base.ts';
export { type Caller, isBrowsing, isPerson } from './caller.ts';
export { getMaxCallSeconds, getMaxReplyTokens } from './client-limits.ts';
export {
  type Erasable,
  type EventName,
  type Events,
  type Move,
  type OperationContext,
  publishEvent,
  type Services,
  type Subscribers,
} from './context.ts';
export { archiveOverwrittenFiles, ignoreDetachedStore, LAST_MANIFEST_FILE } from './detached-store.ts';
export { getEffectiveCaller } from './effective-caller.ts';
export {
  createErasure,
  type Erasure,
  type ErasureMatch,
  FORGOTTEN,
  type RetentionKind,
  vacuumDatabase,
} from './erasable.ts';
export {
  eraseJson,
  eraseLines,
  eraseText,
  eraseValue,
  eraseWithFrontMatter,
  eraseYaml,
  FieldEraser,
  isMarkerComment,
  type TextEraser,
  type ValueEraser,
} from './erasure-fields.ts';
export { fileMatchesErasure } from './erasure-scan.ts';
export {
  defineFileErasable,
  defineRetainedFiles,
  eraseColumns,
  eraseFile,
  listAbsolutePaths,
  listStoreFiles,
  toStructuralColumns,
} from './erasure-stores.ts';
export { findMainGitDirectory, getGitIndexFingerprint, isStoreAbsentFromGitIndex } from './git-index.ts';
export {
  claimHookEvent,
  deferToolPaths,
  getLastHookRunTime,
  recordHookRun,
  takeDeferredToolPaths,
} from './hook-runs.ts';
export {
  getCaptureResumptionTime,
  isCaptureEnabled,
  isPromptHookEnabled,
  recordCaptureResumption,
  setCaptureEnabled,
  setPromptHookEnabled,
} from './hook-settings.ts';
export { type LockHolder, type LockName, withDeclaredLocks, withNamedLock } from './locks.ts';
export { sumCounters } from './metrics/counters.ts';
export {
  appendFeedback,
  DENIAL_NOTE_PREFIX,
  FEEDBACK_KINDS,
  type FeedbackEntry,
  type FeedbackKind,
  formatFeedback,
  readFeedback,
  removeFeedback,
} from './metrics/feedback-log.ts';
export { FEEDBACK_LOG_FILE, FEEDBACK_LOG_TEMPLATE, SCORECARD_FILE, SCORECARD_TEMPLATE } from './metrics/files.ts';
export {
  readToolUsage,
  recordCodeReplySize,
  recordRefetchedOutput,
  recordReplySize,
  type ToolUsage,
} from './metrics/tool-usage.ts';
export { recordUsageEvent } from './metrics/usage-events.ts';
export { getPersonName, PERSON_FILE, readLocalPersonName, readPersonRecord, savePersonRecord } from './person.ts';
export { getProcessScope } from './process-scope.ts';
export { getConnectionPath, recordProjectIdentity, verifyHubState } from './project-identity.ts';
export {
  createOriginResolver,
  type FileOrigin,
  getFileOrigin,
  isLocallyWritten,
  isRepositoryText,
  listTrackedStoreFiles,
  loadProvenance,
  markFromHub,
  markTrusted,
  type Provenance,
  UNTRUSTED_ORIGIN_NOTICES,
} from './provenance.ts';
export {
  assertEnabled,
  claimStore,
  findBaseAt,
  findDisablingDirectory,
  getRegistryEntry,
  isRegistered,
  listActiveBases,
  listDisabledDirectories,
  listEnabledBases,
  listOtherBases,
  listRegistryEntries,
  refreshRegistration,
  registerBase,
  setDisabledDirectories,
  unregisterBase,
} from './registry.ts';
export { getReplicaPath, hasReplica, openReplicaDatabase, type ReplicaKind } from './replica-database.ts';
export {
  getServerLockPath,
  getServerRecordPath,
  hasServerRecord,
  listServerDirectories,
  listSharedServers,
  type SharedServer,
  type SharedServerRecord,
  stopSharedServers,
} from './shared-servers.ts';
export { getModifiedTimeMs, listVisiblePaths, pruneOldestFiles, readStateJson, writeStateJson } from './state-json.ts';
export {
  createStore,
  ensureStore,
  getRestoreNotice,
  getStorePath,
  IGNORE_ALL,
  removeStoreFile,
  writeStoreFile,
} from './store.ts';
export {
  archiveBackup,
  BACKUP_KINDS,
  type BackupKind,
  createBackup,
  discardLostFiles,
  getBackupPath,
  hasBackupMarker,
  isBackupOutdated,
  listLostFiles,
  listMissingFiles,
  markBackupOutdated,
  matchesBackup,
  writeBackup,
} from './store-backup.ts';
export { findBaseInWorkTree, findContainingWorkTree, listWorkTrees } from './work-trees.ts';
