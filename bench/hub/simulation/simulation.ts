// A seeded simulation of a team on an unreliable network. Each edit writes a unique word, which may disappear only if a
// member who had it overwrote it or forgot it.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { getErrorMessage } from '../../../src/platform/errors.ts';
import type { SyncResult } from '../../../src/sync/sync-service.ts';
import type { HubBackup, SimulatedHub } from './hubs.ts';
import { checkInvariants, listWords, WriteLedger } from './invariants.ts';
import type { FaultInjector, ListedMemory, SimulatedMember } from './member.ts';
import { startSourceMembers } from './source-members.ts';

const [MEMBER_COUNT, GIT_MEMBER_COUNT, STEP_COUNT] = [4, 2, 40];
const INJECTED_ERROR_PATTERN = /request lost|reply lost|other side closed|killed|HTTP 503/;

type Step = (member: SimulatedMember) => Promise<unknown>;

class Simulation implements FaultInjector {
  /** The number of times that each kind of step or fault occurred. */
  readonly counts: Record<string, number> = {};
  private readonly hub: SimulatedHub;
  private readonly seed: number;
  readonly project: string;
  private readonly randomNumbers: number[];
  readonly members: SimulatedMember[] = [];
  readonly ledger = new WriteLedger();
  private readonly backups: HubBackup[] = [];
  private readonly delayedRequests: [string, RequestInit][] = [];
  private readonly syncingMembers = new Set<SimulatedMember>();
  private isInjectingFaults = false;
  private wordCount = 0;
  /** The two memories that every member edits. */
  private readonly contendedIds: string[] = [];
  /** The author of each word that was written as a focus or as next steps. */
  private readonly stateOwners = new Map<string, SimulatedMember>();

  constructor(hub: SimulatedHub, seed: number, randomNumbers: number[]) {
    this.hub = hub;
    this.seed = seed;
    this.project = `simulation-${seed}`;
    this.randomNumbers = randomNumbers;
  }

  private getRandomInt(limit: number): number {
    return (this.randomNumbers.pop() ?? assert.fail('The random numbers are exhausted.')) % limit;
  }

  private pickRandom<Item>(items: readonly Item[]): Item {
    return items[this.getRandomInt(items.length)] as Item;
  }

  private createWord(): string {
    return `qz${this.seed}x${this.wordCount++}qz`;
  }

