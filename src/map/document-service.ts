import { createAnchors, getCodeView } from '../anchors/index.ts';
import { CtxosError } from '../platform/index.ts';
import { redactSecrets } from '../text/index.ts';
import { getStorePath, isRepositoryText, type OperationContext, removeStoreFile } from '../workspace/index.ts';
import { listCitedBlockIds } from './applicable-rules.ts';
import { fingerprintBlocks } from './block-anchors.ts';
import { findBlock, getQualifiedBlockName, resolveBlockIds } from './blocks.ts';
import { createDocument, saveDocument } from './document-writer.ts';
import { type DocumentChanges, findDocument, listDocuments, type MapDocument } from './documents.ts';
import { sanitizeInlineText } from './format.ts';
import type { MapGraph } from './graph.ts';
import { readGraph, updateGraph, withMapLock } from './graph-file.ts';
import { formatBlockAnchor } from './records.ts';
import { assertHasChanges } from './validation.ts';

export interface DocumentSummary extends Pick<MapDocument, 'id' | 'kind' | 'title' | 'status' | 'about'> {
  /** Relative to the base. */
  readonly file: string;
  /** The ids of the existing blocks that the document cites. */
  readonly blocks: readonly string[];
  readonly problem: string | undefined;
}

export interface DocumentDetails extends DocumentSummary {
  /** With secrets redacted. */
  readonly body: string;
  readonly fromRepository: boolean;
  /** The qualified name of each of `blocks`. */
  readonly blockNames: readonly string[];
}

function summarizeDocument(graph: MapGraph, document: MapDocument): DocumentSummary {
  const { id, file, kind, title, status, about, problem } = document;
  return {
    id,
    file: `.agent-context/${file}`,
    kind,
    title: sanitizeInlineText(title, 200),
    status,
    blocks: listCitedBlockIds(graph, document),
    about,
    problem,
  };
}

async function resolveAboutTargets(context: OperationContext, about: readonly string[]): Promise<string[]> {
  const { anchors, problems } = await createAnchors(context, about, 'base');
  if (problems[0]) throw new CtxosError('not_found', `${problems[0].message} No changes were made.`);
  return anchors.map((anchor) =>
    formatBlockAnchor(
      getCodeView(context).readFileInfo(anchor.path) === 'directory' ? { ...anchor, tree: true } : anchor,
    ),
  );
}

/** Converts `blocks` to ids and `about` to normalized anchors. Throws if a target does not exist. */
async function resolveDocumentScope(context: OperationContext, graph: MapGraph, { blocks, about }: DocumentChanges) {
  const blockIds = blocks && resolveBlockIds(graph, blocks);
  await fingerprintBlocks(context, graph, blockIds ?? []);
  return { blocks: blockIds, about: about && (await resolveAboutTargets(context, about)) };
}

export function addDocument(
  context: OperationContext,
  fields: DocumentChanges & { kind: string; title: string },
): Promise<DocumentSummary> {
  return updateGraph(context.base, async (graph) => {
    const scope = await resolveDocumentScope(context, graph, fields);
    return summarizeDocument(graph, await createDocument(context, { ...fields, ...scope }));
  });
}

export function editDocument(
  context: OperationContext,
  idOrTitle: string,
  changes: DocumentChanges,
): Promise<DocumentSummary> {
  assertHasChanges(changes, 'status, title, body, kind, blocks or about');
  return updateGraph(context.base, async (graph) => {
    const document = findDocument(context.base, idOrTitle);
    const scope = await resolveDocumentScope(context, graph, changes);
    return summarizeDocument(graph, await saveDocument(context, document, { ...changes, ...scope }));
  });
}

export function listDocumentSummaries(
  { base }: OperationContext,
  { kind, status, block }: { readonly [Filter in 'kind' | 'status' | 'block']?: string | undefined },
): DocumentSummary[] {
  const graph = readGraph(base);
  const blockId = block && findBlock(graph, block).id;
  return listDocuments(base)
    .filter((document) => document.kind === (kind ?? document.kind) && document.status === (status ?? document.status))
    .map((document) => summarizeDocument(graph, document))
    .filter(({ blocks }) => !blockId || blocks.includes(blockId));
}

export async function getDocumentDetails(context: OperationContext, idOrTitle: string): Promise<DocumentDetails> {
  const { base } = context;
  const graph = readGraph(base);
  const document = findDocument(base, idOrTitle);
  if (document.problem) throw new CtxosError('damaged_file', document.problem);
  await context.services.assertStoreFileAccess(context, getStorePath(base, document.file), 'read');
  const summary = summarizeDocument(graph, document);
  return {
    ...summary,
    body: redactSecrets(document.body).text.trim(),
    fromRepository: await isRepositoryText(base, document.file),
    blockNames: graph.getMany('block', summary.blocks).map((block) => getQualifiedBlockName(graph, block)),
  };
}

/** Deletes a document. `beforeRemove` receives its path relative to the store, and runs under the map lock. */
export function removeDocument(
  { base }: OperationContext,
  idOrTitle: string,
  beforeRemove: (file: string) => void,
): Promise<{ id: string }> {
  return withMapLock(base, () => {
    const { id, file } = findDocument(base, idOrTitle);
    beforeRemove(file);
    removeStoreFile(base, file);
    return { id };
  });
}
