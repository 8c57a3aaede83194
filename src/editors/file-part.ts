import { join } from 'node:path';
import type { ConfigPart, SystemInfo } from './editor.ts';

export const MANAGED_FILE_MARKER = 'Written by ctxos install, format 1. Delete this line to keep edits of your own.';

/** Creates a part that owns all of `path`. An existing file without `MANAGED_FILE_MARKER` is never modified. */
export function createManagedFilePart(kind: ConfigPart['kind'], path: string, content: string): ConfigPart {
  const isManaged = (text: string) => text === '' || text.includes(MANAGED_FILE_MARKER);
  return {
    kind,
    path,
    add: (text) => (isManaged(text) ? content : text),
    remove: (text) => (isManaged(text) ? '' : text),
  };
}

const SKILL_TEXT = `---
name: ctxos
description: Resume earlier work, and find, edit, test and remember with the ctxos MCP tools. Use when starting or continuing any task in a project, and before a chat ends.
---
<!-- ${MANAGED_FILE_MARKER} -->

1. To continue earlier work with no ctxos brief in this chat, call \`explore\` with no arguments. Take on its persona and
   carry on from its state without asking the user to repeat anything. Check whatever is marked re-verify.
2. Code that ctxos attached to the prompt is current. If it is not enough, \`explore {intent}\` replaces searching and
   reading, and \`inspect {paths}\` reads all that is missing in one call.
3. One \`change {edits, verify}\` makes every edit, adds the test and runs it. With \`ship\`, it seals the work if it passes.
4. \`recall {query}\` before asking about the past. \`remember {facts}\` for decisions, conventions and gotchas as you
   learn them. Never store a secret.
5. Before a chat ends, or when asked for an offload: \`remember {state: {focus, next}, journal, offload: true}\`.

Other bases are read-only: link to them, don't copy. \`ops {action: "help"}\` lists everything else.
`;

export const createSkillPart = (directory: string) =>
  createManagedFilePart('skill', join(directory, 'skills', 'ctxos', 'SKILL.md'), SKILL_TEXT);

/** Creates the skill part shared by all editors that read `~/.agents/skills`. */
export const createSharedSkillPart = ({ home }: SystemInfo) => createSkillPart(join(home, '.agents'));
