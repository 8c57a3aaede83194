import { type ConfigFileChange, readOriginalConfig } from './config-backups.ts';
import {
  assertConfigWritable,
  editConfigText,
  formatConfigError,
  readEditorConfig,
  withoutBom,
} from './config-file.ts';
import type { ConfigPart, SystemInfo } from './editor.ts';
import { EDITOR_NAMES, type EditorName } from './editor-names.ts';
import { EDITORS } from './editor-registry.ts';
import { getEditorStatus } from './editor-status.ts';

export interface EditorPlan {
  readonly name: EditorName;
  readonly changes: ConfigFileChange[];
  /** An error message for each file that cannot be edited. */
  readonly problems: string[];
}

const addParts = (parts: ConfigPart[], text: string | undefined) =>
  editConfigText(text, (initialText) => parts.reduce((edited, part) => part.add(edited), initialText));
const removeParts = (parts: ConfigPart[], text: string | undefined) =>
  editConfigText(text, (initialText) => parts.reduceRight((edited, part) => part.remove(edited), initialText));

function computeInstalledText(parts: ConfigPart[], before: string | undefined): string {
  const after = addParts(parts, before);
  // The idempotence check also parses the result, so an invalid edit is never written.
  if (addParts(parts, after) !== after) throw new Error('the config edit is not idempotent');
  return after;
}

function computeUninstalledText(parts: ConfigPart[], before: string | undefined, path: string): string | undefined {
  const after = removeParts(parts, before);
  if (before === undefined || after === before) return before;
  const original = readOriginalConfig(path);
  // Only the backup distinguishes an originally empty container from one that ctxos created.
  const isOriginalWithoutCtxos = typeof original === 'string' && removeParts(parts, original) === original;
  if (isOriginalWithoutCtxos && removeParts(parts, addParts(parts, original)) === after) return original;
  const isWholeFile = parts.every((part) => !part.readServerEntry) && withoutBom(after) === '';
  return isWholeFile || (original === null && /^\s*(\{\s*\}\s*)?$/.test(after)) ? undefined : after;
}

type Rewrite = (parts: ConfigPart[], before: string | undefined, path: string) => string | undefined;

function createEditorPlan(name: EditorName, parts: ConfigPart[], rewrite: Rewrite): EditorPlan {
  const plan: EditorPlan = { name, changes: [], problems: [] };
  for (const path of new Set(parts.map((part) => part.path))) {
    try {
      const before = readEditorConfig(path);
      const after = rewrite(
        parts.filter((part) => part.path === path),
        before,
        path,
      );
      if (after === before) continue;
      assertConfigWritable(path);
      plan.changes.push({ path, before, after });
    } catch (error) {
      plan.problems.push(formatConfigError(path, error));
    }
  }
  return plan;
}

/** Several editors can share a skill file, so only the first change to each path is retained. */
function deduplicateChanges(plans: EditorPlan[]): EditorPlan[] {
  const seenPaths = new Set<string>();
  return plans.map((plan) => ({
    ...plan,
    changes: plan.changes.filter(({ path }) => !seenPaths.has(path) && seenPaths.add(path)),
  }));
}

/** Plans the installation. An editor with any problem gets no changes, so it is never partly set up. */
export function planInstall(names: readonly EditorName[], system: SystemInfo): EditorPlan[] {
  const plans = names.map((name) =>
    createEditorPlan(name, EDITORS[name].listConfigParts(system), computeInstalledText),
  );
  return deduplicateChanges(plans.map((plan) => (plan.problems.length > 0 ? { ...plan, changes: [] } : plan)));
}

export function planUninstall(names: readonly EditorName[], system: SystemInfo): EditorPlan[] {
  const remainingEditors = EDITOR_NAMES.filter(
    (name) => !names.includes(name) && getEditorStatus(name, system).installed,
  );
  const requiredPaths = new Set(
    remainingEditors.flatMap((name) => EDITORS[name].listConfigParts(system).map(({ path }) => path)),
  );
  const listRemovableParts = (name: EditorName) =>
    EDITORS[name].listConfigParts(system).filter(({ path }) => !requiredPaths.has(path));
  return deduplicateChanges(
    names.map((name) => createEditorPlan(name, listRemovableParts(name), computeUninstalledText)),
  );
}
