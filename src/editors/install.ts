import { type AllowListView, allowCommands, readAllowLists } from '../execution/index.ts';
import { CtxosError } from '../platform/index.ts';
import {
  isCaptureEnabled,
  isPromptHookEnabled,
  type OperationContext,
  setCaptureEnabled,
  setPromptHookEnabled,
} from '../workspace/index.ts';
import {
  type AppliedSetup,
  applyPlans,
  collectOutcomeDiffs,
  confirmWithUser,
  type EditorOutcome,
  type EditorSetupOptions,
  toEditorOutcome,
  type UnappliedSetup,
} from './apply-plans.ts';
import { getSystemInfo } from './editor.ts';
import { EDITOR_NAMES, type EditorName } from './editor-names.ts';
import { listEditorStatuses } from './editor-status.ts';
import { type EditorHistory, listEditorHistories } from './histories.ts';
import { planInstall } from './install-plan.ts';
import { writeLauncher } from './launcher.ts';

interface InstallOptions extends EditorSetupOptions {
  /** Commands to add to the global allow list. */
  readonly allow?: string[] | undefined;
  /** Enables or disables the prompt hook in every editor. If undefined, the setting is unchanged. */
  readonly promptHook?: boolean | undefined;
  /** Enables or disables the capture of chats in every editor. If undefined, the setting is unchanged. */
  readonly capture?: boolean | undefined;
  /** Whether to import the editors' earlier chats. If undefined, the user is asked. */
  readonly importHistory?: boolean | undefined;
}

interface AllowListOutcome {
  /** The resulting lists, if commands were added. */
  readonly allowLists?: AllowListView;
  /** True if no allow list exists and the user was not prompted for one. */
  readonly suggestsAllowList?: boolean;
}

interface HistoryOutcome {
  /** The histories that the user chose to import. */
  readonly acceptedHistories?: EditorHistory[];
  /** True if there are histories and the user was not prompted about them. */
  readonly suggestsHistoryImport?: boolean;
}

export type InstallResult =
  | UnappliedSetup
  | (AppliedSetup &
      AllowListOutcome &
      HistoryOutcome & {
        readonly wasOnlyLauncherUpdated: boolean;
        readonly isPromptHookEnabled: boolean;
        readonly isCaptureEnabled: boolean;
      });

export const ALLOW_LIST_EXPLANATION = 'If your editor auto-approves ctxos tools, limit the commands that they can run';

export const CAPTURE_NOTICE =
  'ctxos captures your prompts and the answers, with secrets masked, in its home directory. They are never shared ' +
  'with a team. To turn that off, run `ctxos chat capture off`, or `ctxos off` in one project.';

async function selectEditors(
  { ask }: OperationContext,
  { host, yes, dryRun }: EditorSetupOptions,
): Promise<EditorName[]> {
  if (host?.length) return [...new Set(host)];
  const detectedEditors = listEditorStatuses().filter(({ detected }) => detected);
  if (detectedEditors.length === 0) {
    throw new CtxosError('no_editor', `No editor was found. Pass --host with one of: ${EDITOR_NAMES.join(', ')}.`);
  }
  const names = detectedEditors.map(({ name }) => name);
  if (yes || dryRun || !ask || detectedEditors.length === 1) return names;
  const menu = detectedEditors.map(
    ({ title, current }, index) => `  ${index + 1}. ${title}${current ? ' (set up)' : ''}`,
  );
  const answer = await ask(['Found:', ...menu, 'Editors to set up (numbers, or Enter for all):'].join('\n'));
  const selectedNames = (answer.toLowerCase().match(/[^\s,]+/g) ?? ['all']).flatMap((token) => {
    const name =
      token === 'all' ? names : (names[Number(token) - 1] ?? EDITOR_NAMES.find((editorName) => editorName === token));
    if (!name) throw new CtxosError('bad_input', `"${token}" is not a listed editor. Enter numbers such as 1 2.`);
    return name;
  });
  return [...new Set(selectedNames)];
}

