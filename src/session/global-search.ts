// The app's search across stations, chains, files, documents, memories and chats.
import { posix } from 'node:path';
import { openCodeIndex } from '../code/index.ts';
import { createBlockFinder, formatBlockAnchor, listDocuments, readGraph } from '../map/index.ts';
import { executeRecall, listChats, type RecallHit, recordHitReads } from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import { truncateText } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';

export const SEARCH_KINDS = ['station', 'chain', 'file', 'document', 'memory', 'chat'] as const;
type SearchKind = (typeof SEARCH_KINDS)[number];

export interface SearchResult {
  readonly kind: SearchKind;
  /** A record's id or a file's path. For a turn of an imported chat, it is empty. */
  readonly id: string;
  readonly title: string;
  readonly detail: string;
  /** The citation of a chat's matching turn. */
  readonly citation?: string;
}

type RankedResult = SearchResult & { readonly rank: number };

/** Lower ranks come first. */
const RANKS = { exact: 0, exactStem: 1, prefix: 2, name: 3, text: 4, path: 5, none: Infinity };
const MAX_RECALL_HITS = 200;
const MAX_SEARCHED_CHATS = 2000;
const MAX_TITLE_LENGTH = 160;

const normalizeText = (text: string) => text.normalize('NFC').toLowerCase();

function createMatcher(rawQuery: string) {
  const query = normalizeText(rawQuery.trim()).replace(/^\.\/(?=.)|(?<=.)\/$/g, '');
  const words = query.split(/\s+/);
  const hasAllWords = (text: string) => words.every((word) => normalizeText(text).includes(word));
  function rankName(name: string): number {
    if (!hasAllWords(name)) return RANKS.none;
    if (normalizeText(name) === query) return RANKS.exact;
    return normalizeText(name).startsWith(query) ? RANKS.prefix : RANKS.name;
  }
  function rankPath(path: string): number {
    if (!hasAllWords(path)) return RANKS.none;
    const { base, name } = posix.parse(path);
    if (`/${normalizeText(path)}`.endsWith(`/${query}`)) return RANKS.exact;
    return normalizeText(name) === query ? RANKS.exactStem : Math.min(rankName(base), RANKS.path);
  }
  /** Returns one line of `text` that starts shortly before its first match. */
  function getExcerpt(text: string): string {
    const line = text.replace(/\s+/g, ' ').trim();
    const start = line.length > MAX_TITLE_LENGTH ? line.toLowerCase().indexOf(words[0] ?? '') - 30 : 0;
    return truncateText(start > 0 ? `…${line.slice(start)}` : line, MAX_TITLE_LENGTH);
  }
  return { query, hasAllWords, rankName, rankPath, getExcerpt };
}
type Matcher = ReturnType<typeof createMatcher>;

/** A station also matches by a file or directory that it contains, which finds those grouped in an overflow block. */
function searchMap({ base }: OperationContext, matcher: Matcher, paths: readonly string[]): RankedResult[] {
  const graph = readGraph(base);
  const [blocks, chains] = [graph.list('block'), graph.list('chain')];
  const chainNameByBlock = new Map(
    chains.toReversed().flatMap(({ name, blocks: ids }) => ids.map((id) => [id, name] as const)),
  );
  const findBlocks = createBlockFinder(blocks);
  const bestPathByBlock = new Map<string, { path: string; rank: number }>();
  for (const path of paths) {
    const [block] = findBlocks({ path });
    if (!block) continue;
    const hasExactDirectory = `/${normalizeText(path)}`.includes(`/${matcher.query}/`);
    const pathRank = matcher.rankPath(path);
    // A station that is named after the query precedes one that only contains a match.
    const rank = Math.min(pathRank, hasExactDirectory ? RANKS.exactStem : RANKS.none) + 0.5;
    if (rank < (bestPathByBlock.get(block.id)?.rank ?? RANKS.none)) bestPathByBlock.set(block.id, { path, rank });
  }
  const stations = blocks.map(({ id, name, summary = '', anchors }): RankedResult => {
    const chainName = chainNameByBlock.get(id);
    const ownRank = Math.min(
      matcher.rankName(name),
      ...[`${chainName}/${name}`, ...anchors.flatMap((anchor) => [anchor.path, formatBlockAnchor(anchor)])].map(
        (alias) => (matcher.rankName(alias) === RANKS.exact ? RANKS.exact + 0.25 : RANKS.none),
      ),
      // `paths` finds only the one station that owns a file, and not those of its symbols.
      ...anchors.map(({ path, symbol }) =>
        symbol ? Math.min(matcher.rankPath(path), matcher.rankName(symbol)) + 0.75 : RANKS.none,
      ),
      matcher.hasAllWords(summary) ? RANKS.text : RANKS.none,
    );
    const contained = bestPathByBlock.get(id);
    const isByPath = contained !== undefined && contained.rank < ownRank;
    const location = isByPath ? `contains ${contained.path}` : anchors[0] && formatBlockAnchor(anchors[0]);
    const detail = [chainName, location].filter(Boolean).join(' · ');
    return { kind: 'station', id, title: name, detail, rank: isByPath ? contained.rank : ownRank };
  });
  return [
    ...stations,
    ...chains.map(({ id, name, blocks: ids }): RankedResult => {
      const detail = truncateText(
        graph
          .getMany('block', ids)
          .map((block) => block.name)
          .join(', '),
        MAX_TITLE_LENGTH,
      );
      return { kind: 'chain', id, title: name, detail, rank: matcher.rankName(name) };
    }),
  ];
}

