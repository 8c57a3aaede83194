import { MEMORY_TYPES } from './memory.ts';

const TYPE_DESCRIPTIONS: Record<(typeof MEMORY_TYPES)[number], string> = {
  identity: 'Who the user or the organisation is: role, background, what they answer for.',
  preference: 'How someone likes things done, and when that applies.',
  workflow: 'How a recurring job is done here: the steps, the commands, the conventions.',
  domain: 'A fact about the project or its field, or a decision with its reason.',
  relationship: 'Who works with whom, who owns what, and whom to ask.',
  artifact: 'A document or file that matters: where it is and what it is good for.',
  execution: 'What was tried or done, when, and how it ended.',
  evaluative: 'What worked or did not, and what to do differently.',
};

/** A template file for each type, by path in the store. They are outside memory_objects/, so they are not indexed as memories. */
export const TYPE_TEMPLATES = Object.fromEntries(
  MEMORY_TYPES.map((type) => [
    `templates/${type}.md`,
    `---
# Copy this file into memory_objects/${type}/ and replace the text. Only the type is required.
type: ${type}
# tags: [words, to, find, it, by]
# x-ctxos-about: [src/cache.ts#Cache.get]
# x-ctxos-sensitivity: sensitive
# x-ctxos-expires: 2030-03-01
---

${TYPE_DESCRIPTIONS[type]}
`,
  ]),
);
