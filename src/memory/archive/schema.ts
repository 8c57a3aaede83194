import type { Schema } from '../../platform/index.ts';

/** Turns are versioned and indexed in blocks of `2 ** ARCHIVE_BLOCK_BITS`. The value is part of the stored format. */
export const ARCHIVE_BLOCK_BITS = 10;

const buildBlockVersionSql = (row: string) =>
  `INSERT OR REPLACE INTO blocks VALUES (${row}.seq >> ${ARCHIVE_BLOCK_BITS}, random())`;

export const ARCHIVE_SCHEMA: Schema = {
  migrations: [
    `CREATE TABLE conversations (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, title TEXT);
     CREATE TABLE turns (
       seq INTEGER PRIMARY KEY AUTOINCREMENT,
       conversation INTEGER NOT NULL,
       id TEXT NOT NULL,
       speaker TEXT NOT NULL,
       time TEXT,
       import TEXT NOT NULL,
       text TEXT NOT NULL,
       UNIQUE (conversation, id)
     );
     CREATE TABLE forgotten (mark TEXT PRIMARY KEY) WITHOUT ROWID;
     CREATE TABLE blocks (block INTEGER PRIMARY KEY, stamp INTEGER NOT NULL);
     CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN ${buildBlockVersionSql('new')}; END;
     CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN ${buildBlockVersionSql('old')}; END;`,
    // Capture. `chat` columns refer to `chats.name`, `chats.conversation` to `conversations.name`, and `turn` to `turns.seq`.
    `CREATE TABLE chats (
       name TEXT PRIMARY KEY,
       conversation TEXT NOT NULL,
       agent TEXT NOT NULL,
       client TEXT NOT NULL,
       root TEXT NOT NULL,
       started TEXT NOT NULL,
       updated TEXT NOT NULL,
       cursor TEXT
     );
     CREATE TABLE chat_events (
       seq INTEGER PRIMARY KEY,
       chat TEXT NOT NULL,
       time TEXT NOT NULL,
       kind TEXT NOT NULL,
       subject TEXT NOT NULL,
       text TEXT NOT NULL
     );
     CREATE INDEX chat_events_by_chat ON chat_events (chat);
     CREATE TABLE nominations (
       number INTEGER PRIMARY KEY AUTOINCREMENT,
       chat TEXT NOT NULL,
       turn INTEGER NOT NULL,
       time TEXT NOT NULL,
       text TEXT NOT NULL,
       status TEXT NOT NULL,
       successor INTEGER
     );
     CREATE INDEX captured_turns_by_time ON turns (time) WHERE import = 'capture';
     CREATE TABLE maintenance (name TEXT PRIMARY KEY, value TEXT NOT NULL);
     CREATE TABLE forgotten_phrases (hash TEXT PRIMARY KEY, prefix INTEGER NOT NULL, length INTEGER NOT NULL, time TEXT NOT NULL);`,
  ],
};
