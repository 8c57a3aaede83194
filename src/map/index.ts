// The map graph and documents.

export { getMapContextLines, listScopedRules } from './applicable-rules.ts';
export { type AnchorReport, fingerprintBlocks } from './block-anchors.ts';
export {
  addBlock,
  type BlockDetails,
  editBlock,
  getBlockDetails,
  getStationDetails,
  type RemovedBlock,
  removeBlock,
  type SavedBlock,
} from './block-service.ts';
export { createBlockFinder, resolveBlockIds } from './blocks.ts';
export { addChain, editChain, removeChain } from './chain-service.ts';
export { deriveMap, type MapDerivation } from './derive/derive-map.ts';
export {
  addDocument,
  type DocumentDetails,
  type DocumentSummary,
  editDocument,
  getDocumentDetails,
  listDocumentSummaries,
  removeDocument,
} from './document-service.ts';
export { createDocument } from './document-writer.ts';
export {
  DOCUMENT_KINDS,
  DOCUMENT_STATUSES,
  findDocument,
  listDocuments,
  MAX_DOCUMENT_BODY_LENGTH,
} from './documents.ts';
export { drawMap } from './drawing.ts';
export { eraseDocument, eraseRecordValue, mapErasables } from './erasable.ts';
export { exportMap, MAP_EXPORT_FORMATS, type MapExport } from './export.ts';
export { NO_MAP_MESSAGE, sanitizeInlineText, UNTRUSTED_TEXT_NOTICE } from './format.ts';
export { MapGraph } from './graph.ts';
export { GRAPH_FILE, hasGraph, readGraph, updateGraph, withMapLock } from './graph-file.ts';
export { parseGraph, parseGraphRecord } from './graph-format.ts';
export { type AddedLink, addLink, removeLinks } from './link-service.ts';
export { checkMap, getMapOverview, type MapCheck, type MapOverview } from './map-service.ts';
export { LINK_FILTERS } from './network.ts';
export {
  type Chain,
  type Checkpoint,
  formatBlockAnchor,
  type GraphRecord,
  HEX_COLOR_PATTERN,
  isLiveRecord,
  LINK_TYPES,
  type Link,
  MAX_BLOCK_ANCHORS,
  type Phase,
  type Plan,
  type Task,
} from './records.ts';
export { assertHasChanges, findNameConflict } from './validation.ts';
