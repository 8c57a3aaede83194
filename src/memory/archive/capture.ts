// Appends a chat's turns to the base's archive. Each step commits its turns, nominations and cursor together, so a
// killed or concurrent hook neither loses nor repeats any.
import { redactSecrets } from '../../text/index.ts';
import { type NominatedInstruction, nominateInstructions } from '../nominations/store.ts';
import { isEditorText } from '../nominations/typed-text.ts';
import type { TranscriptRewind } from '../transcripts/transcript.ts';
import { CAPTURE_IMPORT_ID, type ChatArchive, type ChatTurn, type StoredTurn } from './archive.ts';
import type { CaptureRules } from './chat-policy.ts';
import type { ChatRecord } from './chats.ts';
import {
  generateProvisionalId,
  isProvisionalId,
  isSameMessage,
  PROVISIONAL_ID_PREFIX,
  removeMessagePrefix,
} from './provisional-turns.ts';
import { deleteRewoundTurns } from './rewind.ts';
import { readTranscriptBatch, type TranscriptBatch, type TranscriptCursor } from './transcript-cursor.ts';

/** Bounds the search for the prompt of the current turn. */
const MAX_TURN_MESSAGES = 500;

const redactText = (text: string) => redactSecrets(text).text;

/** Captures the turns of one chat during one hook. */
export class ChatCapture {
  /** The user's turns that were not in the archive before, in order. */
  newPrompts: ChatTurn[] = [];
  /** The user's turns that a rewind removed from the archive. */
  readonly rewoundPrompts: ChatTurn[] = [];
  readonly newNominations: NominatedInstruction[] = [];
  readonly #archive: ChatArchive;
  readonly #name: string;
  readonly #rules: CaptureRules;

  constructor(archive: ChatArchive, chatName: string, rules: CaptureRules) {
    this.#rules = rules;
    this.#archive = archive;
    this.#name = chatName;
  }

