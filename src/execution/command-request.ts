import { statSync } from 'node:fs';
import { CtxosError, type ResolvedPath, resolveContainedPath } from '../platform/index.ts';
import { isOutsideProjects, isPerson, type OperationContext } from '../workspace/index.ts';
import { assertCommandAllowed } from './allow-list.ts';
import { findShell } from './environment.ts';
import type { BaselineRequest } from './proof/baseline.ts';

export interface CommandRequest {
  readonly command: string;
  readonly cwd?: string | undefined;
  /** In seconds. */
  readonly timeout?: number | undefined;
  /** The most tokens of output to return. If it is set, a check's output is returned too. */
  readonly budget?: number | undefined;
  /** If set, the command first runs without these edits. */
  readonly baseline?: BaselineRequest | undefined;
}

const MAX_COMMAND_BYTES = 100_000;

/** Returns the command's working directory. Throws if the command is invalid or not allowed. Has no side effects. */
export function validateCommand(
  { command, cwd = '' }: CommandRequest,
  { base, caller }: OperationContext,
): ResolvedPath {
  if (!command.trim()) throw new CtxosError('bad_input', 'The command is empty. Pass one such as "npm test".');
  if (command.includes('\0')) throw new CtxosError('bad_input', 'The command cannot contain a NUL character.');
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new CtxosError('too_large', `The command exceeds ${MAX_COMMAND_BYTES} bytes. Put it in a script.`);
  }
  if (isOutsideProjects(base)) {
    throw new CtxosError('no_project', `${base.root} is not a project. Pass root: the project's directory.`);
  }
  const workingDirectory = resolveContainedPath(base.root, cwd);
  if (!statSync(workingDirectory.absolute, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CtxosError('bad_path', `cwd ${cwd} is not a directory. Pass a path relative to ${base.root}.`);
  }
  if (!findShell() && /(?<!\|)\|(?!\|)/.test(command)) {
    throw new CtxosError(
      'bad_input',
      'cmd.exe discards the exit status of a piped command. Remove the pipe, or install Git Bash.',
    );
  }
  if (!isPerson(caller)) assertCommandAllowed(base, command.trim());
  return workingDirectory;
}
