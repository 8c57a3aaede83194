import { type ChatArchive, formatTurnCitation, type StoredTurn } from '../archive/archive.ts';
import type { MemoryService } from '../service.ts';
import { IndexSegment } from './segment.ts';
import { SegmentCache, type SegmentDescriptor } from './segment-cache.ts';
import type { RecallHit, RecallSource } from './source.ts';
import { generateTurnEntries, TURN_FIELD } from './turns/entry.ts';
import { rankTurns } from './turns/rank.ts';
import { replaceSpeakerNames, TurnSearch } from './turns/search.ts';

const getSegmentCache = (archive: ChatArchive) => SegmentCache.open(archive.cacheDir, 'turns');

const listSegmentDescriptors = (archive: ChatArchive): SegmentDescriptor[] =>
  archive.listBlockVersions().map(({ block, stamp }) => ({ key: String(block), stamp }));

const generateBlockEntries = (archive: ChatArchive, key: string) =>
  generateTurnEntries(archive.iterateBlockTurns(Number(key)));

/** Updates the search index of `archive`, loading one block at a time. */
export function indexArchive(archive: ChatArchive, onProgress?: (message: string) => void): void {
  const descriptors = listSegmentDescriptors(archive);
  getSegmentCache(archive).update(descriptors, (key) => {
    if (descriptors.length > 20)
      onProgress?.(`Indexing turns: ${Math.floor((100 * Number(key)) / (Number(descriptors.at(-1)?.key) + 1))}%`);
    return IndexSegment.fromEntries(generateBlockEntries(archive, key));
  });
}

export function createTurnHit(memoryService: MemoryService, archive: ChatArchive, turn: StoredTurn): RecallHit {
  return { kind: 'turn', citation: formatTurnCitation(turn), text: turn.text, turn, archive, memoryService };
}

const getArchiveCorpus = (archive: ChatArchive) =>
  getSegmentCache(archive).getCorpus(listSegmentDescriptors(archive), (key) =>
    IndexSegment.fromEntries(generateBlockEntries(archive, key)),
  );

export function createTurnSource(memoryService: MemoryService, archive: ChatArchive): RecallSource {
  const corpus = getArchiveCorpus(archive);
  const loadHit = (entry: number) => {
    const [turn] = archive.queryTurns('seq = ?', corpus.getColumn(TURN_FIELD.seq)[entry] ?? 0);
    return turn && createTurnHit(memoryService, archive, turn);
  };
  return {
    corpus,
    cache: getSegmentCache(archive),
    load: loadHit,
    resolve(citation) {
      const turn = archive.getTurn(citation);
      return turn && createTurnHit(memoryService, archive, turn);
    },
    rewriteQuery: (query) => replaceSpeakerNames(query, corpus),
    rank(query, { weights, floor: minCoverage }, similarities) {
      const ranked = rankTurns(new TurnSearch(corpus, query, similarities), minCoverage).map(({ entry, score }) => ({
        score: score * (weights.chat ?? 1),
        load: () => loadHit(entry),
      }));
      return {
        candidates: ranked.values(),
        countAtLeast: (minScore) => ranked.filter(({ score }) => score >= minScore).length,
      };
    },
  };
}

/** Removes the index segments and vectors of deleted turns. */
export function purgeArchiveIndex(archive: ChatArchive): void {
  getSegmentCache(archive).purge(listSegmentDescriptors(archive), () => getArchiveCorpus(archive).getTextKeys());
}
