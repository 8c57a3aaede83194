// Finds the project and the work tree that a hook's agent is in.
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import {
  findBase,
  findBaseInWorkTree,
  findContainingWorkTree,
  isOutsideProjects,
  listWorkTrees,
} from '../../workspace/index.ts';
import { findFirstString, getToolInput, type HookInput, toFields } from './hook-input.ts';

const PROJECT_VARIABLES: Record<string, string> = {
  'claude-code': 'CLAUDE_PROJECT_DIR',
  cursor: 'CURSOR_PROJECT_DIR',
  windsurf: 'DEVIN_PROJECT_DIR',
  copilot: 'COPILOT_PROJECT_DIR',
  vscode: 'COPILOT_PROJECT_DIR',
};

/** Cursor on Windows writes a root as /c:/code. */
const toNativePath = (path: string) => (process.platform === 'win32' ? path.replace(/^\/(?=[a-z]:)/i, '') : path);

/**
 * Returns the agent's `workingDirectory`, and the `directory` of its base. The working directory follows `cd`, so it
 * selects only among the work trees of the editor's project.
 */
export function findHookDirectory(editor: string, input: HookInput, cwd: string) {
  const declaredDirectory = findFirstString(
    input.session_root_dir,
    input.workspace_roots,
    input.workspacePaths,
    process.env[PROJECT_VARIABLES[editor] ?? ''],
  );
  const workingDirectory = toNativePath(findFirstString(input.cwd, declaredDirectory) ?? cwd);
  const projectDirectory = declaredDirectory && toNativePath(declaredDirectory);
  const hasMoved = projectDirectory && projectDirectory !== workingDirectory && existsSync(projectDirectory);
  const project = hasMoved ? findBase(projectDirectory) : undefined;
  if (!project || isOutsideProjects(project)) return { directory: workingDirectory, workingDirectory };
  const location = findContainingWorkTree(listWorkTrees(project), resolve(workingDirectory));
  return { directory: (location ? findBaseInWorkTree(project, location.workTree) : project).root, workingDirectory };
}

/** Returns the `root` to give a ctxos tool call, or undefined if the server needs none. */
export function findToolCallRoot(editor: string, input: HookInput, cwd: string): string | undefined {
  const requestedRoot = findFirstString(toFields(getToolInput(input)).root);
  const base = findBase(findHookDirectory(editor, input, cwd).directory);
  if (listWorkTrees(base).length < 2 || (requestedRoot && isAbsolute(requestedRoot))) return undefined;
  return resolve(base.root, requestedRoot ?? '');
}
