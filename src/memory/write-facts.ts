import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Anchor, formatAnchor, hasSameContentHash } from '../anchors/index.ts';
import { CtxosError } from '../platform/index.ts';
import type { SecretLabel } from '../text/index.ts';
import { getConnectionPath, isPerson, type OperationContext } from '../workspace/index.ts';
import { PERSON_KEY } from './attribution.ts';
import { assertNoConflictMarkers } from './conflict-markers.ts';
import { scoreConflict } from './conflicts.ts';
import {
  type Attestation,
  createMemory,
  isHumanActor,
  isReviewed,
  type Memory,
  SENSITIVITIES,
  type SourceReference,
  type StoredMemory,
} from './memory.ts';
import { applyPolicy, getExpiryTime } from './policy.ts';
import { computeTermOverlap } from './similarity.ts';
import { type MemoryWriter, sanitizeMemory } from './writer.ts';

/** If `type` is omitted, a new fact is `domain` and a duplicate keeps its type. */
export type FactInput = Pick<Memory, 'text'> & Partial<Memory>;

export interface FactWriteResult {
  readonly memory: StoredMemory;
  /** `rejected`: a person rejected the same text earlier, so nothing was written. */
  readonly kind: 'new' | 'repeat' | 'rejected';
  /** For a `repeat`, the fields that it changed. */
  readonly updatedFields?: readonly string[];
  /** What was masked in the fact. */
  readonly secrets: readonly SecretLabel[];
  readonly conflicts: StoredMemory[];
  /** The most similar current facts that are not in `conflicts`, most similar first. */
  readonly nearest: StoredMemory[];
}

const MAX_CONFLICTS = 2;
/** Includes the conflicts. */
const MAX_RELATED_FACTS = 3;
/** The minimum result of `computeTermOverlap` for a fact to be shown as nearest. */
const MIN_TERM_OVERLAP = 0.4;

/** Returns whether a person is present, in the app or at a terminal, as opposed to a script or an agent with a shell. */
export const isInteractiveCall = ({ caller, ask }: OperationContext) => caller.via === 'app' || ask !== undefined;

/** Adds `attestation`, replacing the same actor's previous one so that repeated confirmations do not grow the file. */
export const withAttestation = (attestations: readonly Attestation[], attestation: Attestation) => [
  ...attestations.filter(({ by }) => by !== attestation.by),
  attestation,
];

/** Returns the metadata of `existing` that the duplicate `fact` changes. `input` tells explicit values from defaults. */
function getMetadataChanges(existing: Memory, fact: Memory, input: FactInput): Partial<Memory> {
  const isNewSource = ({ resource }: SourceReference) => !existing.sources.some((other) => other.resource === resource);
  const metadata = {
    type: input.type ?? existing.type,
    confidence: input.confidence ?? existing.confidence,
    expires: fact.expires ?? existing.expires,
    pinned: (input.pinned ?? existing.pinned) || undefined,
    tags: [...existing.tags, ...new Set(fact.tags).difference(new Set(existing.tags))],
    sources: [...existing.sources, ...fact.sources.filter(isNewSource)],
  };
  return Object.fromEntries(
    Object.entries(metadata).filter(([name, value]) => !isDeepStrictEqual(value, Reflect.get(existing, name))),
  );
}

