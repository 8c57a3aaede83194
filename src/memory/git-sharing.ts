import { readText } from '../text/index.ts';
import { type Base, getStorePath, IGNORE_ALL, writeStoreFile } from '../workspace/index.ts';

const SHARED_IGNORE_RULES = `# What stays on this machine: the live task, and pending or sensitive memory.
blackboard.md
*.local.*
.ctxos-*.tmp
`;

const GIT_ATTRIBUTES = `# Everyone adds lines to these, so a merge keeps both sides. Each memory is a file of its own.
MEMORY.md merge=union
JOURNAL.md merge=union
STATE.md merge=union
feedback_log.md merge=union
graph.json merge=union
journal/*.md merge=union
# Artifacts are named by their bytes.
artifacts/** -text
`;

const readIgnoreRules = (base: Base) => readText(getStorePath(base, '.gitignore'))?.replaceAll('\r\n', '\n');

/** Replaces the ignore-all rule so that git can track the store. A customized .gitignore is left unchanged. */
export function shareStore(base: Base): void {
  if (readIgnoreRules(base) !== IGNORE_ALL) return;
  if (readText(getStorePath(base, '.gitattributes')) === undefined)
    writeStoreFile(base, '.gitattributes', GIT_ATTRIBUTES);
  writeStoreFile(base, '.gitignore', SHARED_IGNORE_RULES);
}

/** Reverts the .gitignore that `shareStore` wrote, unless it was customized. */
export function unshareStore(base: Base): void {
  if (readIgnoreRules(base) === SHARED_IGNORE_RULES) writeStoreFile(base, '.gitignore', IGNORE_ALL);
}
