// Selects the directories that become chains, and their children that become blocks. Each flow is a chain too.

import { posix } from 'node:path';
import { getUnqualifiedName } from '../../anchors/index.ts';
import { formatList, truncateText } from '../../text/index.ts';
import { formatOverflowName, iteratePathPrefixes } from '../blocks.ts';
import { NEUTRAL_COLOR } from '../layout/grid.ts';
import { type BlockAnchor, compareCodeUnits, MAX_BLOCK_ANCHORS } from '../records.ts';
import type { DependencyGraph } from './dependency-graph.ts';
import { buildSourceTree, isEntryFile, type SourceNode } from './source-tree.ts';

export interface BlockSpec {
  readonly name: string;
  readonly summary?: string | undefined;
  readonly anchors: BlockAnchor[];
  /** Pins the block at its position in its chain when the station order is optimized. */
  readonly isTerminus?: true;
}

export interface ChainSpec {
  readonly key: string;
  readonly name: string;
  readonly color?: string;
  /** True for a flow, whose blocks are in call order. */
  readonly isOrdered?: true;
  readonly blocks: readonly BlockSpec[];
}

const MAX_CHAINS = 9;
const BLOCKS_PER_ROW = 8;
/** A longer name in a flow loses its qualifier, because each label widens a whole column of the map. */
const MAX_QUALIFIED_LENGTH = 18;
const MIN_ENTRY_BYTES = 200;
const UTILITY_DIRECTORY_PATTERN = /^(utils?|helpers|common|misc|shared)$/i;
/** The minimum weight (0 to 1) of a directory that can become a chain. */
const MIN_CHAIN_SHARE = 0.02;

type WeightFunction = (node: SourceNode) => number;

/**
 * A node's weight (0 to 1) is the mean of its share of bytes and its share of incoming uses, so that neither dominates.
 */
function createWeightFunction(root: SourceNode, { uses }: DependencyGraph): WeightFunction {
  return (node) => (node.size / (root.size || 1) + node.fanIn / (uses.length || 1)) / 2;
}

/** Returns the directories that become chains, each mapped to its parent. */
function selectChainDirectories(
  root: SourceNode,
  getWeight: WeightFunction,
  { uses }: DependencyGraph,
): Map<SourceNode, SourceNode | undefined> {
  const parentByDirectory = new Map<SourceNode, SourceNode | undefined>([[root, undefined]]);
  const getDepth = (node: SourceNode | undefined): number =>
    node && node !== root ? getDepth(parentByDirectory.get(node)) + 1 : 0;
  while (parentByDirectory.size < MAX_CHAINS) {
    const candidates = [...parentByDirectory.keys()].flatMap((parent) =>
      (parent.children ?? []).flatMap((node) => {
        const childCount = node.children?.filter((child) => !isEntryFile(child)).length ?? 0;
        const share = getWeight(node) * (node.package ? 3 : UTILITY_DIRECTORY_PATTERN.test(node.name) ? 0.1 : 1);
        if (parentByDirectory.has(node) || childCount < 3 || share < MIN_CHAIN_SHARE) return [];
        // A nested directory that is not a package also needs a minimum fan-in.
        if (parent !== root && !node.package && node.fanIn < uses.length * MIN_CHAIN_SHARE * 0.6) return [];
        return [{ node, parent, score: (share * Math.min(childCount, 6)) / 3 ** getDepth(parent) }];
      }),
    );
    const [best] = candidates.sort((a, b) => b.score - a.score);
    if (!best) break;
    parentByDirectory.set(best.node, best.parent);
  }
  return parentByDirectory;
}

function createBlockSpec(node: SourceNode, name = node.name): BlockSpec {
  if (!node.children) return { name, anchors: [{ path: node.path }] };
  const description = node.package?.description?.replace(/\s+/g, ' ').trim();
  return {
    name,
    summary: description ? truncateText(description, 200) : undefined,
    anchors: [{ path: node.path, tree: true }, ...(node.moduleFile ? [{ path: node.moduleFile.path }] : [])],
  };
}

function createOverflowBlock(directory: SourceNode, overflowNodes: readonly SourceNode[]): BlockSpec {
  const containsAll = (path: string) => overflowNodes.every((node) => node.path.startsWith(`${path}/`));
  const tree = directory.path || [...iteratePathPrefixes(overflowNodes[0]?.path ?? '')].findLast(containsAll);
  const names = overflowNodes.map(({ name }) => name);
  return {
    name: formatOverflowName(names),
    isTerminus: true,
    summary: formatList(names, 12),
    anchors: tree
      ? [{ path: tree, tree: true }]
      : overflowNodes.slice(0, MAX_BLOCK_ANCHORS).map(({ path }) => ({ path })),
  };
}