/** Adds the `allow` commands to the global allow list. Without them, prompts if files changed and no list exists. */
async function configureAllowList(
  { base, ask }: OperationContext,
  { allow = [], yes }: InstallOptions,
  outcomes: readonly EditorOutcome[],
): Promise<AllowListOutcome> {
  let commands = allow.map((command) => command.trim());
  if (commands.includes('')) throw new CtxosError('bad_input', '--allow must not be empty.');
  if (commands.length === 0) {
    if (outcomes.every(({ files }) => files.length === 0) || Object.keys(readAllowLists()).length > 0) return {};
    if (yes || !ask) return { suggestsAllowList: true };
    const answer = await ask(
      `${ALLOW_LIST_EXPLANATION}.\nAllowed commands, comma-separated (npm test *, go test *), or Enter for no list:`,
    );
    commands = answer
      .split(',')
      .map((command) =>
        command
          .trim()
          .replace(/^"([^"]*)"$/, '$1')
          .trim(),
      )
      .filter(Boolean);
  }
  // The answer "no" would otherwise create a list that allows only the command `no`.
  if (commands.length === 0 || /^(y|yes|n|no|none)$/i.test(commands.join())) return {};
  return { allowLists: await allowCommands(base, commands, true) };
}

/** Offers to import the earlier chats of the editors that were just set up. `yes` alone does not accept. */
async function selectHistories(
  { ask }: OperationContext,
  { importHistory, yes }: InstallOptions,
  outcomes: readonly EditorOutcome[],
): Promise<HistoryOutcome> {
  const editorNames: string[] = outcomes.flatMap(({ name, files }) => (importHistory || files.length > 0 ? name : []));
  const histories = listEditorHistories().filter(({ editor }) => editorNames.includes(editor));
  if (importHistory) return { acceptedHistories: histories };
  if (importHistory === false || histories.length === 0 || !isCaptureEnabled()) return {};
  if (yes || !ask) return { suggestsHistoryImport: true };
  const question = "Import these earlier chats, each into its own project's base? [y/N]";
  const answer = await ask([...histories.map(({ path }) => `  ${path}`), question].join('\n'));
  return /^y(es)?$/i.test(answer) ? { acceptedHistories: histories } : {};
}

/** Writes the launcher and, after confirmation, each selected editor's MCP entry, hooks and skill. */
export async function installInEditors(context: OperationContext, options: InstallOptions): Promise<InstallResult> {
  const [names, system] = [await selectEditors(context, options), getSystemInfo()];
  const plannedOutcomes = planInstall(names, system).map(toEditorOutcome);
  const diffs = collectOutcomeDiffs(plannedOutcomes);
  const preview = diffs.length > 0 && (options.capture ?? isCaptureEnabled()) ? [...diffs, CAPTURE_NOTICE] : diffs;
  const { isConfirmed, wasPreviewShown } = await confirmWithUser(context, options, preview, 'Write these changes?');
  if (!isConfirmed) {
    return { applied: false, editors: plannedOutcomes, preview, wasPreviewShown, isDryRun: options.dryRun === true };
  }

  // The launcher is written first, so that no config entry refers to a missing file.
  const wasLauncherUpdated = plannedOutcomes.some(({ problems }) => problems.length === 0) && writeLauncher(system);
  const editors = await applyPlans(context, () => planInstall(names, system), 'add');
  if (options.promptHook !== undefined) setPromptHookEnabled(options.promptHook);
  if (options.capture !== undefined) setCaptureEnabled(options.capture);
  return {
    applied: true,
    editors,
    wasPreviewShown,
    isPromptHookEnabled: isPromptHookEnabled(),
    isCaptureEnabled: isCaptureEnabled(),
    wasOnlyLauncherUpdated: wasLauncherUpdated && preview.length === 0,
    ...(await configureAllowList(context, options, editors)),
    ...(await selectHistories(context, options, editors)),
  };
}
