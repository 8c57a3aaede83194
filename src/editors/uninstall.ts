import { existsSync, readFileSync } from 'node:fs';
import { CtxosError, getHomePath } from '../platform/index.ts';
import { toByteString } from '../text/index.ts';
import { listActiveBases, type OperationContext, stopSharedServers } from '../workspace/index.ts';
import {
  type AppliedSetup,
  applyPlans,
  collectOutcomeDiffs,
  confirmWithUser,
  type EditorSetupOptions,
  hasOutcomeProblems,
  toEditorOutcome,
  type UnappliedSetup,
} from './apply-plans.ts';
import { getSystemInfo } from './editor.ts';
import { listEditorStatuses } from './editor-status.ts';
import { planUninstall } from './install-plan.ts';
import { removeFallbackCopy } from './launcher.ts';
import { purgeHome } from './purge-home.ts';

interface PurgeOutcome {
  /** Entries of the home directory that ctxos did not create. */
  readonly remainingNames: string[];
  /** The store directories of the registered bases, which a purge does not delete. */
  readonly projectStores: string[];
}

interface AppliedUninstall extends AppliedSetup {
  readonly home: string;
  readonly homeExists: boolean;
  /** Undefined unless the home directory was purged. */
  readonly purge: PurgeOutcome | undefined;
}

export type UninstallResult = AppliedUninstall | UnappliedSetup;

/** Searches the bytes of a config file that could not be parsed. Removing NUL bytes also matches UTF-16. */
function hasCtxosReference(path: string): boolean {
  try {
    return toByteString(readFileSync(path)).replaceAll('\0', '').includes('ctxos');
  } catch {
    return false;
  }
}

/** Includes an editor whose unusable config file mentions ctxos, because it may still start the launcher. */
const listConfiguredEditors = () =>
  listEditorStatuses()
    .filter(
      ({ installed, parts }) => installed || parts.some(({ path, problem }) => problem && hasCtxosReference(path)),
    )
    .map(({ name }) => name);

/** Removes ctxos from the editors' configs after confirmation. If that succeeds, `purge` deletes the home directory. */
export async function uninstallFromEditors(
  context: OperationContext,
  options: EditorSetupOptions & { readonly purge?: boolean | undefined },
): Promise<UninstallResult> {
  const [system, home, configuredNames] = [getSystemInfo(), getHomePath(), listConfiguredEditors()];
  const names = options.host?.length ? [...new Set(options.host)] : configuredNames;
  const remainingEditors = configuredNames.filter((name) => !names.includes(name));
  if (options.purge && remainingEditors.length > 0) {
    throw new CtxosError(
      'still_in_use',
      `Cannot purge: ctxos would still be set up in ${remainingEditors.join(', ')}. Omit --host.`,
    );
  }
  const plannedOutcomes = planUninstall(names, system).map(toEditorOutcome);
  const warning = `${home} will be permanently deleted: personal memories, imported chats, receipts, keys and backups.\n`;
  const preview = [...collectOutcomeDiffs(plannedOutcomes), ...(options.purge ? [warning] : [])];
  const { isConfirmed, wasPreviewShown } = await confirmWithUser(context, options, preview, 'Continue?');
  if (!isConfirmed) {
    return { applied: false, editors: plannedOutcomes, preview, wasPreviewShown, isDryRun: options.dryRun === true };
  }

  const editors = names.length > 0 ? await applyPlans(context, () => planUninstall(names, system), 'remove') : [];
  await stopSharedServers();
  let purge: PurgeOutcome | undefined;
  if (options.purge && !hasOutcomeProblems(editors)) {
    // The registry is in the home directory, so it must be read before the purge.
    const projectStores = listActiveBases().map(({ storeDir }) => storeDir);
    purge = { projectStores, remainingNames: purgeHome() };
  } else if (listConfiguredEditors().length === 0) removeFallbackCopy();
  return { applied: true, editors, wasPreviewShown, home, homeExists: existsSync(home), purge };
}
