// Running commands, with their receipts and diagnostics.

export {
  type AllowListView,
  allowCommands,
  disallowCommands,
  getAllowListView,
  readAllowLists,
  removeAllowList,
} from './allow-list.ts';
export { getLatestReceiptStatus, getReceiptStatus, listCheckReceipts } from './check-results.ts';
export { type CommandRequest, validateCommand } from './command-request.ts';
export { collapseRepeatedLines, extractFailures, takeLastLines } from './diagnostics/extract.ts';
export { executionErasables } from './erasable.ts';
export { indexLog, readLogLines } from './log-window.ts';
export { readLog } from './logs.ts';
export { type HostedProcess, listProcesses } from './processes/process-manager.ts';
export {
  awaitHostedProcess,
  type ProcessLogTail,
  type ProcessStartResult,
  readProcessLogTail,
  restartHostedProcess,
  startHostedProcess,
  stopHostedProcess,
} from './processes/process-service.ts';
export { hasReadinessFailed, type ReadinessResult } from './processes/readiness.ts';
export { analyzeCommand } from './proof/command-analysis.ts';
export {
  type CheckResults,
  getCheckResults,
  isCheckRun,
  isRepeatedRun,
  type OpenFailure,
} from './proof/open-checks.ts';
export { type BaselineRecord, countsAsPass, isFailure, isPassForTree, type Receipt } from './receipt.ts';
export {
  checkReceipt,
  getRunSummary,
  listRunSummaries,
  loadStoredReceipt,
  type ReceiptCheck,
  type RunSummary,
  receiptSchema,
} from './receipt-service.ts';
export { explainNoProof, formatCheckList, formatCheckName, formatExitCode, formatVerdictLine } from './receipt-text.ts';
export {
  archiveShipment,
  countRuns,
  getLastShipmentTime,
  getRun,
  hasShippedTree,
  hasValidSignature,
  listLatestRuns,
  listPassedCommands,
  listRunsByCheck,
  type Shipment,
} from './run-store.ts';
export {
  awaitRun,
  executeCommand,
  hasRunFailed,
  type RunHooks,
  type RunOutcome,
  type RunResult,
  stopRun,
} from './runner.ts';
export { collectKnownSecrets, maskUnlabelledSecrets } from './secrets.ts';
export { listTeammateReceipts } from './teammate-receipts.ts';
export { getTreeState, type TreeState } from './tree-state.ts';
