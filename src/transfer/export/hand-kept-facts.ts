import { CORE_FILE_TEMPLATES, readStoreMarkdown } from '../../session/index.ts';
import { decodeText, redactSecrets } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import { createNote } from '../importers/notes.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import { splitStatements } from '../source/statements.ts';
import type { ExportedFact } from './instruction-file.ts';
import type { ExportRequest } from './selection.ts';

const DIGEST_BLOCK = /^<!-- ctxos digest: .*?^<!-- ctxos digest end -->/ms;
// These sections tell an agent how to maintain the store.
const PROTOCOL_HEADING = /offload protocol|^contract$/i;

function readCoreFileFacts(base: Base, name: 'README.md' | 'MEMORY.md'): ExportedFact[] {
  const text = decodeText(readStoreMarkdown(base, name)?.bytes ?? Buffer.alloc(0));
  const document = parseSourceDocument(text.replace(DIGEST_BLOCK, (digest) => digest.replace(/[^\n]+/g, '')));
  return splitStatements(document).flatMap((statement) => {
    const isBoilerplate =
      CORE_FILE_TEMPLATES[name].includes(statement.text) ||
      statement.headings.some((heading) => PROTOCOL_HEADING.test(heading)) ||
      /^\W*last (updated|context offload)\b/i.test(statement.text);
    if (isBoilerplate) return [];
    const note = createNote(statement, name, name === 'README.md' ? { type: 'identity' } : {});
    return [{ id: note.source, type: note.type, text: redactSecrets(note.text).text, about: [] }];
  });
}

/** Lists the persona and the hand-written statements of MEMORY.md that pass the filters. They count as `internal`. */
export function listHandKeptFacts(base: Base, { scope, sensitivity, type: types }: ExportRequest): ExportedFact[] {
  if (!scope.includes('base') || !sensitivity.includes('internal')) return [];
  const facts = [...readCoreFileFacts(base, 'README.md'), ...readCoreFileFacts(base, 'MEMORY.md')];
  return facts.filter(({ type }) => !types || types.some((name) => name.toLowerCase() === type));
}
