// Finds the files that an editor's own tool read or edited, from the tool's arguments.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { ignoreErrors } from '../../platform/index.ts';
import { findFirstString, getToolInput, type HookInput, isCtxosTool, toFields } from './hook-input.ts';

const MAX_TOOL_PATHS = 20;
const MAX_COMMAND_WORDS = 200;
const PATH_FIELDS = ['file_path', 'filePath', 'path', 'notebook_path', 'target_file', 'AbsolutePath', 'TargetFile'];
const PATCH_FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const READING_PROGRAM = /^(cat|sed|head|tail|nl|bat|less|awk|rg|grep|type|get-content)$/i;

/** Lists the existing files that a shell `command` passes to a program that prints files, which is how Codex reads. */
function listCommandPaths(command: string, directory: string): string[] {
  const paths: string[] = [];
  let [program, currentDirectory] = ['', directory];
  for (const [token] of command.matchAll(/'[^']*'|"[^"]*"|[;&|\n]+|[^\s;&|<>()]+/g).take(MAX_COMMAND_WORDS)) {
    const word = token.replace(/^(['"])(.*)\1$/s, '$2');
    if (/^[;&|\n]/.test(token)) program = '';
    else if (!program) program = word;
    else if (program === 'cd') currentDirectory = resolve(currentDirectory, word);
    else if (READING_PROGRAM.test(program)) paths.push(resolve(currentDirectory, word));
  }
  return paths.filter((path) => ignoreErrors(() => statSync(path, { throwIfNoEntry: false })?.isFile()));
}

/** Returns absolute paths. Relative ones in `input` are resolved against `directory`. */
export function listToolPaths(input: HookInput, directory: string): string[] {
  if (isCtxosTool(input)) return [];
  const toolInput = getToolInput(input);
  const fields = toFields(toolInput);
  const text = findFirstString(toolInput, fields.command, fields.patchText, fields.patch, fields.input) ?? '';
  const paths = [
    ...PATH_FIELDS.flatMap((name) => findFirstString(fields[name]) ?? []),
    ...(text.includes('*** Begin Patch')
      ? Array.from(text.matchAll(PATCH_FILE_HEADER), ([, path = '']) => path.trim())
      : listCommandPaths(text, directory)),
  ];
  return [...new Set(paths.map((path) => resolve(directory, path)))].slice(0, MAX_TOOL_PATHS);
}
