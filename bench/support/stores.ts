// Generates deterministic synthetic stores of any size.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createMemory, MEMORY_TYPES, type Memory } from '../../src/memory/memory.ts';
import { formatMemory } from '../../src/memory/okf.ts';
import { createTempDirectory, runBenchGit } from './workspace.ts';

const SYLLABLES = ['ba', 'ko', 'mi', 'tu', 're', 'lo', 'na', 'vi', 'du', 'po'];

let seed = 1;
function nextRandom(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Returns one of 5,000 synthetic words, with a Zipf-like distribution. */
const generateWord = () =>
  [...`${1000 + Math.floor(5000 ** nextRandom())}`].map((digit) => SYLLABLES[Number(digit)]).join('');
export const generateWords = (count: number) => Array.from({ length: count }, generateWord).join(' ');

export function createEmptyRepository(): string {
  const directory = createTempDirectory('base');
  runBenchGit(directory, 'init', '--quiet');
  return directory;
}

export function writeMemory(root: string, memory: Memory): void {
  const path = join(root, '.agent-context/memory_objects', memory.type, `${memory.id}.md`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, formatMemory(memory));
}

/** Writes `count` memories with a human author, so that they are approved. */
export function writeMemories(root: string, count: number): Memory[] {
  return Array.from({ length: count }, (_, index) => {
    const memory = createMemory({
      type: MEMORY_TYPES[index % MEMORY_TYPES.length] ?? '',
      text: generateWords(12 + (index % 20)),
      author: 'human:bench',
    });
    writeMemory(root, memory);
    return memory;
  });
}
