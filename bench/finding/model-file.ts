import { writeFileSync } from 'node:fs';

/** Writes `model` to the file `name` in src/code/search. */
export function writeModelFile(name: string, model: unknown): void {
  writeFileSync(new URL(`../../src/code/search/${name}`, import.meta.url), `${JSON.stringify(model)}\n`);
}