  private countEvent(name: string): void {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  async sendRequest(url: string, request: RequestInit): Promise<Response> {
    const { hub } = this;
    const fault = this.isInjectingFaults ? this.getRandomInt(22) : -1;
    if (fault >= 0 && fault <= 8) this.countEvent('network fault');
    if (fault === 0) this.delayedRequests.push([url, request]);
    if (fault === 0 || fault === 1) throw new Error('request lost');
    if (fault === 2) for (const delayed of this.delayedRequests.splice(0, 1)) await hub.fetch(...delayed);
    if (fault === 3 || fault === 4) await this.trySync(this.pickRandom(this.members));
    if (fault === 5) await hub.fetch(url, request);
    if (fault === 9 && this.getRandomInt(3) === 0) await this.restoreHub();
    const response = await hub.fetch(url, request);
    if (fault === 6 || fault === 7) throw new Error('reply lost');
    return fault === 8 ? new Response('Worker exceeded resource limits', { status: 503 }) : response;
  }

  shouldCrash(): boolean {
    if (!this.isInjectingFaults || this.syncingMembers.size === 0 || this.getRandomInt(30) > 0) return false;
    this.countEvent('crash');
    return true;
  }

  private async trySync(member: SimulatedMember): Promise<void> {
    if (this.syncingMembers.has(member)) return;
    this.syncingMembers.add(member);
    try {
      await member.run('sync');
    } catch (error) {
      if (!INJECTED_ERROR_PATTERN.test(getErrorMessage(error))) throw error;
    } finally {
      this.syncingMembers.delete(member);
    }
  }

  private async syncReliably(member: SimulatedMember): Promise<SyncResult> {
    const { isInjectingFaults } = this;
    this.isInjectingFaults = false;
    const result = await member.run<SyncResult>('sync');
    this.isInjectingFaults = isInjectingFaults;
    return result;
  }

  private async restoreHub(): Promise<void> {
    this.countEvent('restore');
    await this.hub.restoreBackup(this.project, this.pickRandom(this.backups));
  }

  private async addMemory(member: SimulatedMember, text: string): Promise<string> {
    const { ids } = await member.run<{ ids: string[] }>('remember', { facts: [{ text, type: 'domain' }] });
    await member.run('memory.approve', { id: ids });
    return ids[0] ?? '';
  }

  private async editContent(member: SimulatedMember): Promise<void> {
    const [word, before] = [this.createWord(), await member.readContent()];
    // Ids are random, so an order by id would differ between two runs of one seed.
    const memory = this.pickRandom(
      this.contendedIds.flatMap((id) => before.memories.filter((other) => other.id === id)),
    );
    const addQuotedMemory = async () => {
      await this.addMemory(member, `Another fact about the launch is ${word}`);
      await member.run('remember', { journal: `Agreed: Another fact about the launch is ${word}.` });
    };
    await this.pickRandom([
      addQuotedMemory,
      () =>
        memory ? member.run('memory.edit', { id: memory.id, text: `The fact is now ${word}` }) : addQuotedMemory(),
      () => member.run('task.add', { plan: 'Plan', title: word }),
      () => member.run('task.edit', { task: 'Task', notes: word }),
      () => member.run('doc.edit', { doc: 'notes', body: word }),
      () => member.run('remember', { journal: word }),
      async () => {
        await member.run('state.show');
        const section = this.pickRandom(['focus', 'next', 'threads']);
        await member.run('remember', { state: { [section]: word } });
        if (section !== 'threads') this.stateOwners.set(word, member);
      },
    ])();
    const [wordsBefore, wordsAfter] = [listWords(before), listWords(await member.readContent())];
    assert.ok(wordsAfter.includes(word), `${word} was not written`);
    const countOccurrences = (words: string[], target: string) => words.filter((other) => other === target).length;
    for (const other of wordsBefore)
      if (countOccurrences(wordsAfter, other) < countOccurrences(wordsBefore, other)) {
        assert.equal(this.stateOwners.get(other) ?? member, member, "a teammate's state was replaced");
        this.ledger.expectedWords.delete(other);
      }
    this.ledger.expectedWords.add(word);
  }

  private async forgetMemory(member: SimulatedMember): Promise<void> {
    const memory = (await member.run<ListedMemory[]>('memory.list')).find(({ text }) => text.startsWith('Another'));
    if (!memory) return;
    await this.hub.parts.analyze?.();
    await member.run('memory.forget', { id: [memory.id], yes: true });
    this.countEvent('forget');
    for (const word of listWords(memory.text)) this.ledger.forgottenWords.add(word);
  }

  private async toggleSensitivity(member: SimulatedMember): Promise<void> {
    const memories = await member.run<ListedMemory[]>('memory.list');
    const memory = memories.find(({ id }) => id === this.contendedIds[0]);
    if (!memory) return;
    const sensitivity = memory.sensitivity === 'sensitive' ? 'internal' : 'sensitive';
    await member.run('memory.edit', { id: memory.id, sensitivity });
    this.countEvent('sensitivity change');
    this.ledger.holders.getOrInsert(memory.id, new Set()).add(member);
  }

  private async switchBranch(member: SimulatedMember): Promise<void> {
    this.countEvent('branch switch');
    member.switchBranch();
    if (this.getRandomInt(2) === 0) await this.editContent(member);
  }

  /** Makes a change, syncs it, undoes it in one of three ways, and checks that the next sync keeps the result. */
  private async revertChange(member: SimulatedMember): Promise<void> {
    this.countEvent('revert');
    await this.syncReliably(member);
    member.commitStore();
    const [before, word, method] = [await member.readContent(), this.createWord(), this.getRandomInt(3)];
    const id = [this.contendedIds[1]];
    await (method === 0 ? member.run('memory.delete', { id }) : member.run('doc.edit', { doc: 'notes', body: word }));
    if (method === 1) member.commitStore();
    await this.syncReliably(member);
    if (method === 0) await member.run('memory.restore', { id });
    else if (method === 1) member.runGit('revert', '--no-edit', 'HEAD');
    else await member.run('doc.edit', { doc: 'notes', body: listWords(before.files[3]).join(' ') });
    // An editor runs this continually, and it updates the index.
    member.runGit('status', '--short');
    await this.syncReliably(member);
    assert.deepEqual(
      listWords(await member.readContent()),
      listWords(before),
      `sync undid a revert (method ${method})`,
    );
    this.ledger.revertedWords.add(word);
  }

  private async moveProject(member: SimulatedMember): Promise<void> {
    this.countEvent('move');
    const previousRoot = member.root;
    await member.moveProject();
    if (this.getRandomInt(2) === 0) {
      mkdirSync(join(previousRoot, '.agent-context'), { recursive: true });
      await assert.rejects(member.run('sync', {}, { cwd: previousRoot }), /local mode/);
    }
    await this.trySync(member);
  }

  async setUpTeam(hubUrl: string): Promise<void> {
    const [founder] = this.members as [SimulatedMember];
    for (const member of this.members.slice(-GIT_MEMBER_COUNT)) {
      member.runGit('init', '--quiet', '--initial-branch=main', '--template=');
      member.branches.push('main', 'feature');
      await member.run('policy.set', { ownership: 'team' });
    }
    for (const name of ['one', 'two'])
      this.contendedIds.push(await this.addMemory(founder, `Fact ${name} is ${this.createWord()}`));
    await founder.run('plan.add', { title: 'Plan', tasks: [{ title: 'Task' }] });
    await founder.run('doc.add', { kind: 'note', title: 'Notes', body: this.createWord() });
    await founder.run('remember', { state: { focus: this.createWord() }, journal: this.createWord() });
    for (const word of listWords(await founder.readContent())) this.ledger.expectedWords.add(word);
    const tokens = [];
    for (const { name } of this.members) tokens.push(await this.hub.issueToken(this.project, name));
    this.backups.push(await this.hub.createBackup(this.project));
    for (const member of this.members) {
      await member.run('hub.connect', { url: hubUrl, project: this.project }, { token: tokens.shift() ?? '' });
      if (member.branches.length === 0) continue;
      member.commitStore();
      member.runGit('branch', 'feature');
    }
    this.backups.push(await this.hub.createBackup(this.project));
  }

  async runSteps(): Promise<void> {
    const gitMembers = this.members.filter(({ branches }) => branches.length > 0);
    const weightedSteps: [weight: number, step: Step][] = [
      [8, (member) => this.trySync(member)],
      [8, (member) => this.editContent(member)],
      [9, (member) => this.editContent(member).then(() => this.trySync(member))],
      [2, (member) => this.forgetMemory(member)],
      [2, (member) => this.toggleSensitivity(member)],
      [2, async () => this.backups.push(await this.hub.createBackup(this.project))],
      [2, () => this.restoreHub()],
      [1, (member) => this.moveProject(member)],
      [2, () => this.switchBranch(this.pickRandom(gitMembers))],
      [1, () => this.revertChange(this.pickRandom(gitMembers))],
    ];
    const steps = weightedSteps.flatMap(([weight, step]) => Array<Step>(weight).fill(step));
    this.isInjectingFaults = true;
    for (let index = 0; index < STEP_COUNT; index++) await this.pickRandom(steps)(this.pickRandom(this.members));
    this.isInjectingFaults = false;
    // An edit that was committed on the other branch before it was synced exists only there.
    for (const member of gitMembers) {
      await member.run('sync');
      member.switchBranch();
    }
  }

  /** Syncs each member in turn, until every member in a row had nothing to pull or push. */
  async waitForConvergence(): Promise<void> {
    for (let index = 0, idleCount = 0; idleCount < MEMBER_COUNT; index++) {
      assert.ok(index < 5 * MEMBER_COUNT, 'the members do not stop exchanging changes');
      const { pulled, pushed, problems } = await this.syncReliably(
        this.members[index % MEMBER_COUNT] as SimulatedMember,
      );
      assert.deepEqual(problems, []);
      idleCount = pulled + pushed === 0 ? idleCount + 1 : 0;
    }
  }
}

/**
 * Runs one seed in the empty `directory`, and returns the counts of its events. It throws if an invariant fails. The
 * members run from source, unless `startMembers` is given.
 */
export async function runSimulation(
  hub: SimulatedHub,
  seed: number,
  directory: string,
  startMembers = async (faults: FaultInjector) => startSourceMembers(hub.url, faults),
): Promise<Record<string, number>> {
  const randomNumbers = await fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 3000 });
  const simulation = new Simulation(hub, seed, randomNumbers);
  const { members, project, ledger } = simulation;
  const runtime = await startMembers(simulation);
  try {
    for (let index = 0; index < MEMBER_COUNT; index++) members.push(runtime.createMember(`member${index}`, directory));
    await simulation.setUpTeam(runtime.hubUrl);
    await simulation.runSteps();
    await simulation.waitForConvergence();
    await checkInvariants(hub, project, members, ledger);
    return simulation.counts;
  } finally {
    for (const member of members) await member.stop();
    runtime.stop();
  }
}
