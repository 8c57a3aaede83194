import { PERSONAL_STATE_KEYS, STATE_KEYS, STATE_SECTIONS } from './state.ts';

export const CORE_FILE_FORMAT_VERSION = 1;
export const CORE_FILE_FORMAT_TAG = `<!-- ctxos format ${CORE_FILE_FORMAT_VERSION} -->`;

export const CONTRACT_SECTION = `## Contract

An agent that starts here becomes the persona above and carries on its work. Read STATE.md (now), MEMORY.md (always)
and the top of JOURNAL.md (what happened) before asking the user anything that they may have said already.`;

const OFFLOAD_PROTOCOL_SECTION = `## Context-offload protocol

Before a chat ends, and at least every 12 hours of work: bring each section of STATE.md up to date, record lasting
facts, add a journal entry, and only then set "Last context offload". With ctxos that is one call:
\`remember {state, facts, journal, offload: true}\`.`;

const renderTemplate = (title: string, ...blocks: string[]) =>
  `${[`# ${title}`, CORE_FILE_FORMAT_TAG, ...blocks].join('\n\n')}\n`;

/** The initial content of each core file: headings and instructions, with no state. */
export const CORE_FILE_TEMPLATES = {
  'README.md': renderTemplate('Agent context', '## Persona', CONTRACT_SECTION),
  'STATE.md': renderTemplate('State', ...STATE_KEYS.map((key) => `## ${STATE_SECTIONS[key].title}`)),
  'MEMORY.md': renderTemplate('Memory', '## People', '## Conventions', '## Gotchas', OFFLOAD_PROTOCOL_SECTION),
  'JOURNAL.md': renderTemplate('Journal', '> Newest at top.'),
};

export const PERSONAL_STATE_TEMPLATE = renderTemplate(
  'State',
  ...PERSONAL_STATE_KEYS.map((key) => `## ${STATE_SECTIONS[key].title}`),
);

export type CoreFile = keyof typeof CORE_FILE_TEMPLATES;
export const CORE_FILES = Object.keys(CORE_FILE_TEMPLATES) as CoreFile[];
