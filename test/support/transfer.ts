import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { readEntryBytes } from '../../src/transfer/source/entry.ts';
import { openZip } from '../../src/transfer/source/zip.ts';
import { createProject, createTempDirectory } from './project.ts';

/** A project in which a person (`run`) or an agent (`agent`) calls operations by name. */
export function createTransferProject(files = {}, options = { git: false }) {
  const project = createProject(files, options);
  const createCaller = (caller) => async (name, input) => project.call(name, input, caller);
  const run = createCaller({ via: 'cli', client: 'cli' });
  return Object.assign(project, {
    run,
    agent: createCaller({}),
    memories: async () => (await run('memory.list', {})).data,
    recall: async (query) => (await createCaller({})('recall', { query })).text,
    remember: async (...facts) => (await run('remember', { facts })).text.match(/m_\w+/g),
  });
}

/** Switches the test to another user's home and signing key. */
export function switchUser() {
  process.env.CTXOS_HOME = join(createTempDirectory(), 'ctxos');
}

export const createTempPath = (name = 'bundle.zip') => join(createTempDirectory(), name);

export function writeTempFile(name, content) {
  const path = createTempPath(name);
  writeFileSync(path, content);
  return path;
}

export async function createZipBuffer(files) {
  const zip = new ZipFile();
  for (const [path, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), path);
  zip.end();
  return buffer(zip.outputStream);
}

export async function readZipFiles(path) {
  const { entries, close } = await openZip(path);
  const files = {};
  for (const entry of entries) files[entry.path] = (await readEntryBytes(entry, Infinity)).toString();
  close();
  return files;
}
