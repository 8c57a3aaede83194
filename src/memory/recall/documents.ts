import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { createCache } from '../../platform/index.ts';
import { readText, redactSecrets } from '../../text/index.ts';
import { getStorePath, STORE_NAME } from '../../workspace/index.ts';
import { listArtifacts, readArtifactText } from '../artifacts.ts';
import type { MemoryService } from '../service.ts';
import { type Passage, splitPassages, stripGeneratedText } from './passages.ts';
import { IndexSegment } from './segment.ts';
import { SegmentCache, type SegmentDescriptor } from './segment-cache.ts';
import { type RecallHit, type RecallSource, rankEntries } from './source.ts';
import { countRecallTerms, hashFnv1a } from './terms.ts';

/** A file of the store, or an artifact, whose text is searched in passages. */
interface RecallDocument extends SegmentDescriptor {
  readonly kind: 'document' | 'artifact';
  /** Relative to the store. */
  readonly path: string;
  /** An artifact's name. */
  readonly name?: string;
  read(): string;
}

const PASSAGE_FIELD = 2;
const MAX_FILE_BYTES = 16 * 2 ** 20;
const SEARCHABLE_FILE_PATTERN = /\.(md|markdown|mdx|txt)$/i;
const GENERATED_FILE_PATTERN =
  /^(artifacts\/|templates\/|(blackboard|governance_policy|eval_scorecard|feedback_log)\.md$)|(^|\/)\./i;

function readStoreText(memoryService: MemoryService, path: string): string {
  const { base } = memoryService.access;
  const stats = lstatSync(join(base.storeDir, path), { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES
    ? stripGeneratedText(readText(getStorePath(base, path)) ?? '')
    : '';
}

/** Lists the store files and artifacts that the policy lets the caller read. `key` is the prefix of their citations. */
export function listRecallDocuments(memoryService: MemoryService): RecallDocument[] {
  const store = memoryService.stores.find(({ scope }) => scope === 'base');
  if (!store) return [];
  const files = store.catalog
    .listNonMemoryFiles()
    .filter(
      ({ path, hash }) =>
        hash &&
        SEARCHABLE_FILE_PATTERN.test(path) &&
        !GENERATED_FILE_PATTERN.test(path) &&
        memoryService.canReadFile(path),
    )
    .map(
      ({ path, hash }): RecallDocument => ({
        kind: 'document',
        key: `${STORE_NAME}/${path}`,
        stamp: hash,
        path,
        read: () => readStoreText(memoryService, path),
      }),
    );
  const artifacts = listArtifacts(memoryService).map(
    (artifact): RecallDocument => ({
      kind: 'artifact',
      key: artifact.id,
      stamp: artifact.sha256,
      path: artifact.path,
      name: artifact.name,
      read: () => readArtifactText(memoryService, artifact) ?? '',
    }),
  );
  return [...files, ...artifacts];
}

export function createPassageHit(
  memoryService: MemoryService,
  { kind, key, path, name }: RecallDocument,
  passage: Passage,
): RecallHit {
  const lines = passage.start === passage.end ? passage.start : `${passage.start}-${passage.end}`;
  return { kind, citation: `${key}:${lines}`, text: passage.text, path, title: name ?? passage.heading, memoryService };
}

const MAX_CACHED_DOCUMENTS = 64;
const passageCache = createCache<Passage[]>(MAX_CACHED_DOCUMENTS);

/**
 * Redacts the whole document before splitting, because a private key can span passages. Cached, since redaction is
 * slow.
 */
export function getDocumentPassages(document: RecallDocument): Passage[] {
  const passages =
    passageCache.get(document.kind + document.stamp) ?? splitPassages(redactSecrets(document.read()).text);
  passageCache.set(document.kind + document.stamp, passages);
  return passages;
}

function buildSegment(document: RecallDocument | undefined): IndexSegment {
  if (!document) return IndexSegment.fromEntries([]);
  // Top-level store files are named for their role, not their topic, so their names are not indexed.
  const name = document.name ?? (document.path.includes('/') ? document.path.replace(/^.*\/|\.\w+$/g, '') : '');
  return IndexSegment.fromEntries(
    getDocumentPassages(document).map(({ heading, text }, passageIndex) => {
      const { counts, length } = countRecallTerms(
        `${passageIndex === 0 ? name : ''}\n${heading.slice(0, 200)}\n${text}`,
      );
      return { counts, fields: [length, hashFnv1a(text), passageIndex] };
    }),
  );
}

export function createDocumentSource(
  memoryService: MemoryService,
  kindFilter?: RecallDocument['kind'],
): RecallSource | undefined {
  const documents = listRecallDocuments(memoryService);
  if (documents.length === 0) return undefined;
  const cache = SegmentCache.open(memoryService.getStore('base').cacheDir, 'documents');
  const corpus = cache.getCorpus(documents, (key) => buildSegment(documents.find((document) => document.key === key)));
  const loadHit = (entry: number) => {
    const document = documents[corpus.findSegmentIndex(entry)];
    const passage = document && getDocumentPassages(document)[corpus.getColumn(PASSAGE_FIELD)[entry] ?? 0];
    return passage && createPassageHit(memoryService, document, passage);
  };
  return {
    corpus,
    cache,
    load: loadHit,
    resolve(citation) {
      const [, key, line] = citation.match(/^(.+):(\d+)(?:-\d+)?$/) ?? [];
      const document = documents.find(
        (candidate) => candidate.key === key && (kindFilter ?? candidate.kind) === candidate.kind,
      );
      const passage = document && getDocumentPassages(document).find(({ end }) => end >= Number(line));
      return passage && createPassageHit(memoryService, document, passage);
    },
    rank(query, { weights, floor: minCoverage }, similarities) {
      const getPriorWeight = (entry: number) => {
        const kind = documents[corpus.findSegmentIndex(entry)]?.kind ?? 'document';
        return kindFilter && kind !== kindFilter ? 0 : (weights[kind] ?? 1);
      };
      return rankEntries(corpus, query, minCoverage, getPriorWeight, loadHit, similarities);
    },
  };
}
