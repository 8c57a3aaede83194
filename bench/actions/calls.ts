// The calls of one benchmark round: the tools and actions that operate on a base, in dependency order.
import { join } from 'node:path';
import { generateWords } from '../support/stores.ts';

/** `id` is the first memory ID in the most recent reply that contained one. */
export type ActionCall = [name: string, input?: object | ((id: string) => object)];

/** What a round asks about: a source file, a function's name, and a report of a bug. */
export interface RoundSubject {
  readonly file: string;
  readonly symbol: string;
  readonly question: string;
}

const SYMBOL_VIEWS = ['code', 'callers', 'callees', 'tests', 'impact', 'path', 'history'];

export function buildRoundCalls(round: number, { file, symbol, question }: RoundSubject): ActionCall[] {
  const [notePath, name] = [`note${round}.js`, `Round${round}`];
  const toIdInput = (id: string) => ({ id });
  return [
    ['explore', { intent: question }],
    ['inspect', { paths: [file] }],
    ['inspect (pattern)', { paths: ['.'], pattern: 'TODO|FIXME' }],
    ...SYMBOL_VIEWS.map<ActionCall>((view) => [`inspect (${view})`, { paths: [`#${symbol}`], view }]),
    ['inspect (overview)', { view: 'overview' }],
    ['explore (how)', { intent: `How does ${symbol} work?` }],
    ['change', { path: notePath, content: `export function note${round}() {}\n` }],
    ['inspect (diff)', { view: 'diff' }],
    ['change (rename)', { path: notePath, symbol: `note${round}`, rename: `memo${round}` }],
    ['change (glob)', { path: '**/note*.js', find: `memo${round}`, replace: `draft${round}` }],
    ['change.list'],
    ['change.diff'],
    ['change.undo'],
    ['plan.add', { title: name, start: true, tasks: [{ title: `${name} first`, checkpoints: ['exit 0'] }] }],
    ['task.add', { title: `${name} second`, phase: `${name} later`, plan: name }],
    ['phase.edit', { phase: `${name} later`, title: `${name} last` }],
    ['task.edit', { task: `${name} second`, notes: 'After the first' }],
    ['checkpoint.add', { command: 'true', name: `${name}-true`, task: `${name} second` }],
    ['checkpoint.remove', { checkpoint: `${name}-true` }],
    ['plan.edit', { plan: name, goal: 'It is measured' }],
    ['plan.list'],
    ['plan.show'],
    ['verify', { command: 'exit 0' }],
    ['verify (baseline)', { command: 'sh -c ./check.sh', baseline: true }],
    ['verify.stop'],
    ['receipt.list'],
    ['receipt.get'],
    ['receipt.check'],
    ['ship', { summary: name }],
    ['task.start', { task: `${name} second` }],
    ['task.remove', { task: `${name} second` }],
    ['plan.remove', { plan: name }],
    ['remember (state)', { state: { focus: name }, journal: name }],
    ['explore (resume)'],
    ['state.show'],
    ['state.history', { section: 'focus' }],
    ['chat.list'],
    ['instruction.list'],
    ['journal.list'],
    ['journal.archive', { dryRun: true }],
    ['status'],
    ['remember', { facts: [{ text: generateWords(14), about: [notePath] }] }],
    ['memory.get', toIdInput],
    ['memory.confirm', toIdInput],
    ['memory.delete', toIdInput],
    ['memory.restore', toIdInput],
    ['recall', { query: generateWords(4) }],
    ['memory.list'],
    ['memory.review'],
    ['memory.check'],
    ['artifact.add', { name: `${name}.md`, content: generateWords(200) }],
    ['artifact.read', toIdInput],
    ['artifact.remove', toIdInput],
    ['artifact.list'],
    ['policy.show'],
    ['audit-trail.verify'],
    ['feedback.add', { kind: 'miss', query: generateWords(3) }],
    ['feedback.list'],
    ['scorecard'],
    ['stats'],
    ['models.status'],
    ['map.derive'],
    ['block.add', { name, anchors: [notePath] }],
    ['block.add (second)', { name: `${name}b`, anchors: [file] }],
    ['block.edit', { block: name, summary: 'A note' }],
    ['block.show', { block: name }],
    ['chain.add', { name: `${name} line`, blocks: [name] }],
    ['chain.edit', { chain: `${name} line`, name: `${name} route` }],
    ['link.add', { from: name, to: `${name}b` }],
    ['map.show'],
    ['map.check'],
    ['map.export', { format: 'mermaid' }],
    ['link.remove', { from: name, to: `${name}b` }],
    ['chain.remove', { chain: `${name} route` }],
    ['block.remove', { block: name }],
    ['doc.add', { kind: 'decision', title: name, body: generateWords(100) }],
    ['doc.edit', { doc: name, body: generateWords(100) }],
    ['doc.show', { doc: name }],
    ['doc.list'],
    ['process.start', { name: 'idle', command: 'echo up; sleep 600', ready: 'up' }],
    ['process.wait', { ready: 'up' }],
    ['process.list'],
    ['process.log'],
    ['process.restart'],
    ['process.stop'],
    ['sync.status'],
  ];
}

/** The reads behind the app's views, which no other interface has. */
export const buildScreenCalls = ({ file, symbol }: RoundSubject): ActionCall[] => [
  ['screen.pulse'],
  ['screen.readmes'],
  ['screen.page', { path: file }],
  ['screen.map'],
  ['screen.memories'],
  ['screen.memories (search)', { search: generateWords(2) }],
  ['screen.journal'],
  ['screen.changes'],
  ['screen.change', { id: 'c1' }],
  ['screen.runs'],
  ['screen.run', { id: 'r1' }],
  ['screen.audit'],
  ['screen.search', { query: symbol }],
];

/** The events of one chat, with the input that Claude Code sends to their hooks. */
export function buildHookCalls(round: number, cwd: string, { file, question }: RoundSubject): ActionCall[] {
  const chat = { session_id: `chat${round}`, cwd };
  return [
    ['hook session-start', chat],
    ['hook prompt', { ...chat, prompt: question }],
    ['hook subagent-start', chat],
    ['hook post-tool', { ...chat, tool_name: 'Read', tool_input: { file_path: join(cwd, file) } }],
    ['hook pre-compact', chat],
    ['hook stop', chat],
  ];
}

/** The user-only actions, which are run once each through the CLI. */
export function buildUserOnlyCalls(bundlePath: string): ActionCall[] {
  return [
    ['remember', { facts: [{ text: generateWords(14) }] }],
    ['memory.edit', (id) => ({ id, text: generateWords(14) })],
    ['memory.pin', (id) => ({ id })],
    ['memory.forget', (id) => ({ id, yes: true })],
    ['audit-trail.list'],
    ['tune'],
    ['bases'],
    ['editors'],
    ['chat.show'],
    ['audit'],
    ['migrate', { to: 'team' }],
    ['export', { file: bundlePath }],
    ['bundle.inspect', { file: bundlePath }],
    ['import', { path: bundlePath }],
    ['import.list'],
  ];
}
