// Deterministic benchmark inputs, generated from the given repositories: questions, edits and a large tree.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createTempDirectory, runBenchGit } from '../support/workspace.ts';

const SOURCE_PATH = /\.(py|ts|js|go|rs|java|c|cc|cpp|rb|php|cs|kt|swift)$/;
const FUNCTION_DECLARATION = /\b(?:def|func|fn|function|fun) +([A-Za-z]\w{11,40})\s*[(<]/g;

export function listSourceFiles(repository: string): string[] {
  return runBenchGit(repository, 'ls-files', '-z')
    .split('\0')
    .filter((path) => SOURCE_PATH.test(path));
}

function sampleEvenly<T>(items: readonly T[], count: number): T[] {
  const step = Math.max(1, items.length / count);
  return Array.from({ length: count }, (_, index) => items[Math.floor(index * step)]).filter(
    (item) => item !== undefined,
  );
}

/**
 * Generates `count` questions about evenly sampled functions, alternating between the identifier and its words in a
 * sentence.
 */
export function generateQuestions(repository: string, count: number): string[] {
  const names = listSourceFiles(repository)
    .filter((path) => !/test|spec|bench|example/i.test(path))
    .flatMap((path) =>
      [...readFileSync(join(repository, path), 'utf8').matchAll(FUNCTION_DECLARATION)].map(([, name = '']) => name),
    );
  const splitIdentifier = (name: string) => name.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return sampleEvenly([...new Set(names)], count).map((name, index) =>
    index % 2 === 0 ? `fix ${name}` : `${splitIdentifier(name)} gives a wrong result`,
  );
}

export interface Probe {
  readonly question: string;
  readonly path: string;
  /** An answer is fresh if it contains this line. The path is not enough: a tool may name it as waiting to be indexed. */
  readonly declaration: string;
}

/** Appends a uniquely named function to `path`, which is a new file by default. */
export function writeProbeFile(checkout: string, tag: string, path = `planted_${tag.toLowerCase()}.js`): Probe {
  const question = `quokka${tag}Tally`;
  const declaration = `export function ${question}(a, b) {`;
  appendFileSync(join(checkout, path), `${declaration}\n  return a + b;\n}\n`);
  return { question, path, declaration };
}

/** Creates branch `name`, in which `count` source files differ, then switches back to the current branch. */
export function createProbeBranch(checkout: string, name: string, count: number): Probe {
  runBenchGit(checkout, 'switch', '--quiet', '--create', name);
  for (const path of sampleEvenly(listSourceFiles(checkout), count - 1)) {
    appendFileSync(join(checkout, path), `\n${/\.(py|rb)$/.test(path) ? '#' : '//'} ${name}\n`);
  }
  const probe = writeProbeFile(checkout, name);
  runBenchGit(checkout, 'add', '--all');
  runBenchGit(checkout, 'commit', '--quiet', '--message', name);
  runBenchGit(checkout, 'checkout', '--quiet', '-');
  return probe;
}

/**
 * Generates `count` files by copying the source of `repositories`. Each copy renames long identifiers, so that contents
 * and terms differ.
 */
export function generateLargeTree(
  repositories: readonly string[],
  count: number,
): { directory: string; sizeMb: number } {
  const sources = repositories.flatMap((repository, index) =>
    listSourceFiles(repository)
      .map((path) => ({ path: `${index}/${path}`, text: readFileSync(join(repository, path), 'utf8') }))
      .filter(({ text }) => text.trim() !== ''),
  );
  const directory = createTempDirectory('large');
  let size = 0;
  for (let copy = 0; copy * sources.length < count; copy++) {
    for (const { path, text } of sources.slice(0, count - copy * sources.length)) {
      const target = join(directory, `copy${copy}`, path);
      const renamed = `${text.replace(/\b[A-Za-z]\w{15,}/g, `$&V${copy}`)}${'\n'.repeat(copy)}`;
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, renamed);
      size += renamed.length;
    }
  }
  runBenchGit(directory, 'init', '--quiet');
  // Mark the files as tracked without the cost of writing git objects.
  runBenchGit(directory, 'add', '--intent-to-add', '--all');
  return { directory, sizeMb: size / 2 ** 20 };
}
