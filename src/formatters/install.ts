import {
  ALLOW_LIST_EXPLANATION,
  CAPTURE_NOTICE,
  collectOutcomeDiffs,
  EDITORS,
  type EditorOutcome,
  getEditorBackupDirectory,
  type InstallResult,
  type UnappliedSetup,
  type UninstallResult,
} from '../editors/index.ts';
import { formatList } from '../text/index.ts';
import type { HistoryImport } from '../transfer/index.ts';
import { formatAllowLists } from './allow.ts';
import { formatImportResult } from './import.ts';

const formatProblems = ({ title, problems }: EditorOutcome) =>
  problems.map((problem) => `${title}: ${problem} The file was not modified. Fix it and run this command again.`);

function formatBackupNote(outcomes: readonly EditorOutcome[]): string[] {
  const hasBackups = outcomes.some(({ files }) => files.some(({ backup }) => backup));
  return hasBackups ? [`Backups: ${getEditorBackupDirectory()}`] : [];
}

function formatUnappliedSetup({ editors, preview, wasPreviewShown, isDryRun }: UnappliedSetup): string {
  return [
    ...(wasPreviewShown ? [] : preview),
    ...editors.flatMap(formatProblems),
    `No files were changed.${wasPreviewShown || isDryRun ? '' : ' Add --yes to confirm.'}`,
  ].join('\n');
}

function formatInstallOutcome(outcome: EditorOutcome): string[] {
  const { name, title, files, problems } = outcome;
  if (problems.length > 0) return formatProblems(outcome);
  if (files.length === 0) return [`${title}: already set up.`];
  return [`${title}: set up. Restart it. ${EDITORS[name].postInstallNote ?? ''}`.trim()];
}

function formatHistoryImports(imports: readonly HistoryImport[]): string[] {
  if (imports.length === 0) return ['No earlier chats were found.'];
  return [
    ...imports.map(({ path, result, problem }) =>
      result ? `${path}:\n${formatImportResult(result).replace(/^/gm, '  ')}` : `${problem}`,
    ),
    ...(imports.some(({ result }) => result?.id) ? ['Run an undo in your home directory to cover every base.'] : []),
  ];
}

function formatCaptureNote(
  { editors, isCaptureEnabled, wasPreviewShown }: InstallResult & { applied: true },
  wasRequested: boolean,
): string[] {
  if (!isCaptureEnabled) return ['Chats are not captured. `ctxos install --capture` turns that on.'];
  return !wasPreviewShown && (wasRequested || editors.some(({ files }) => files.length > 0)) ? [CAPTURE_NOTICE] : [];
}

export function formatInstallResult(
  result: InstallResult & { imports: HistoryImport[] | undefined },
  { capture }: { capture?: boolean | undefined },
): string {
  if (!result.applied) return formatUnappliedSetup(result);
  const { editors, wasPreviewShown, wasOnlyLauncherUpdated, allowLists, suggestsAllowList } = result;
  return [
    ...(wasPreviewShown ? [] : collectOutcomeDiffs(editors)),
    ...editors.flatMap(formatInstallOutcome),
    ...(wasOnlyLauncherUpdated ? ['Updated the launcher to the current Node.js and ctxos paths.'] : []),
    ...(result.isPromptHookEnabled ? [] : ['The prompt hook is off. `ctxos install --prompt-hook` turns it on.']),
    ...formatCaptureNote(result, capture === true),
    ...(result.imports ? formatHistoryImports(result.imports) : []),
    ...(result.suggestsHistoryImport
      ? ['To import your earlier chats, each into its own base: ctxos install --import-history']
      : []),
    ...formatBackupNote(editors),
    ...(allowLists ? [formatAllowLists(allowLists)] : []),
    ...(suggestsAllowList ? [`${ALLOW_LIST_EXPLANATION}: ctxos allow add "npm test *" --everywhere`] : []),
  ].join('\n');
}

function formatUninstallOutcome(outcome: EditorOutcome): string[] {
  if (outcome.problems.length > 0) return formatProblems(outcome);
  return [`${outcome.title}: ${outcome.files.length > 0 ? 'removed' : 'was not set up'}.`];
}

export function formatUninstallResult(result: UninstallResult, wasPurgeRequested = false): string {
  if (!result.applied) return formatUnappliedSetup(result);
  const { editors, wasPreviewShown, home, homeExists, purge } = result;
  const lines = [
    ...(wasPreviewShown ? [] : collectOutcomeDiffs(editors)),
    ...(editors.length === 0 ? ['No editor is set up.'] : editors.flatMap(formatUninstallOutcome)),
  ];
  if (purge) {
    const { remainingNames, projectStores } = purge;
    const remainingNote = remainingNames.length > 0 ? ` Not deleted: ${formatList(remainingNames, 10)}.` : '';
    lines.push(`Deleted ctxos's data in ${home}.${remainingNote}`);
    if (projectStores.length > 0) lines.push(`Project stores were not deleted: ${formatList(projectStores, 10)}`);
  } else {
    lines.push(...formatBackupNote(editors));
    if (homeExists) lines.push(`Your data remains in ${home}${wasPurgeRequested ? '' : '; --purge deletes it'}.`);
  }
  return lines.join('\n');
}
