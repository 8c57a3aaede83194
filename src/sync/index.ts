// The client of a team hub.

export { scheduleBackgroundSync } from './background-sync.ts';
export { type ConflictDetails, listConflictDetails, resolveSyncConflict } from './conflict-resolution.ts';
export {
  fetchHubAudit,
  issueHubToken,
  listHubTokens,
  revokeHubTokens,
  serveHub,
  writeHubWorker,
} from './hub-administration.ts';
export { checkHubHealth } from './hub-health.ts';
export { connectHub, disconnectHub, type HubConnectResult } from './hub-membership.ts';
export { exportPersonalBundle, mergePersonalBundle, type PersonalBundleExport } from './personal/bundle.ts';
export { joinMachine, linkMachine, type PersonalLinkResult, unlinkMachine } from './personal/membership.ts';
export { HUB_ROLES, type HubAuditEntry, type HubTokenInfo, projectIdSchema, userNameSchema } from './protocol.ts';
export { recordSyncRemovals } from './replica.ts';
export { observeStore } from './store-observation.ts';
export {
  type LinkStatus,
  readLinkStatus,
  readSyncStatus,
  runSync,
  type SyncResult,
  type SyncStatus,
} from './sync-service.ts';