function mergeDuplicate(
  writer: MemoryWriter,
  existing: StoredMemory,
  fact: Memory,
  metadataChanges: Partial<Memory>,
  attestation: Attestation,
): StoredMemory {
  const findExistingAnchor = (anchor: Anchor) =>
    existing.anchors.find((other) => formatAnchor(other) === formatAnchor(anchor));
  const anchors = fact.anchors.filter(
    (anchor) => !hasSameContentHash(findExistingAnchor(anchor) ?? { path: '', hash: 'new' }, anchor),
  );
  const supersedes = [...new Set([...existing.supersedes, ...fact.supersedes])].filter((id) => id !== existing.id);
  const isStricter = SENSITIVITIES.indexOf(fact.sensitivity) > Math.max(1, SENSITIVITIES.indexOf(existing.sensitivity));
  const { policy } = writer.memoryService.getStore(existing.scope);
  const isPermanentlyActive = existing.status === 'active' && getExpiryTime(policy, existing) === Infinity;
  const hasMetadataChanges = Object.keys(metadataChanges).length > 0;
  const addsNothing =
    !hasMetadataChanges && anchors.length === 0 && !isStricter && supersedes.length === existing.supersedes.length;
  // A duplicate that adds nothing must not modify a file that git may track.
  if (isPermanentlyActive && addsNothing) return existing;
  if (hasMetadataChanges) writer.assertUpdateAllowed(existing);
  const changes: Partial<Memory> = {
    ...metadataChanges,
    status: 'active',
    provisional: undefined,
    anchors: [
      ...existing.anchors.filter((anchor) => !anchors.some((other) => findExistingAnchor(other) === anchor)),
      ...anchors,
    ],
    supersedes,
    sensitivity: isStricter ? fact.sensitivity : existing.sensitivity,
    expires: fact.expires ?? (Date.parse(existing.expires ?? '') > Date.now() ? existing.expires : undefined),
  };
  // A change to approved shared memory needs review itself, so it is saved as a pending successor.
  if (hasMetadataChanges && policy.ownership !== 'personal' && isReviewed(existing) && !isHumanActor(attestation.by)) {
    if (isStricter) writer.update(existing, { sensitivity: fact.sensitivity });
    const { id, author, created, updated } = fact;
    const successorFields = {
      id,
      author,
      created,
      updated,
      verified: [],
      supersedes: [existing.id, ...fact.supersedes],
    };
    return writer.save({ ...existing, ...changes, ...successorFields }, existing.fromRepository);
  }
  return writer.update(existing, { ...changes, verified: withAttestation(existing.verified, attestation) });
}

/** Follows `supersededBy` to the latest version, since an agent may pass an outdated id. */
function resolveLatestVersion(writer: MemoryWriter, id: string): StoredMemory {
  let memory = writer.requireStored(id, ' to supersede, so nothing was written');
  for (
    const visitedIds = new Set([id]);
    memory.status === 'superseded' && memory.supersededBy;
    visitedIds.add(memory.id)
  ) {
    const successor = writer.findStored(memory.supersededBy);
    if (!successor || visitedIds.has(successor.id)) break;
    memory = successor;
  }
  return memory;
}

function validateFact(
  writer: MemoryWriter,
  fact: FactInput,
  attestation: Attestation,
): { memory: Memory; secrets: readonly SecretLabel[] } {
  const predecessors = (fact.supersedes ?? []).map((id) => resolveLatestVersion(writer, id));
  const [firstPredecessor] = predecessors;
  const scope = fact.scope ?? firstPredecessor?.scope ?? 'base';
  const { policy } = writer.memoryService.getStore(scope);
  const hasHub =
    scope === 'base' && existsSync(getConnectionPath(basename(writer.memoryService.access.base.sharedDir)));
  const needsPerson = (policy.ownership !== 'personal' || hasHub) && !isHumanActor(attestation.by);
  const { memory, labels: secrets } = sanitizeMemory(
    createMemory({
      ...fact,
      type: fact.type ?? 'domain',
      // By default, a successor inherits its predecessor's scope, pin and `sensitive` classification.
      scope: fact.scope ?? firstPredecessor?.scope,
      sensitivity: fact.sensitivity ?? predecessors.find(({ sensitivity }) => sensitivity === 'sensitive')?.sensitivity,
      pinned: (fact.pinned ?? predecessors.some(({ pinned }) => pinned)) || undefined,
      supersedes: [...new Set(predecessors.map(({ id }) => id))],
      author: attestation.by,
      created: attestation.at,
      extra: needsPerson ? { ...fact.extra, [PERSON_KEY]: writer.personName } : fact.extra,
    }),
  );
  if (memory.text === '') throw new CtxosError('bad_input', 'A fact has no text, so nothing was written.');
  assertNoConflictMarkers(memory.text);
  writer.assertWriteAccess(memory);
  for (const existing of predecessors) {
    writer.assertWriteAccess(existing);
    writer.assertUpdateAllowed(existing);
    if (
      existing.scope === 'base' &&
      memory.scope === 'personal' &&
      writer.memoryService.policy.ownership !== 'personal'
    ) {
      throw new CtxosError(
        'bad_input',
        `${existing.id} is shared memory, so a personal fact cannot supersede it. Omit scope.`,
      );
    }
  }
  return { memory, secrets };
}

