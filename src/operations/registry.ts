import { CtxosError } from '../platform/index.ts';
import { findClosestName } from '../text/index.ts';
import type { Operation, OperationLoaders, OperationSchema } from './operation.ts';
import { changeSchema } from './schemas/change.ts';
import { exploreSchema } from './schemas/explore.ts';
import { inspectSchema } from './schemas/inspect.ts';
import { recallSchema } from './schemas/recall.ts';
import { rememberSchema } from './schemas/remember.ts';
import { shipSchema } from './schemas/ship.ts';
import { verifySchema } from './schemas/verify.ts';

/** The schemas of the operations that are MCP tools. Every other operation is an action, reached through `ops`. */
export const TOOL_SCHEMAS: readonly OperationSchema[] = [
  exploreSchema,
  inspectSchema,
  changeSchema,
  verifySchema,
  shipSchema,
  rememberSchema,
  recallSchema,
];

/** The module of each noun, in the order of `--help`. A call evaluates only its own module and that module's services. */
export const OPERATION_LOADERS = {
  explore: () => import('./explore.ts'),
  inspect: () => import('./inspect.ts'),
  ship: () => import('./ship.ts'),
  remember: () => import('./remember.ts'),
  recall: () => import('./recall.ts'),
  change: () => import('./change.ts'),
  index: () => import('./code-index.ts'),
  stats: () => import('./stats.ts'),
  verify: () => import('./verify.ts'),
  receipt: () => import('./receipt.ts'),
  process: () => import('./process.ts'),
  allow: () => import('./allow.ts'),
  memory: () => import('./memory.ts'),
  artifact: () => import('./artifact.ts'),
  policy: () => import('./policy.ts'),
  'audit-trail': () => import('./audit-trail.ts'),
  store: () => import('./store.ts'),
  init: () => import('./init.ts'),
  feedback: () => import('./feedback.ts'),
  models: () => import('./models.ts'),
  scorecard: () => import('./scorecard.ts'),
  tune: () => import('./tune.ts'),
  status: () => import('./status.ts'),
  state: () => import('./state.ts'),
  journal: () => import('./journal.ts'),
  chat: () => import('./chat.ts'),
  instruction: () => import('./instruction.ts'),
  bases: () => import('./bases.ts'),
  off: () => import('./off.ts'),
  on: () => import('./on.ts'),
  editors: () => import('./editors.ts'),
  install: () => import('./install.ts'),
  uninstall: () => import('./uninstall.ts'),
  doctor: () => import('./doctor.ts'),
  launcher: () => import('./launcher.ts'),
  import: () => import('./import.ts'),
  export: () => import('./export.ts'),
  bundle: () => import('./bundle.ts'),
  migrate: () => import('./migrate.ts'),
  audit: () => import('./audit.ts'),
  map: () => import('./map.ts'),
  block: () => import('./block.ts'),
  chain: () => import('./chain.ts'),
  link: () => import('./link.ts'),
  plan: () => import('./plan.ts'),
  phase: () => import('./phase.ts'),
  task: () => import('./task.ts'),
  checkpoint: () => import('./checkpoint.ts'),
  doc: () => import('./doc.ts'),
  hub: () => import('./hub.ts'),
  sync: () => import('./sync.ts'),
} satisfies OperationLoaders;

const getNoun = (name: string) => name.split('.')[0] ?? name;
const isAction = ({ name }: Operation) => !TOOL_SCHEMAS.some((tool) => tool.name === name);

/** Loads the tool and the actions of `noun`. An unknown noun has none. */
export async function loadOperations(
  noun: string,
  loaders: OperationLoaders = OPERATION_LOADERS,
): Promise<Operation[]> {
  const module = Object.hasOwn(loaders, noun) ? await loaders[noun]?.() : undefined;
  return module?.operations.filter(({ name }) => getNoun(name) === noun) ?? [];
}

export async function loadActions(noun: string, loaders?: OperationLoaders): Promise<Operation[]> {
  return (await loadOperations(noun, loaders)).filter(isAction);
}

export async function loadAllActions(loaders: OperationLoaders = OPERATION_LOADERS): Promise<Operation[]> {
  return (await Promise.all(Object.keys(loaders).map((noun) => loadActions(noun, loaders)))).flat();
}

async function throwUnknownAction(name: string): Promise<never> {
  const suggestion = findClosestName(
    name,
    (await loadAllActions()).map((action) => action.name),
  );
  const hint = suggestion ? `Did you mean ${suggestion}?` : 'help lists them.';
  throw new CtxosError('unknown_action', `There is no action ${name}. ${hint}`);
}

export async function findAction(name: string): Promise<Operation> {
  return (await loadActions(getNoun(name))).find((action) => action.name === name) ?? throwUnknownAction(name);
}

export async function findOperation(name: string): Promise<Operation> {
  return (await loadOperations(getNoun(name))).find((operation) => operation.name === name) ?? throwUnknownAction(name);
}
