// Editors' settings and the launcher.

export { collectOutcomeDiffs, type EditorOutcome, hasSetupFailed, type UnappliedSetup } from './apply-plans.ts';
export { getEditorBackupDirectory } from './config-backups.ts';
export { type DoctorReport, diagnoseEditors, type EditorDiagnosis } from './doctor.ts';
export { EDITOR_NAMES } from './editor-names.ts';
export { EDITORS } from './editor-registry.ts';
export { type EditorStatus, listEditorStatuses } from './editor-status.ts';
export { editorErasables } from './erasable.ts';
export type { EditorHistory } from './histories.ts';
export { ALLOW_LIST_EXPLANATION, CAPTURE_NOTICE, type InstallResult, installInEditors } from './install.ts';
export { installShortcut, removeShortcut } from './install-shortcut.ts';
export { type UninstallResult, uninstallFromEditors } from './uninstall.ts';
