// Parsing, indexing, searching and editing source code.

export { type AppliedChange, applyEdits, type ChangePlan, previewEdits } from './edit/apply-edits.ts';
export { type ChangeList, listRecentChanges, type RecordedChange, readRecordedChange } from './edit/change-history.ts';
export { ChangeJournal, hasChangeJournal } from './edit/change-journal.ts';
export { takeFileSnapshot } from './edit/command-rewrites.ts';
export type { Edit } from './edit/edit.ts';
export type { EditExcerpt, EditReport, Placement } from './edit/edit-reports.ts';
export type { FileChange } from './edit/file-change.ts';
export { type FileEntry, type FileTransition, hasSameContent, readFileEntry } from './edit/file-entry.ts';
export type { Mention } from './edit/mentions.ts';
export { hasAbandonedTransactions, listPendingTransactions } from './edit/pending-transactions.ts';
export type { RefactorReport } from './edit/refactoring.ts';
export type { ChangedSignature, SignatureChange } from './edit/signature-change.ts';
export { findBrokenCallers } from './edit/signature-changes.ts';
export type { NewSyntaxError } from './edit/syntax-check.ts';
export { withOriginalFiles } from './edit/temporary-revert.ts';
export { commitOrRollBack, type PendingChangeOutcome, type UndoResult, undoChange } from './edit/undo.ts';
export { codeErasables } from './erasable.ts';
export { buildCodeIndex, type IndexSummary } from './index/build-index.ts';
export { type CodeIndex, getIndexer, openCodeIndex } from './index/code-index.ts';
export { hashContent } from './index/content.ts';
export { containsPrivateKey, isCredentialFile } from './index/credentials.ts';
export { setRemoteIndex } from './index/remote-index.ts';
export { hasTreeSnapshot } from './index/snapshot.ts';
export { diffManifests, getTreeHash, getTreeManifest, type TreeManifest } from './index/working-tree.ts';
export { isNotebookPath } from './languages/notebook.ts';
export { parseSource } from './languages/parse.ts';
export type { Declaration, Import } from './languages/parse-result.ts';
export { detectLanguage } from './languages/registry.ts';
export {
  answerDiff,
  answerPath,
  DEFAULT_ANSWER_BUDGET,
  type ImplementationsView,
  splitRevisionRange,
} from './query/answers.ts';
export type { HistoryView, LoggedCommit } from './query/commit-log.ts';
export { type ChangedSymbol, type DiffView, isTestSymbol } from './query/diff.ts';
export { isProductPath } from './query/entry-points.ts';
export { type CodeFinding, findRelevantCode, MAX_RANKED_FILES, rankRelevantFiles } from './query/findings.ts';
export { findMainFlows } from './query/flows.ts';
export { type ImpactView, isCertainUse, type ReachedCode } from './query/impact.ts';
export { getShortPackageName, isPackageManifest, type PackageInfo, parsePackageManifest } from './query/manifests.ts';
export type { OverviewView, ProjectPart } from './query/overview.ts';
export { type PathStep, type PathView, toStepFinding } from './query/path-view.ts';
export { type MatchContext, type SearchView, type SymbolHit, searchTargets } from './query/pattern-search.ts';
export { listReadmePaths, readImageDataUrl, readProjectPage } from './query/project-pages.ts';
export { isLocationQuestion, isQuestion } from './query/question-patterns.ts';
export { type Answer, answerQuestion } from './query/questions.ts';
export type { RelationView } from './query/relations.ts';
export { findUsedDefinitions, type UsedDefinition, type UsedDefinitions } from './query/used-definitions.ts';
export {
  type CodeView,
  type DefinitionsView,
  type FileView,
  readTargetViews,
  type SymbolView,
  type ViewMode,
} from './query/views.ts';
export type { Implementation } from './references/implementations.ts';
export { listImplicitlyVisibleFiles, resolveImportedFiles } from './references/modules/index.ts';
export type { CodeSymbol, Reference } from './references/reference.ts';
export type { MatchKind } from './references/rename-matches.ts';
export { getFileRole } from './search/file-role.ts';
export { loadCommitHistory } from './search/history.ts';
export { rankFiles } from './search/rank.ts';
export { generateSampleQueries } from './search/sample-queries.ts';
export { measureSourceSizes, type SourceSizes } from './search/source-sizes.ts';
export { assertWeightsMatchFeatures } from './search/weight-validation.ts';
export {
  containsSpan,
  decodeMaskedText,
  decodeSourceText,
  formatLineRange,
  formatLocation,
  type LineSpan,
  overlapsSpan,
} from './source-text.ts';
export { findDeclarations } from './targets/declaration-lookup.ts';
export {
  type CodeTarget,
  createSlotStore,
  type GroupTarget,
  getContextIndex,
  readParsedFile,
  resolveTargets,
  splitExclusions,
} from './targets/resolve-targets.ts';
export { formatSymbolSelector, selectDeclarations } from './targets/symbol-selector.ts';
export { addOptionalBlock } from './working-set/add-optional-block.ts';
export type { CodeBlock, CodeRole } from './working-set/blocks.ts';
export type { RelatedCode } from './working-set/contents.ts';
export { collectEvidence } from './working-set/evidence.ts';
export type { IdentifierUses } from './working-set/identifier-uses.ts';
export { isFunction } from './working-set/segments.ts';
export type { TestCommand } from './working-set/test-command.ts';
export {
  buildWorkingSet,
  MAX_COMPACT_FINDINGS,
  MAX_DEFAULT_BUDGET,
  MIN_COMPACT_PROBABILITY,
  type WorkingSet,
} from './working-set/working-set.ts';
