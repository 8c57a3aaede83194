import { posix } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import {
  createTranscriptState,
  createTurns,
  extractTextParts,
  findContentProblem,
  stripInjectedTags,
  UNKNOWN_SPEAKER_REASON,
} from '../../memory/index.ts';
import { CtxosError, ignoreErrors } from '../../platform/index.ts';
import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import type { ImportSource, SourceEntry } from '../source/entry.ts';
import { readEntryJson } from '../source/json.ts';
import { createSkippedItem, type Importer, type ImportItem, reportProblem } from './importer.ts';
import { findTimeProblem } from './turns.ts';

/** A message of either generation: version 1 has `role` and `parts`; version 2 has `type`, and `text` or `content`. */
type OpenCodeMessage = JsonFields;

export const SQLITE_SIGNATURE = 'SQLite format 3\0';
/** The files that are read together with their session's file, in the storage that preceded the database. */
export const isOpenCodeMessagePath = (fullPath: string) =>
  /\/storage\/(message\/ses_|part\/msg_)[^/]+\/[^/]+\.json$/.test(fullPath);

/** Version 2's messages that are no turn. */
const OMITTED_MESSAGE_TYPE = /^(synthetic|system|skill|shell|compaction|idle|[a-z]+-switched)$/;

const parseColumn = (value: unknown) => toJsonFields(ignoreErrors(() => JSON.parse(toJsonString(value))));

function extractMessageText({ text, parts, content }: OpenCodeMessage): string[] {
  const isTyped = (part: JsonFields) => !part.synthetic && !part.ignored;
  return extractTextParts(
    text ??
      toJsonArray(parts ?? content)
        .map(toJsonFields)
        .filter(isTyped),
  );
}

function* parseSession(session: JsonFields, messages: Iterable<OpenCodeMessage>): Generator<ImportItem> {
  if (session.parent_id ?? session.parentID) return yield createSkippedItem("subagent's session");
  const state = { ...createTranscriptState(toJsonString(session.id)), title: toJsonString(session.title) };
  const cwd = toJsonString(session.directory ?? toJsonFields(session.location).directory) || undefined;
  for (const message of messages) {
    // After an undo, the messages stay stored until the next prompt.
    if (message.id && message.id === toJsonFields(session.revert).messageID)
      return yield createSkippedItem('rewound or replaced message');
    const speaker = message.role ?? message.type;
    if (message.isCopy || message.summary === true || OMITTED_MESSAGE_TYPE.test(toJsonString(speaker))) continue;
    const location = `${state.sessionId}/${toJsonString(message.id)}`;
    if (speaker !== 'user' && speaker !== 'assistant') {
      yield createSkippedItem(UNKNOWN_SPEAKER_REASON, location);
      continue;
    }
    const time = toJsonFields(message.time).created;
    yield* reportProblem(
      findContentProblem(message.text ?? message.parts ?? message.content) ?? findTimeProblem(time),
      location,
    );
    const parts = extractMessageText(message).map((text) => stripInjectedTags(text, ['system-reminder']));
    const id = toJsonString(message.id).slice(-8);
    for (const turn of createTurns(state, { id, speaker, time, parts })) yield { ...turn, cwd };
  }
}

function listTables(database: DatabaseSync): Set<unknown> {
  const rows = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
  return new Set(rows.map(({ name }) => name));
}

function hasSessionTables(path: string): boolean {
  using database = new DatabaseSync(path, { readOnly: true });
  const tables = listTables(database);
  return tables.has('session_message') || ['session', 'message', 'part'].every((name) => tables.has(name));
}

function* readDatabase(path: string): Generator<ImportItem> {
  using database = new DatabaseSync(path, { readOnly: true, timeout: 5000 });
  const tables = listTables(database);
  const selectRows = (table: string, column: string, id: unknown, order: string): OpenCodeMessage[] =>
    tables.has(table)
      ? database
          .prepare(`SELECT * FROM ${table} WHERE ${column} = ? ORDER BY ${order}`)
          .all(toJsonString(id))
          .map(({ data, ...columns }) => ({ ...columns, ...parseColumn(data) }))
      : [];
  const listVersion1Messages = (sessionId: unknown) =>
    selectRows('message', 'session_id', sessionId, 'time_created, id')
      .values()
      .map((message) => ({ ...message, parts: selectRows('part', 'message_id', message.id, 'id') }));
  // Version 2 copies each session of version 1, with its message ids, and keeps the old tables.
  for (const table of ['session', 'session_v2'].filter((name) => tables.has(name))) {
    for (const row of database.prepare(`SELECT * FROM ${table} ORDER BY time_created`).all()) {
      const isVersion1 = table === 'session' && tables.has('message');
      const copiedIds = new Set(
        isVersion1 ? [] : selectRows('message', 'session_id', row.id, 'id').map(({ id }) => id),
      );
      const messages = isVersion1
        ? listVersion1Messages(row.id)
        : selectRows('session_message', 'session_id', row.id, 'seq').map((message) =>
            copiedIds.has(message.id) ? { id: message.id, isCopy: true } : message,
          );
      yield* parseSession({ ...row, revert: parseColumn(row.revert) }, messages);
    }
  }
}

const entriesByDirectory = new WeakMap<ImportSource, Map<string, SourceEntry[]>>();

async function readDirectoryRecords(source: ImportSource, directory: string): Promise<JsonFields[]> {
  const groups = entriesByDirectory.getOrInsertComputed(source, () =>
    Map.groupBy(source.entries, ({ path }) => posix.dirname(path)),
  );
  const records: JsonFields[] = [];
  for (const entry of groups.get(directory) ?? []) records.push(toJsonFields(await readEntryJson(entry)));
  return records.sort((a, b) => (toJsonString(a.id) < toJsonString(b.id) ? -1 : 1));
}

/** Reads the messages of the session file `storage/session/<project>/<id>.json`. */
async function readStoredMessages(file: SourceEntry, source: ImportSource, sessionId: string) {
  const storage = posix.join(file.path, '../../..');
  const messages: OpenCodeMessage[] = [];
  for (const message of await readDirectoryRecords(source, posix.join(storage, 'message', sessionId))) {
    const parts = await readDirectoryRecords(source, posix.join(storage, 'part', toJsonString(message.id)));
    messages.push({ ...message, parts });
  }
  return messages;
}

const isSession = (value: unknown) =>
  /^ses_/.test(toJsonString(toJsonFields(value).id)) && 'time' in toJsonFields(value);

/** Imports OpenCode's database of either generation, its earlier JSON storage, and the output of `opencode export`. */
export const opencodeImporter: Importer = {
  name: 'opencode',
  canRead: ({ head, json, diskPath }) =>
    head.startsWith(SQLITE_SIGNATURE)
      ? diskPath !== undefined && ignoreErrors(() => hasSessionTables(diskPath)) === true
      : isSession(json.value) || isSession(toJsonFields(json.value).info),
  async *read(file, source) {
    if (file.head.startsWith(SQLITE_SIGNATURE)) {
      if (!file.diskPath) throw new CtxosError('bad_input', 'A database cannot be read inside a zip. Unpack it.');
      return yield* readDatabase(file.diskPath);
    }
    const document = toJsonFields(await readEntryJson(file));
    if (!document.info)
      return yield* parseSession(document, await readStoredMessages(file, source, toJsonString(document.id)));
    const messages = toJsonArray(document.messages).map(toJsonFields);
    yield* parseSession(
      toJsonFields(document.info),
      messages.map((message) => ({ ...toJsonFields(message.info), ...message })),
    );
  },
};