/** Finds the current facts that `memory` may replace, except those in `excludedIds`. */
function findRelatedFacts(
  { memoryService }: MemoryWriter,
  memory: StoredMemory,
  excludedIds: ReadonlySet<string>,
): Pick<FactWriteResult, 'conflicts' | 'nearest'> {
  const candidates = memoryService.stores.flatMap((store) => {
    const similarMemories = store.catalog.conflicts.findSimilar(memory.text);
    if (store.scope === memory.scope) store.catalog.conflicts.indexConflicts(memory, similarMemories);
    return similarMemories.filter(({ id }) => !excludedIds.has(id) && !memory.supersedes.includes(id));
  });
  const selectBest = (computeScore: (other: StoredMemory) => number, minScore: number) =>
    candidates
      .map((other) => ({ id: other.id, score: computeScore(other) }))
      .filter(({ score }) => score >= minScore)
      .sort((a, b) => b.score - a.score)
      .values()
      .flatMap(({ id }) => [memoryService.retrieve(id) ?? []].flat());
  const conflicts = selectBest((other) => scoreConflict(memory, other), Number.MIN_VALUE)
    .take(MAX_CONFLICTS)
    .toArray();
  const nearest = selectBest((other) => computeTermOverlap(memory.text, other.text), MIN_TERM_OVERLAP)
    .filter((other) => !conflicts.some(({ id }) => id === other.id))
    .take(MAX_RELATED_FACTS - conflicts.length)
    .toArray();
  return { conflicts, nearest };
}

/**
 * Validates all `facts`, then writes them. Where review is required, they count as a person's only if `isInteractive`
 * is true, so that a script or an agent that runs the CLI cannot approve its own facts.
 */
export function writeFacts(
  writer: MemoryWriter,
  facts: readonly FactInput[],
  isInteractive: boolean,
): FactWriteResult[] {
  const { memoryService } = writer;
  // The facts of a batch share one timestamp, which exempts them from conflict detection among themselves.
  const at = new Date().toISOString();
  const createScopeAttestation = (scope: Memory['scope'] = 'base') => ({
    ...writer.createAttestation(
      isPerson(memoryService.access.caller) &&
        (isInteractive || memoryService.getStore(scope).policy.ownership === 'personal'),
    ),
    at,
  });
  const results = facts
    .map((input) => ({ input, ...validateFact(writer, input, createScopeAttestation(input.scope)) }))
    .map(({ input, memory: fact, secrets }): Omit<FactWriteResult, 'conflicts' | 'nearest'> => {
      const store = memoryService.stores.find(({ scope }) => scope === fact.scope);
      const duplicates = (store?.catalog.findDuplicates(fact.text) ?? []).filter((other) =>
        memoryService.isAllowed('read', other),
      );
      const liveDuplicate =
        duplicates.find(({ status }) => status === 'pending') ?? duplicates.find(({ status }) => status === 'active');
      const rejected = isPerson(memoryService.access.caller)
        ? undefined
        : duplicates.find(({ status }) => status === 'rejected');
      if (rejected && !liveDuplicate) return { memory: rejected, kind: 'rejected', secrets };
      const metadataChanges = liveDuplicate ? getMetadataChanges(liveDuplicate, fact, input) : {};
      const memory = liveDuplicate
        ? mergeDuplicate(writer, liveDuplicate, fact, metadataChanges, createScopeAttestation(fact.scope))
        : writer.save(fact);
      writer.markSuperseded(memory);
      return {
        memory: applyPolicy(memoryService.getStore(memory.scope).policy, memory),
        kind: liveDuplicate ? 'repeat' : 'new',
        updatedFields: Object.keys(metadataChanges),
        secrets,
      };
    });
  const writtenIds = new Set(results.map(({ memory }) => memory.id));
  return results.map((result) => ({
    ...result,
    ...(result.kind === 'new' ? findRelatedFacts(writer, result.memory, writtenIds) : { conflicts: [], nearest: [] }),
  }));
}