function createBlockSpecs(
  directory: SourceNode,
  nodes: readonly SourceNode[],
  getWeight: WeightFunction,
  isRoot: boolean,
): BlockSpec[] {
  const entry = nodes.find(
    (node) => isEntryFile(node) && (node.fanIn > 0 || node.size >= MIN_ENTRY_BYTES || nodes.length === 1),
  );
  const isEmptyMarker = (node: SourceNode) => isEntryFile(node) && node.size < MIN_ENTRY_BYTES && node.fanOut === 0;
  const ranked = nodes
    .filter((node) => node !== entry && !isEmptyMarker(node))
    .sort((a, b) => getWeight(b) - getWeight(a) || compareCodeUnits(a.path, b.path));
  // Only the root chain, and a chain with many significant subdirectories, can span two rows.
  const totalWeight = ranked.reduce((sum, node) => sum + getWeight(node), 0);
  const significantNodes = ranked.filter((node) => getWeight(node) > totalWeight / 100);
  const isLong =
    isRoot || significantNodes.filter(({ children, moduleFile }) => children && !moduleFile).length > BLOCKS_PER_ROW;
  const maxBlocks = isLong
    ? Math.max(BLOCKS_PER_ROW, Math.min(BLOCKS_PER_ROW * 2, significantNodes.length + 2))
    : BLOCKS_PER_ROW;
  const capacity = maxBlocks - (entry ? 1 : 0);
  let overflowNodes = ranked.length > capacity ? ranked.slice(capacity - 1) : [];
  // The root of the base cannot be a directory anchor, so its direct subdirectories are never grouped.
  if (overflowNodes.length > 0 && !createOverflowBlock(directory, overflowNodes).anchors[0]?.tree)
    overflowNodes = overflowNodes.filter(({ children }) => !children);
  if (overflowNodes.length === 1) overflowNodes = [];
  const hiddenNodes = new Set(overflowNodes);
  const visibleNodes = ranked.filter((node) => !hiddenNodes.has(node));
  const isNameInUse = (name: string, ownNode: SourceNode) =>
    visibleNodes.some((other) => other !== ownNode && other.name === name);
  const getFileName = ({ path }: SourceNode) => path.slice(path.lastIndexOf('/') + 1);
  return [
    ...(entry
      ? [
          {
            ...createBlockSpec(entry, isNameInUse(directory.name, entry) ? 'exports' : directory.name),
            isTerminus: true as const,
          },
        ]
      : []),
    ...visibleNodes.map((node) =>
      createBlockSpec(node, isNameInUse(node.name, node) ? (node.children ? node.name : getFileName(node)) : node.name),
    ),
    ...(overflowNodes.length > 0 ? [createOverflowBlock(directory, overflowNodes)] : []),
  ];
}

type FlowStep = DependencyGraph['flows'][number][number];

const getOwnerAndName = ({ symbol }: FlowStep) => symbol.split('.').slice(-2).join('.');

/** Returns `Owner.name`, or only `name` if that would be long. */
function formatStepName(step: FlowStep): string {
  const qualifiedName = getOwnerAndName(step);
  return qualifiedName.length > MAX_QUALIFIED_LENGTH ? getUnqualifiedName(qualifiedName) : qualifiedName;
}

/** Like `formatStepName`, but with its owner or else its module if another of `steps` has that name. */
function formatUniqueStepName(step: FlowStep, steps: readonly FlowStep[]): string {
  const isUnique = (format: typeof formatStepName) =>
    steps.every((other) => other === step || format(other) !== format(step));
  const format = [formatStepName, getOwnerAndName].find(isUnique);
  return format ? format(step) : `${getModuleName(step)}.${formatStepName(step)}`;
}

function getModuleName({ path }: FlowStep): string {
  const { dir: directory, name: stem } = posix.parse(path);
  return /^(index|mod|lib|main|__init__)$/.test(stem) ? posix.basename(directory) : stem;
}

/** Names a flow after its entry point. A free function other than `main` is prefixed by its module. */
function formatFlowName(entry: FlowStep): string {
  const moduleName = getModuleName(entry);
  const name = formatStepName(entry);
  const isAmbiguous = !entry.symbol.includes('.') && ![moduleName, 'main'].includes(name) && moduleName !== '';
  const fullName = `${isAmbiguous ? `${moduleName}.` : ''}${name} flow`;
  return fullName.length > MAX_QUALIFIED_LENGTH ? `${name.split('.').at(-1)} flow` : fullName;
}

function createFlowSpec(steps: readonly FlowStep[], flows: DependencyGraph['flows']): ChainSpec[] {
  const [entry] = steps;
  if (!entry) return [];
  // Several programs can each start at `main`.
  const isNameShared = flows.some(
    ([other]) => other && other !== entry && formatFlowName(other) === formatFlowName(entry),
  );
  const name = isNameShared ? `${getModuleName(entry) || 'main'} flow` : formatFlowName(entry);
  const blocks = steps.map((step, index) => {
    const caller = steps[index - 1];
    return {
      name: formatUniqueStepName(step, steps),
      summary: `Step ${index + 1} of ${steps.length} from ${formatStepName(entry)}${index > 1 && caller ? `, called by ${formatStepName(caller)}` : ''}`,
      anchors: [{ path: step.path, symbol: step.symbol }],
      isTerminus: true as const,
    };
  });
  return [{ key: `/flow/${entry.path}#${entry.symbol}`, name, isOrdered: true, blocks }];
}

export function deriveChainSpecs(dependencyGraph: DependencyGraph): ChainSpec[] {
  const root = buildSourceTree(dependencyGraph);
  const getWeight = createWeightFunction(root, dependencyGraph);
  const directories = selectChainDirectories(root, getWeight, dependencyGraph);
  const chains = [...directories].map(([directory, parent]): ChainSpec => {
    const sameNameCount = [...directories.keys()].filter(({ name }) => name === directory.name).length;
    const isNested = parent && parent !== root && !directory.package;
    const name =
      !parent && sameNameCount > 1 ? 'workspace' : isNested ? `${parent.name}/${directory.name}` : directory.name;
    const nodes = (directory.children ?? []).filter((node) => !directories.has(node));
    return { key: directory.path, name, blocks: createBlockSpecs(directory, nodes, getWeight, directory === root) };
  });
  const supportBlocks = dependencyGraph.supportDirectories
    .slice(0, BLOCKS_PER_ROW)
    .map((path) => ({ name: path, anchors: [{ path, tree: true as const }] }));
  return [
    ...chains,
    ...dependencyGraph.flows.flatMap((steps) => createFlowSpec(steps, dependencyGraph.flows)),
    { key: '/support', name: 'support', color: NEUTRAL_COLOR, blocks: supportBlocks },
  ].filter(({ blocks }) => blocks.length > 0);
}