const searchDocuments = ({ base }: OperationContext, matcher: Matcher): RankedResult[] =>
  listDocuments(base).map(({ id, title, kind, status, body }) => ({
    kind: 'document',
    id,
    title,
    detail: `${kind} · ${status}`,
    rank: Math.min(
      matcher.rankName(title),
      matcher.rankName(id),
      matcher.hasAllWords(`${title} ${body}`) ? RANKS.text : RANKS.none,
    ),
  }));

async function findRecallHits(context: OperationContext, query: string): Promise<readonly RecallHit[]> {
  const response = await executeRecall(context, { query, limit: MAX_RECALL_HITS }, () => undefined);
  return response.kind === 'citation' ? [response.hit] : response.hits;
}

async function searchMemoriesAndChats(context: OperationContext, matcher: Matcher, query: string) {
  const hits = await findRecallHits(context, query);
  const { chats } = await listChats(context, { offset: 0, limit: MAX_SEARCHED_CHATS });
  const chatById = new Map(chats.map((chat) => [chat.id, chat]));
  const results = chats
    .filter(({ id, title }) => id === query || matcher.hasAllWords(title))
    .map(({ id, title, editor, updated }): RankedResult & { hit?: RecallHit } => ({
      kind: 'chat',
      id,
      title: matcher.getExcerpt(title),
      detail: `${editor} · ${updated.slice(0, 10)}`,
      rank: id === query ? RANKS.exact : Math.min(matcher.rankName(title), RANKS.name),
    }));
  const listedConversations = new Set(results.map(({ id }) => id));
  for (const hit of hits) {
    const isExact = hit.citation === query || matcher.rankName(hit.text) === RANKS.exact;
    const fields = { hit, title: matcher.getExcerpt(hit.text), rank: isExact ? RANKS.exact : RANKS.text };
    if (hit.kind === 'memory') results.push({ ...fields, kind: 'memory', id: hit.memory.id, detail: hit.memory.type });
    if (hit.kind !== 'turn' || listedConversations.has(hit.turn.conversation)) continue;
    const { conversation, speaker, time } = hit.turn;
    listedConversations.add(conversation);
    const detail = [speaker, time?.slice(0, 10)].filter(Boolean).join(' · ');
    results.push({ ...fields, kind: 'chat', id: chatById.get(conversation)?.id ?? '', citation: hit.citation, detail });
  }
  return results;
}

/** Returns the best `limit` results for `query`, exact matches first. A store that cannot be read becomes a warning. */
export async function searchEverything(
  context: OperationContext,
  { query, kind, limit }: { query: string; kind?: SearchKind | undefined; limit: number },
): Promise<{ results: SearchResult[]; total: number; warnings: string[] }> {
  const matcher = createMatcher(query);
  const warnings: string[] = [];
  async function runSearch<Result>(search: () => Result[] | Promise<Result[]>): Promise<Result[]> {
    try {
      return await search();
    } catch (error) {
      if (!(error instanceof CtxosError)) throw error;
      warnings.push(error.message);
      return [];
    }
  }
  const paths = await runSearch(async () =>
    [...(await openCodeIndex(context.base, context)).files.keys()]
      .filter(matcher.hasAllWords)
      .sort((a, b) => a.length - b.length),
  );
  const candidates: (RankedResult & { hit?: RecallHit })[] = [
    ...(await runSearch(() => searchMap(context, matcher, paths))),
    ...paths.map((path): RankedResult => {
      return {
        kind: 'file',
        id: path,
        title: posix.basename(path),
        detail: path.includes('/') ? posix.dirname(path) : '',
        rank: matcher.rankPath(path),
      };
    }),
    ...(await runSearch(() => searchDocuments(context, matcher))),
    ...(await runSearch(() => searchMemoriesAndChats(context, matcher, query))),
  ];
  const matches = candidates
    .filter((result) => result.rank < RANKS.none && result.kind === (kind ?? result.kind))
    .sort((a, b) => a.rank - b.rank);
  const page = matches.slice(0, limit);
  await recordHitReads(page.flatMap(({ hit }) => hit ?? []));
  return { results: page.map(({ rank: _rank, hit: _hit, ...result }) => result), total: matches.length, warnings };
}
