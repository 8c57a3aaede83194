import {
  createTranscriptState,
  TRANSCRIPT_PARSERS,
  type TranscriptParser,
  type TranscriptTurn,
} from '../../memory/index.ts';
import { type JsonFields, toJsonArray, toJsonFields } from '../../text/index.ts';
import { readEntryJson } from '../source/json.ts';
import {
  createSkippedItem,
  type ImportedRewind,
  type Importer,
  type ImportFile,
  type ImportItem,
  reportProblem,
} from './importer.ts';
import { findProjectDirectory } from './project-directory.ts';
import { findTimeProblem, parseJsonLineItems } from './turns.ts';

/** A later record can discard any turn, so the turns of one transcript are buffered until its end. */
async function* readTranscript(parser: TranscriptParser, file: ImportFile): AsyncGenerator<ImportItem> {
  const state = createTranscriptState(file.fullPath.replace(/\.zst$/, ''));
  const turns = new Map<string, TranscriptTurn>();
  const rewinds: ImportedRewind[] = [];
  const applyRecord = (record: JsonFields) =>
    parser.parseRecord(record, state).flatMap((event) => {
      if (event.kind === 'rewind') {
        rewinds.push(event);
        return event.ids.filter((id) => turns.delete(id)).map(() => createSkippedItem('rewound or replaced message'));
      }
      turns.set(event.id, event);
      return [];
    });
  const checkRecord = (record: JsonFields, location: string) =>
    reportProblem(parser.findProblem(record) ?? findTimeProblem(record.timestamp ?? record.created_at), location);
  // Older Gemini chats are a single object.
  if (Array.isArray(toJsonFields(file.json.value).messages) && !/\.jsonl/i.test(file.path)) {
    const chat = toJsonFields(await readEntryJson(file));
    yield* applyRecord(chat);
    for (const [index, message] of toJsonArray(chat.messages).entries())
      yield* checkRecord(toJsonFields(message), `${file.label} message ${index + 1}`);
  } else
    yield* parseJsonLineItems(file, (record, line) => [
      ...applyRecord(record),
      ...checkRecord(record, `${file.label}:${line}`),
    ]);
  const cwd = state.cwd ?? findProjectDirectory(file);
  for (const rewind of rewinds) {
    // A message that is logged again under its id replaces itself.
    const ids = rewind.ids.filter((id) => !turns.has(id));
    if (ids.length > 0) yield { ...rewind, ids, cwd };
  }
  if (turns.size === 0)
    return yield createSkippedItem(
      state.isSubagent ? "subagent's log" : 'transcript with no messages',
      file.label,
      true,
    );
  for (const turn of turns.values()) yield { ...turn, title: state.title || undefined, cwd };
}

export const TRANSCRIPT_IMPORTERS: readonly Importer[] = TRANSCRIPT_PARSERS.map((parser) => ({
  name: parser.format,
  canRead: ({ json }) => !Array.isArray(json.value) && json.records.some(parser.matchesRecord),
  read: (file) => readTranscript(parser, file),
}));