  #readChat(): ChatRecord | undefined {
    return this.#archive.database.get<ChatRecord>('SELECT * FROM chats WHERE name = ?', this.#name);
  }

  #addTurns(turns: readonly ChatTurn[]): void {
    if (turns.length === 0) return;
    for (const { conversation, id, speaker } of this.#archive.add(CAPTURE_IMPORT_ID, turns).added) {
      const [turn] = speaker === 'user' ? this.#archive.queryTurns('name = ? AND id = ?', conversation, id) : [];
      if (!turn) continue;
      this.newPrompts.push(turn);
      const { nominationStatus } = this.#rules;
      if (nominationStatus)
        this.newNominations.push(...nominateInstructions(this.#archive, this.#name, turn, nominationStatus));
    }
    const titledTurn = turns.findLast(({ title }) => title);
    if (titledTurn && this.#archive.classifyTurns([titledTurn]).forgotten === 0) {
      const { title = '', conversation } = titledTurn;
      this.#archive.database.run('UPDATE conversations SET title = ? WHERE name = ?', title, conversation);
    }
  }

  #discardTurns({ conversation, ids }: TranscriptRewind): void {
    const turns = deleteRewoundTurns(this.#archive, conversation, ids);
    this.rewoundPrompts.push(...turns.filter(({ speaker }) => speaker === 'user'));
    this.newPrompts = this.newPrompts.filter((prompt) => !turns.some(({ id }) => id === prompt.id));
  }

  /** Moves the chat, with its provisional turns, to the conversation that its transcript names. */
  #setConversation(chat: ChatRecord, conversation: string): void {
    const { database } = this.#archive;
    const condition = `name = ? AND id GLOB '${PROVISIONAL_ID_PREFIX}*' ORDER BY seq`;
    database.run('UPDATE chats SET conversation = ? WHERE name = ?', conversation, chat.name);
    for (const turn of [...this.#archive.queryTurns(condition, chat.conversation)]) {
      database.run('DELETE FROM turns WHERE seq = ?', turn.seq);
      this.#archive.add(CAPTURE_IMPORT_ID, [{ ...turn, conversation }]);
      database.run('UPDATE nominations SET turn = (SELECT max(seq) FROM turns) WHERE turn = ?', turn.seq);
    }
  }

  #applyBatch(chat: ChatRecord, { events, cursor, minTime }: TranscriptBatch): void {
    const firstTime =
      events.find((event) => event.kind === 'turn')?.time ?? new Date(minTime || Date.now()).toISOString();
    this.#archive.database.run(
      'UPDATE chats SET cursor = ?, started = min(started, ?) WHERE name = ?',
      ...[JSON.stringify(cursor), firstTime, chat.name],
    );
    const conversation = events.at(-1)?.conversation ?? chat.conversation;
    if (conversation !== chat.conversation) this.#setConversation(chat, conversation);
    const pendingTurns: ChatTurn[] = [];
    for (const event of events) {
      if (event.kind === 'rewind') {
        this.#addTurns(pendingTurns.splice(0));
        this.#discardTurns(event);
      } else if ((event.time ? Date.parse(event.time) : minTime || Date.now()) >= this.#rules.since) {
        const { time = new Date().toISOString(), text, title } = event;
        pendingTurns.push({ ...event, time, text: redactText(text), title: title && redactText(title) });
      }
    }
    this.#addTurns(pendingTurns);
  }

  /** Appends the unread turns of the transcript at `path`, by default the one that was last read. */
  readTranscript(path?: string): void {
    const readBatch = () => {
      const chat = this.#readChat();
      const cursor: TranscriptCursor | undefined = chat?.cursor ? JSON.parse(chat.cursor) : undefined;
      const transcriptPath = path ?? cursor?.path;
      const batch = chat && transcriptPath ? readTranscriptBatch(transcriptPath, chat.client, cursor) : undefined;
      if (chat && batch) this.#applyBatch(chat, batch);
      return batch?.hasMore;
    };
    while (this.#archive.database.transaction(readBatch));
  }

  /** Returns the conversation's last prompt, and the assistant's turns after it, in order. */
  #readLastExchange(conversation: string): { lastPrompt: StoredTurn | undefined; replies: StoredTurn[] } {
    const replies: StoredTurn[] = [];
    for (const turn of this.#archive.iterateLatestTurns(conversation, MAX_TURN_MESSAGES)) {
      if (turn.speaker === 'user') return { lastPrompt: turn, replies };
      if (turn.speaker === 'assistant') replies.unshift(turn);
    }
    return { lastPrompt: undefined, replies };
  }

  /**
   * Appends the hook's `prompt` and `answer` as provisional turns, unless the archive has them. With `isNewPrompt`, a
   * prompt that repeats an answered one is a new turn.
   */
  addMessages(input: { prompt: string; answer: string }, isNewPrompt: boolean): void {
    const [prompt, answer] = [
      isEditorText(input.prompt) ? '' : redactText(input.prompt.trim()),
      redactText(input.answer.trim()),
    ];
    if (!prompt && !answer) return;
    this.#archive.database.transaction(() => {
      const conversation = this.#readChat()?.conversation;
      if (conversation === undefined) return;
      const { lastPrompt, replies } = this.#readLastExchange(conversation);
      const isAnswerKnown = replies.some(({ text }) => isSameMessage(text, answer) && text.length >= answer.length);
      // An answer can be the concatenation of the turn's messages.
      const newAnswer = isAnswerKnown
        ? ''
        : replies.reduce((rest, { text }) => removeMessagePrefix(rest, text) ?? rest, answer);
      const isAnswered = isNewPrompt
        ? replies.length > 0
        : newAnswer !== '' && replies.some(({ id }) => isProvisionalId(id));
      const isPromptKnown = lastPrompt !== undefined && isSameMessage(lastPrompt.text, prompt) && !isAnswered;
      const messages = prompt && !isPromptKnown ? { user: prompt, assistant: answer } : { assistant: newAnswer };
      const time = new Date().toISOString();
      this.#addTurns(
        Object.entries(messages).flatMap(([speaker, text]) =>
          text ? { conversation, id: generateProvisionalId(), speaker, time, text } : [],
        ),
      );
    });
  }
}
