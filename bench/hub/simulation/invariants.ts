// What must hold once a simulated team has converged.
import assert from 'node:assert/strict';
import type { SimulatedHub } from './hubs.ts';
import type { SimulatedMember } from './member.ts';

const WORD_PATTERN = /qz\d+x\d+qz/g;

export const listWords = (content: unknown): string[] => JSON.stringify(content).match(WORD_PATTERN) ?? [];

/** What the members wrote and removed. Each edit writes a unique word. */
export class WriteLedger {
  readonly expectedWords = new Set<string>();
  readonly forgottenWords = new Set<string>();
  readonly revertedWords = new Set<string>();
  /** The members who made a memory sensitive, by its id. */
  readonly holders = new Map<string, Set<SimulatedMember>>();
}

/** Throws if the members differ, if a write was lost, or if erased text remains. */
export async function checkInvariants(
  hub: SimulatedHub,
  project: string,
  members: readonly SimulatedMember[],
  ledger: WriteLedger,
): Promise<void> {
  const contents = [];
  for (const member of members) contents.push(await member.readContent());
  // A conflict on a sensitive memory is local, like the memory.
  const [shared, ...otherShared] = contents.map(({ files, memories, conflicts }) => ({
    files,
    memories: memories.filter(({ sensitivity }) => sensitivity !== 'sensitive'),
    conflicts: conflicts.filter(
      (conflict) => ![...ledger.holders.keys()].some((id) => conflict.startsWith(`memory/${id}`)),
    ),
  }));
  for (const other of otherShared) assert.deepEqual(other, shared, 'the members differ');

  const [words, forgottenWords] = [listWords(contents), [...ledger.forgottenWords]];
  const lostWords = [...ledger.expectedWords].filter(
    (word) => !words.includes(word) && !ledger.forgottenWords.has(word),
  );
  assert.deepEqual(lostWords, [], 'an acknowledged write was lost');
  const currentWords = listWords([shared?.files, shared?.memories]);
  assert.deepEqual(
    currentWords.filter((word) => ledger.revertedWords.has(word)),
    [],
    'a reverted edit came back',
  );
  const journalWords = listWords(shared?.files[2]);
  assert.deepEqual(journalWords, [...new Set(journalWords)], 'a journal entry is duplicated');

  const sensitiveWords = listWords(
    contents.flatMap(({ memories }) => memories.filter(({ sensitivity }) => sensitivity === 'sensitive')),
  );
  const hubWords = listWords([[...(await hub.createBackup(project))], await hub.parts.readResidue?.()]);
  const erasedWords = [...forgottenWords, ...sensitiveWords];
  assert.deepEqual(
    erasedWords.filter((word) => hubWords.includes(word)),
    [],
    'erased text is on the hub',
  );
  for (const [index, member] of members.entries()) {
    const isHolder = [...ledger.holders.values()].some((holders) => holders.has(member));
    const ownWords = listWords(contents[index]?.conflicts);
    const hiddenWords = isHolder ? [] : sensitiveWords.filter((word) => !ownWords.includes(word));
    assert.deepEqual(member.findFilesContaining([...forgottenWords, ...hiddenWords]), [], 'erased text is on a member');
  }
}
