import { getHomePath } from '../platform/index.ts';
import { defineRetainedFiles, type Erasable, listAbsolutePaths } from '../workspace/index.ts';

/** `uninstall` restores the backups byte for byte, and editors execute the launchers. */
export const editorErasables: readonly Erasable[] = [
  defineRetainedFiles('editor settings', 'setting', () =>
    ['editor-backups', 'launcher'].flatMap((name) => listAbsolutePaths(getHomePath(name))),
  ),
];
