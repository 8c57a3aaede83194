// The composition root: it builds each call's context, and registers the event subscribers and erasable stores.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { listPendingTransactions } from './code/index.ts';
import { CtxosError } from './platform/index.ts';
import {
  type EventName,
  findBase,
  isProject,
  isRegistered,
  type OperationContext,
  type Services,
  type Subscribers,
} from './workspace/index.ts';

type SubscriberLoader = () => Promise<{ readonly subscribers: Subscribers }>;

const loadMemory: SubscriberLoader = () => import('./memory/subscribers.ts');
const loadMap: SubscriberLoader = () => import('./map/subscribers.ts');
const loadSession: SubscriberLoader = () => import('./session/subscribers.ts');
const loadErasure: SubscriberLoader = () => import('./erasure/subscribers.ts');

/** The subscribers of each event, in call order. A module is loaded when its first event is published. */
const SUBSCRIBERS: Record<EventName, readonly SubscriberLoader[]> = {
  FilesChanged: [loadMemory, loadMap, loadSession],
  DigestChanged: [loadSession],
  RetentionEnded: [loadErasure],
};

/** Loaded only when a transaction is pending, because it needs the parsers and the code index. */
let recovery: typeof import('./code/edit/recovery.ts') | undefined;

const services: Services = {
  async publish(context, name, event) {
    const errors: unknown[] = [];
    for (const loadSubscribers of SUBSCRIBERS[name]) {
      try {
        await (await loadSubscribers()).subscribers[name]?.(context, event as never);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  },
  async loadErasables() {
    const [{ ERASABLES }, { erasables: transfer }, { erasables: sync }] = await Promise.all([
      import('./erasure/erasables.ts'),
      import('./transfer/erasable.ts'),
      import('./sync/erasable.ts'),
    ]);
    return [...ERASABLES, ...transfer, ...sync];
  },
  async recoverTransactions(context) {
    if (listPendingTransactions(context.base).length === 0) return;
    recovery = await import('./code/edit/recovery.ts');
    await recovery.recoverTransactions(context);
  },
  takeRecoveryNotices: (base) => recovery?.takeRecoveryNotices(base) ?? [],
  async assertStoreFileAccess(context, absolutePath, action) {
    await (await import('./memory/store-file-access.ts')).assertStoreFileAccess(context, absolutePath, action);
  },
};

/** The part of a call's context that the adapter supplies. */
export type CallOptions = Omit<OperationContext, 'base' | 'writable' | 'services'>;

/** Creates a call's context for the base at `options.cwd`, or at `root`. A server can only read another project's base. */
export function createContext(options: CallOptions, root: unknown): OperationContext {
  const ownBase = findBase(options.cwd);
  const ownContext = { ...options, services, base: ownBase, writable: true };
  if (root === undefined || root === null || root === '') return ownContext;
  if (typeof root !== 'string') throw new CtxosError('bad_input', "root must be the path of the project's directory.");

  const directory = resolve(options.cwd, root);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CtxosError('bad_root', `${directory} is not a directory. Pass the project's directory as root.`);
  }
  const base = findBase(directory);
  // A CLI user can already change to any directory, so `--root` grants nothing more.
  if (options.caller.via === 'cli' || base.mainRoot === ownBase.mainRoot)
    return { ...ownContext, base, hasExplicitRoot: true };
  if (base.gitTop === undefined && !isRegistered(base)) {
    throw new CtxosError(
      'bad_root',
      `${directory} is neither in a git work tree nor a registered base. Run \`ctxos init\` there.`,
    );
  }
  return { ...ownContext, base, hasExplicitRoot: true, writable: options.caller.via === 'app' || !isProject(ownBase) };
}
