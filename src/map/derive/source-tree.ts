// Builds a simplified source tree: generic directories such as `src`, and single-child directories, are collapsed.
import { posix } from 'node:path';
import { getShortPackageName, type PackageInfo } from '../../code/index.ts';
import { iteratePathPrefixes } from '../blocks.ts';
import type { DependencyGraph } from './dependency-graph.ts';

export interface SourceNode {
  readonly path: string;
  name: string;
  /** Undefined for a file. */
  children?: SourceNode[];
  /** The sibling file named after this directory, such as `io.rs` for `io/`. It is also in `children`. */
  moduleFile?: SourceNode;
  package?: PackageInfo | undefined;
  size: number;
  fileCount: number;
  /** The number of uses into (`fanIn`) and out of (`fanOut`) this subtree. */
  fanIn: number;
  fanOut: number;
}

const GENERIC_DIRECTORY_PATTERN = /^(src|lib|source|sources|main|java|kotlin|pkg|packages|crates)$/i;
const ENTRY_FILE_PATTERN = /^(index|mod|lib|__init__)$/;

export const isEntryFile = ({ children, name }: SourceNode) => !children && ENTRY_FILE_PATTERN.test(name);

function simplifyTree(directory: SourceNode): void {
  for (const child of directory.children ?? []) if (child.children) simplifyTree(child);
  const isGenericDirectory = (child: SourceNode) =>
    child.children && !child.package && GENERIC_DIRECTORY_PATTERN.test(child.name);
  directory.children = (directory.children ?? []).flatMap((child) =>
    isGenericDirectory(child) ? (child.children ?? []) : [child],
  );
  const files = new Map(directory.children.filter((child) => !child.children).map((file) => [file.name, file]));
  for (const child of directory.children) {
    const moduleFile = child.children && !child.children.some(isEntryFile) ? files.get(child.name) : undefined;
    if (!moduleFile) continue;
    files.delete(child.name);
    child.moduleFile = { ...moduleFile, name: 'mod' };
    child.children?.push(child.moduleFile);
    child.size += moduleFile.size;

    directory.children = directory.children.filter((other) => other !== moduleFile);
  }
  const isNegligibleFile = (child: SourceNode) =>
    !child.children && child.size < directory.size / 100 && child.fanOut + child.fanIn === 0;
  const [firstChild, secondChild] = directory.children.filter((child) => !isNegligibleFile(child));
  if (firstChild?.children && !secondChild) {
    directory.children = firstChild.children;
    if (directory.path === '' && !directory.package) directory.name = firstChild.name;
  }
}

export function buildSourceTree({ name, files, uses, packages }: DependencyGraph): SourceNode {
  const packageByDirectory = new Map(packages.map((packageInfo) => [packageInfo.directory, packageInfo]));
  const nodesByPath = new Map<string, SourceNode>();
  const getOrCreateNode = (path: string, isFile = false): SourceNode => {
    const existing = nodesByPath.get(path);
    if (existing) return existing;
    const ownPackage = packageByDirectory.get(path);
    const nodeName = isFile
      ? posix.parse(path).name
      : ownPackage
        ? getShortPackageName(ownPackage)
        : posix.basename(path) || name;
    const node: SourceNode = {
      path,
      name: nodeName,
      package: ownPackage,
      size: 0,
      fileCount: 0,
      fanIn: 0,
      fanOut: 0,
      ...(isFile ? {} : { children: [] }),
    };
    nodesByPath.set(path, node);
    if (path) getOrCreateNode(path.slice(0, Math.max(0, path.lastIndexOf('/')))).children?.push(node);
    return node;
  };
  for (const { path, size } of files) {
    getOrCreateNode(path, true);
    for (const node of [...iteratePathPrefixes(path), ''].map((prefix) => getOrCreateNode(prefix))) {
      node.size += size;
      node.fileCount++;
    }
  }
  // A module file such as `io.rs` counts as part of the directory `io/`.
  const listEnclosingPaths = (path: string) => [
    ...iteratePathPrefixes(path),
    ...[path.replace(/\.\w+$/, '')].filter((stem) => nodesByPath.get(stem)?.children),
  ];
  for (const { from, to } of uses) {
    const [sourcePaths, targetPaths] = [listEnclosingPaths(from), listEnclosingPaths(to)];
    for (const path of targetPaths) if (!sourcePaths.includes(path)) getOrCreateNode(path).fanIn++;
    for (const path of sourcePaths) if (!targetPaths.includes(path)) getOrCreateNode(path).fanOut++;
  }
  const root = getOrCreateNode('');
  simplifyTree(root);
  return root;
}
