// A caller's connection to a shared server.
import { randomUUID } from 'node:crypto';
import { unlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { CtxosError, getErrorCode, getToolchainEnvironment, ignoreErrors } from '../../platform/index.ts';
import { getServerRecordPath, readStateJson, type SharedServerRecord } from '../../workspace/index.ts';
import { SOCKET_NAME } from './address.ts';
import {
  type ClientMessage,
  type Greeting,
  type MethodName,
  type Methods,
  readMessages,
  type ServerMessage,
  sendMessage,
} from './protocol.ts';

/** The silence after which a caller stops waiting for a server that another call may be blocking. */
export const BLOCKED_TIMEOUT_MS = Number(process.env.CTXOS_SERVER_TIMEOUT_MS) || 3000;
/** The same for a server that runs only this call, which would be no faster in the caller's process. */
const HUNG_TIMEOUT_MS = BLOCKED_TIMEOUT_MS * 15;
/** The limit of `sockaddr_un` on macOS, which is the lowest. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface CallControls {
  readonly signal?: AbortSignal;
  progress?(message: string): void;
  /** Runs after the call is sent, and before any reply is read. */
  readonly onSent?: (() => void) | undefined;
  /** If true, the call waits for a blocked server until `signal` aborts. */
  readonly waitsWhenBlocked?: boolean;
}

/** Calls `onTimeout` after `timeoutMs` and one poll for I/O, since this process may have been the blocked one. */
function startTimeout(timeoutMs: number, onTimeout: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => {
    immediate = setImmediate(onTimeout);
  }, timeoutMs);
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}

export class ServerConnection {
  private readonly socket: Socket;
  /** The listener of each unanswered call, by id. It receives undefined when the connection closes. */
  private readonly listeners = new Map<number, (message: ServerMessage | undefined) => void>();
  private lastId = 0;
  /** True from a timeout until the server's next message. */
  private isBlocked = false;

  constructor(socket: Socket) {
    this.socket = socket;
    // The timeout of an unanswered call keeps the process alive.
    socket.unref().on('close', () => {
      for (const listener of this.listeners.values()) listener(undefined);
    });
  }

  get isOpen(): boolean {
    return this.socket.writable;
  }

  receive(message: ServerMessage): void {
    this.isBlocked = false;
    this.listeners.get(message.id)?.(message);
  }

  private send(message: ClientMessage, onFlushed?: () => void): void {
    sendMessage(this.socket, message, onFlushed);
  }

  /** Returns undefined if the server declines, exits or is blocked, or if `signal` aborts. Rethrows its `CtxosError`. */
  call<Name extends MethodName>(
    method: Name,
    input: Methods[Name]['input'],
    { signal, progress, onSent, waitsWhenBlocked }: CallControls = {},
  ): Promise<Methods[Name]['result'] | undefined> {
    if (!this.isOpen || this.isBlocked || signal?.aborted) return Promise.resolve(undefined);
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const stopListening = () => {
        stopTimeout();
        signal?.removeEventListener('abort', cancel);
        this.listeners.delete(id);
      };
      const cancel = () => {
        stopListening();
        this.send({ kind: 'cancel', id });
        resolve(undefined);
      };
      const waitForMessage = (isOnlyCall = false) =>
        startTimeout(isOnlyCall || waitsWhenBlocked ? HUNG_TIMEOUT_MS : BLOCKED_TIMEOUT_MS, () => {
          this.isBlocked = true;
          cancel();
        });
      let stopTimeout = waitForMessage();
      signal?.addEventListener('abort', cancel);
      this.listeners.set(id, (message) => {
        if (message?.kind === 'progress') return progress?.(message.message);
        if (message?.kind === 'running') {
          stopTimeout();
          stopTimeout = waitForMessage(message.isOnlyCall);
          return;
        }
        stopListening();
        if (message?.kind === 'error') return reject(new CtxosError(message.code, message.message));
        if (message?.kind !== 'result') return resolve(undefined);
        const result = message.result as Methods[Name]['result'];
        if (message.needsReceipt) this.send({ kind: 'received', id }, () => resolve(result));
        else resolve(result);
      });
      this.send({ kind: 'call', id, method, input, environment: getToolchainEnvironment() });
      onSent?.();
    });
  }
}

/** Returns undefined if no server has recorded a pipe in `directory`. */
function openSocket(directory: string): Socket | undefined {
  // Loaded on first use, because it takes several milliseconds to evaluate.
  const { connect } = process.getBuiltinModule('node:net');
  if (process.platform === 'win32') {
    const pipeName = readStateJson<SharedServerRecord>(getServerRecordPath(directory))?.pipeName;
    return pipeName ? connect(pipeName) : undefined;
  }
  const path = join(directory, SOCKET_NAME);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return connect(path);
  // `connect` makes its system call synchronously, so no other code sees the changed directory.
  const previousDirectory = process.cwd();
  process.chdir(directory);
  try {
    return connect(SOCKET_NAME);
  } finally {
    process.chdir(previousDirectory);
  }
}

/** `absent`: no server listens. `unavailable`: one is blocked, or this process may not use it. */
export type ConnectionFailure = 'absent' | 'unavailable';

const toFailure = (error: unknown): ConnectionFailure =>
  /^(ENOENT|ECONNREFUSED|ECONNRESET|EPIPE|ENOTSOCK)$/.test(getErrorCode(error) ?? '') ? 'absent' : 'unavailable';

/** Connects to the server in `directory`, and authenticates both sides. */
export function openConnection(directory: string, timeoutMs: number): Promise<ServerConnection | ConnectionFailure> {
  let socket: Socket | undefined;
  try {
    socket = openSocket(directory);
  } catch (error) {
    return Promise.resolve(toFailure(error));
  }
  return socket ? authenticateServer(socket, directory, timeoutMs) : Promise.resolve('absent');
}

function authenticateServer(socket: Socket, directory: string, timeoutMs: number) {
  const [ticketName, secret] = [`ticket-${randomUUID()}`, randomUUID()];
  const ticketPath = join(directory, ticketName);
  return new Promise<ServerConnection | ConnectionFailure>((resolve) => {
    let [connection, hasTicket]: [ServerConnection | undefined, boolean] = [undefined, false];
    const fail = (failure: ConnectionFailure) => {
      stopTimeout();
      socket.destroy();
      if (hasTicket) ignoreErrors(() => unlinkSync(ticketPath));
      hasTicket = false;
      resolve(failure);
    };
    const stopTimeout = startTimeout(timeoutMs, () => fail('unavailable'));
    // A server that closes the connection is exiting.
    socket.on('error', (error) => fail(toFailure(error))).on('close', () => fail('absent'));
    socket.on('connect', () => {
      try {
        writeFileSync(ticketPath, secret, { flag: 'wx', mode: 0o600 });
      } catch (error) {
        return fail(toFailure(error));
      }
      hasTicket = true;
      sendMessage(socket, { ticketName } satisfies Greeting);
    });
    readMessages<ServerMessage>(socket, (message) => {
      if (connection) return connection.receive(message);
      if ((message as unknown) !== secret) return fail('unavailable');
      stopTimeout();
      hasTicket = false;
      connection = new ServerConnection(socket);
      resolve(connection);
    });
  });
}
