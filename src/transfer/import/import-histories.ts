import { homedir } from 'node:os';
import type { EditorHistory } from '../../editors/index.ts';
import { toCtxosError } from '../../platform/index.ts';
import { findBase, type OperationContext } from '../../workspace/index.ts';
import { type ImportResult, runImport } from './run-import.ts';

/** An imported history has a `result`, and any other a `problem`. */
export interface HistoryImport extends EditorHistory {
  readonly result?: ImportResult;
  readonly problem?: string;
}

/** Imports each of `histories`. One that fails does not stop the others. */
export async function importHistories(
  histories: readonly EditorHistory[],
  context: OperationContext,
): Promise<HistoryImport[]> {
  // Run from the home directory, so that a chat whose project is gone does not go to the current one.
  const homeContext = { ...context, base: findBase(homedir()) };
  const imports: HistoryImport[] = [];
  for (const history of histories) {
    try {
      imports.push({
        ...history,
        result: await runImport({ path: history.path, scope: 'base', dryRun: false }, homeContext),
      });
    } catch (error) {
      imports.push({ ...history, problem: toCtxosError(error).message });
    }
  }
  return imports;
}
