import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { executeOperation } from '../../../src/operations/execute.ts';
import { loadOperation } from '../../../src/operations/tools.ts';
import { closeDatabase } from '../../../src/platform/sqlite.ts';
import { listFilesRecursive } from '../../../src/platform/walk.ts';
import { createContext } from '../../../src/services.ts';
import type { ConflictDetails } from '../../../src/sync/conflict-resolution.ts';

const SHARED_FILES = ['graph.json', 'STATE.md', 'JOURNAL.md', 'docs/notes.md'];
const GIT_OPTIONS = ['user.name=member', 'user.email=member@example.com', 'maintenance.auto=false'].flatMap(
  (option) => ['-c', option],
);

export interface ListedMemory {
  readonly id: string;
  readonly text: string;
  readonly sensitivity: string;
}

/** The simulation's decisions about network faults and crashes. */
export interface FaultInjector {
  sendRequest(url: string, request: RequestInit): Promise<Response>;
  /** Called after a sync has written its files, before each update of the replica. */
  shouldCrash(): boolean;
}

/** Runs members and connects them to a `FaultInjector`. */
export interface MemberRuntime {
  readonly hubUrl: string;
  createMember(name: string, directory: string): SimulatedMember;
  stop(): void;
}

/** A team member with a separate home and project. Its calls run in this process, one member at a time. */
export class SimulatedMember {
  readonly name: string;
  readonly home: string;
  root: string;
  /** Empty if the member does not use git. */
  readonly branches: string[] = [];

  constructor(name: string, directory: string) {
    this.name = name;
    this.home = join(directory, `${name}-home`);
    this.root = join(directory, name);
    mkdirSync(this.root);
  }

  async run<Data>(operation: string, input = {}, { cwd = this.root, token = '', isAgent = false } = {}): Promise<Data> {
    const previousHome = process.env.CTXOS_HOME;
    process.env.CTXOS_HOME = this.home;
    try {
      const caller = { via: isAgent ? 'mcp' : 'cli', client: 'cli', agent: this.name } as const;
      const options = {
        cwd,
        caller,
        longLived: false,
        signal: new AbortController().signal,
        progress() {},
        ask: async () => token,
      };
      return (await executeOperation(await loadOperation(operation), input, createContext(options, undefined)))
        .data as Data;
    } finally {
      process.env.CTXOS_HOME = previousHome;
    }
  }

  runGit(...args: string[]): void {
    execFileSync('git', [...GIT_OPTIONS, ...args], { cwd: this.root, stdio: 'pipe' });
  }

  commitStore(): void {
    this.runGit('add', '--all');
    this.runGit('commit', '--quiet', '--allow-empty', '--message', 'Update the store');
  }

  switchBranch(): void {
    this.commitStore();
    this.runGit('switch', '--quiet', this.branches.reverse()[0] ?? '');
  }

  /** Closes this process's connections to the member's databases, as the exit of its own process would. */
  async stop(): Promise<void> {
    for (const path of listFilesRecursive(this.home)) closeDatabase(join(this.home, path));
  }

  async moveProject(): Promise<void> {
    await this.stop();
    renameSync(this.root, `${this.root}+`);
    this.root += '+';
  }

  /** Reads the member's content, including the losing side of each open conflict. */
  async readContent() {
    const storeDirectory = join(this.root, '.agent-context');
    const statePaths = listFilesRecursive(join(storeDirectory, 'state')).map((name) => `state/${name}`);
    const paths = [...SHARED_FILES, ...statePaths.sort()].map((path) => join(storeDirectory, path));
    const memories = await this.run<ListedMemory[]>('memory.list');
    const conflicts = await this.run<ConflictDetails[]>('sync.conflicts');
    return {
      files: paths.map((path) => (existsSync(path) ? readFileSync(path, 'utf8').trimEnd() : '')),
      memories: memories
        .map(({ id, text, sensitivity }) => ({ id, text, sensitivity }))
        .sort((a, b) => a.id.localeCompare(b.id)),
      conflicts: conflicts.map(({ subject, other }) => `${subject} ${other}`).sort(),
    };
  }

  /** Lists the files of the home and the project, outside `.git`, whose bytes contain one of `words`. */
  findFilesContaining(words: readonly string[]): string[] {
    return [this.home, this.root].flatMap((directory) =>
      listFilesRecursive(directory).flatMap((path) => {
        // Closing a descriptor of a lock file would release this process's lock.
        if (words.length === 0 || /^\.git\/|-shm$|\.lock$/.test(path)) return [];
        const bytes = readFileSync(join(directory, path));
        return words.filter((word) => bytes.includes(word)).map((word) => `${this.name}: ${word} in ${path}`);
      }),
    );
  }
}
