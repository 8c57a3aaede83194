import {
  applyPolicy,
  createMemoryNotFoundError,
  findTurns,
  formatTurnCitation,
  hashNormalizedText,
  listExistingArchives,
  loadMemoryCodec,
  MEMORY_ID_PATTERN,
  type Memory,
  type MemoryBackup,
  type MemoryService,
  readMemoryBackups,
  type StoredTurn,
  stripIdBrackets,
} from '../memory/index.ts';
import { CtxosError, getHomePath } from '../platform/index.ts';
import {
  BACKUP_KINDS,
  type Base,
  createErasure,
  type Erasable,
  type Erasure,
  findBaseAt,
  listRegistryEntries,
} from '../workspace/index.ts';
import { extractErasurePhrases, isDistinctivePhrase } from './phrases.ts';

/** The selectors of `forget`. The result is their union. */
export interface ForgetSelection {
  /** Memory ids, artifact ids and chat turn citations. */
  readonly id?: readonly string[] | undefined;
  readonly text?: string | undefined;
  readonly conversation?: string | undefined;
  readonly expired?: boolean | undefined;
  readonly deleted?: boolean | undefined;
}

export interface ErasurePlan {
  readonly memories: Memory[];
  readonly backups: MemoryBackup[];
  readonly turns: StoredTurn[];
  readonly erasure: Erasure;
  readonly erasables: readonly Erasable[];
  /** The work trees of this base or, if a personal memory is selected, of every base. */
  readonly bases: Base[];
}

const MAX_QUOTED_TURNS = 100;

export const listRegisteredBases = () => listRegistryEntries().flatMap(({ root }) => findBaseAt(root) ?? []);

export const readAllMemoryBackups = async (base: Base) =>
  readMemoryBackups(base, BACKUP_KINDS, await loadMemoryCodec());

function findSelectedTurns(base: Base, { id = [], conversation, text }: ForgetSelection): StoredTurn[] {
  const citations = id.map(stripIdBrackets).filter((name) => !MEMORY_ID_PATTERN.test(name));
  const selectors = [...citations.map((turn) => ({ turn })), ...(conversation === undefined ? [] : [{ conversation }])];
  const selectedTurns = selectors.flatMap((selector) => {
    const turns = findTurns(base, selector);
    if (turns.length > 0) return turns;
    throw new CtxosError(
      'not_found',
      `There is no ${Object.entries(selector).flat().join(' ')}, so nothing was erased.`,
    );
  });
  return [...selectedTurns, ...(text === undefined ? [] : findTurns(base, { topic: text }))];
}

/** With `isFromHub`, personal memories and chat turns are never selected, and an unknown id is ignored. */
export async function createErasurePlan(
  memoryService: MemoryService,
  erasables: readonly Erasable[],
  input: ForgetSelection,
  { isFromHub = false } = {},
): Promise<ErasurePlan> {
  const { base } = memoryService.access;
  const { text, expired, deleted } = input;
  if (text !== undefined && Buffer.byteLength(text.replace(/[\s.!]/g, '')) < 3) {
    throw new CtxosError(
      'bad_input',
      '--text must have at least 3 bytes, or it would match by chance. Pass a longer text.',
    );
  }
  const backups = await readAllMemoryBackups(base);
  const stored = memoryService.stores.flatMap(({ catalog, scope }) =>
    isFromHub && scope === 'personal' ? [] : catalog.listAll(),
  );
  const storedIds = new Set(stored.map(({ id }) => id));
  const removedIds = new Set(backups.flatMap(({ kind, memory }) => (kind === 'removed' ? memory.id : [])));
  const allMemories: Memory[] = [...stored, ...backups.map(({ memory }) => memory)];
  const ids = new Set(input.id?.map(stripIdBrackets).filter((id) => MEMORY_ID_PATTERN.test(id)));
  const missingId = [...ids].find((id) => !allMemories.some((memory) => memory.id === id));
  if (missingId && !isFromHub) throw createMemoryNotFoundError(missingId, ', so nothing was erased');

  const topicPhrases = text === undefined ? [] : [text];
  const topicErasure = createErasure([], topicPhrases, true);
  const memoriesById = allMemories.filter((memory) => ids.has(memory.id));
  const turns = isFromHub ? [] : findSelectedTurns(base, input);
  const turnResources = new Set(turns.map((turn) => `chat:${formatTurnCitation(turn)}`));
  const matchesTopic = ({ text, sources }: Memory) =>
    topicErasure.matches(text) || sources.some(({ resource }) => turnResources.has(resource));
  const requestedMemories = [...memoriesById, ...allMemories.filter(matchesTopic)];
  // A tombstone, an earlier version or a personal memory with the same text is a copy.
  const textHashes = new Set(
    requestedMemories.flatMap((memory) => (memory.file ? [] : hashNormalizedText(memory.text))),
  );
  const isExpiredOrDeleted = ({ id, status }: Memory) =>
    (expired && status === 'expired') ||
    (deleted && (status === 'deleted' || (removedIds.has(id) && !storedIds.has(id))));
  const inactiveMemories = allMemories.filter((memory) =>
    isExpiredOrDeleted(applyPolicy(memoryService.getStore(memory.scope).policy, memory)),
  );
  const duplicates = allMemories.filter((memory) => textHashes.has(hashNormalizedText(memory.text)));
  const selectedIds = new Set([...requestedMemories, ...duplicates, ...inactiveMemories].map(({ id }) => id));
  const versions = allMemories.filter(({ id }) => selectedIds.has(id));

  // `--expired` and `--deleted` must not erase the text of a fact that was remembered again later.
  const retainedTextHashes = new Set(
    stored.flatMap((memory) => (selectedIds.has(memory.id) ? [] : hashNormalizedText(memory.text))),
  );
  const otherTexts = erasables.flatMap((erasable) => erasable.listMemoryTexts?.(base, [...selectedIds]) ?? []);
  const texts = [...versions.map((memory) => memory.text), ...otherTexts].filter(
    (version) => !retainedTextHashes.has(hashNormalizedText(version)),
  );
  const turnTexts = turns.map((turn) => turn.text).filter(isDistinctivePhrase);
  const phrases = [...topicPhrases, ...extractErasurePhrases([...texts, ...turnTexts.slice(0, MAX_QUOTED_TURNS)])];
  const erasure = createErasure([...selectedIds], phrases, false);
  for (const archive of phrases.length > 0 && !isFromHub ? listExistingArchives(base) : []) {
    for (const turn of archive.queryTurns('true')) if (erasure.matches(turn.text)) turns.push(turn);
  }
  const isPersonal = versions.some(({ scope }) => scope === 'personal');
  const relatedBases = listRegisteredBases().filter((other) => isPersonal || other.mainRoot === base.mainRoot);
  return {
    memories: [...new Map(versions.toReversed().map((memory) => [memory.id, memory])).values()].reverse(),
    backups: backups.filter(({ memory }) => selectedIds.has(memory.id)),
    turns: [...new Map(turns.map((turn) => [formatTurnCitation(turn), turn])).values()],
    erasure: { ...erasure, excludedDirectory: isFromHub ? getHomePath('vault') : undefined },
    erasables,
    bases: [base, ...relatedBases.filter(({ root }) => root !== base.root)],
  };
}
