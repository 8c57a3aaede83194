import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { getHomePath } from '../platform/index.ts';
import {
  defineFileErasable,
  defineRetainedFiles,
  type Erasable,
  eraseColumns,
  eraseJson,
  eraseText,
  fileMatchesErasure,
  listAbsolutePaths,
  type TextEraser,
  toStructuralColumns,
  vacuumDatabase,
} from '../workspace/index.ts';
import { getLogDirectory } from './logs.ts';
import { getProcessDirectory } from './processes/process-manager.ts';
import { clearRunReply, getRunsDatabasePath, openRunsDatabase } from './run-store.ts';

/** Erases the arguments of `command` in a receipt or process record. An edited receipt fails its signature check. */
const eraseCommandRecord: TextEraser = (text, fields) =>
  eraseJson(text, fields, (value, [key]) => {
    if (key === 'command') return fields.eraseCommandArguments(value);
    return key === 'ready' ? fields.retain('setting', value) : value;
  });

/** The verdict and run id that start a reply are structure. */
const eraseRunReply: TextEraser = (reply, fields) => {
  const verdict = /^[A-Z]+ r\d+/.exec(reply)?.[0] ?? '';
  return fields.retain('structure', verdict) + fields.erase(reply.slice(verdict.length));
};

/** A matching log is deleted with the reply that quotes it, since an edited log would not match its receipt's hash. */
const runs: Erasable = {
  name: 'command logs and receipts',
  erase({ base }, erasure) {
    const databasePath = getRunsDatabasePath(base);
    if (!existsSync(databasePath)) return [];
    // Opening the database migrates it, which adds columns that are named below.
    openRunsDatabase(base);
    const logPaths = listAbsolutePaths(getLogDirectory(base)).filter(
      (path) => path.endsWith('.log') && fileMatchesErasure(path, erasure),
    );
    if (!erasure.dryRun && logPaths.length > 0) {
      for (const path of logPaths) {
        clearRunReply(base, basename(path, '.log'));
        rmSync(path, { force: true });
      }
    }
    const databaseMatches = eraseColumns(databasePath, erasure, {
      'runs.command': (command, fields) => fields.eraseCommandArguments(command),
      'runs.receipt': (receipt, fields) => fields.retain('structure', eraseCommandRecord(receipt, fields)),
      'runs.tests': (tests, fields) =>
        eraseJson(tests, fields, (value, keys) =>
          keys.includes('name') || keys.includes('message') ? fields.erase(value) : fields.retain('structure', value),
        ),
      'runs.reply': eraseRunReply,
      'shipments.summary': eraseText,
      'shipments.unverified': eraseText,
      ...toStructuralColumns('runs.cwd'),
    });
    // Pruned runs leave their text in free pages.
    if (!erasure.dryRun && erasure.phrases.length > 0) vacuumDatabase(openRunsDatabase(base));
    return [...logPaths.map((path) => ({ path, lines: ['(the whole log)'] })), ...databaseMatches];
  },
};

export const executionErasables: readonly Erasable[] = [
  runs,
  defineFileErasable({
    name: 'process records',
    listFiles: (base) => listAbsolutePaths(getProcessDirectory(base)).filter((path) => path.endsWith('.json')),
    eraseContent: eraseCommandRecord,
  }),
  defineFileErasable({
    name: 'process logs',
    listFiles: (base) => listAbsolutePaths(getProcessDirectory(base)).filter((path) => path.endsWith('.log')),
    eraseContent: eraseText,
  }),
  defineRetainedFiles('allow list', 'setting', () => [getHomePath('allowed-commands.json')]),
];
