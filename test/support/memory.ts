import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFilesRecursive } from '../../src/platform/walk.ts';
import { createProject } from './project.ts';

/** A project, with calls by name as an agent or as a person. */
export function createMemoryProject(files = {}, options = {}) {
  const project = createProject(files, options);
  const createCaller =
    (caller) =>
    async (name, input = {}) =>
      project.call(name, input, caller);
  const agent = createCaller({});
  const person = createCaller({ via: 'cli', client: 'cli' });
  return Object.assign(project, {
    agent,
    person,
    client: (client) => createCaller({ client }),
    remember: async (text, details = {}) => (await agent('remember', { facts: [{ text, ...details }] })).data.ids[0],
    recall: async (query) => (await agent('recall', { query })).text,
    fileOf: async (id) => `.agent-context/${(await person('memory.get', { id })).data.path}`,
    /** Lists the files that `git add -A` would stage. */
    versioned: () => project.git('ls-files', '--cached', '--others', '--exclude-standard').split('\n').filter(Boolean),
    /** Searches the bytes of the base and the home, independently of the product's erasure check. */
    holding: (text) =>
      [project.root, process.env.CTXOS_HOME].flatMap((directory) =>
        listFilesRecursive(directory).filter((path) =>
          readFileSync(join(directory, path), 'latin1').toLowerCase().includes(text),
        ),
      ),
  });
}
