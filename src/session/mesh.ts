import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { getHomePath, isWithin } from '../platform/index.ts';
import { type Base, type FileOrigin, hasStore, listDisabledDirectories, readStateJson } from '../workspace/index.ts';
import { toSanitizedLine } from './escape-markdown.ts';

/** One base's entry in context-index.json. */
export interface MeshNode {
  name: string;
  root: string;
  origin: FileOrigin;
  persona: string;
  scope: string;
  lastOffload: string | null;
  stale: boolean;
  /** The roots of the other bases that its trusted core files refer to. */
  references: string[];
}

export const getMeshIndexPath = () => getHomePath('context-index.json');
export const readMesh = () => readStateJson<{ bases: MeshNode[] }>(getMeshIndexPath())?.bases ?? [];

/** Returns whether `text` refers to `targetRoot` by an absolute, relative or `~` path, or as `[[name]]`. */
export function hasBaseReference(text: string, sourceRoot: string, targetRoot: string, homeDirectory: string): boolean {
  const paths = [
    targetRoot,
    ...(relative(sourceRoot, targetRoot).includes(basename(targetRoot)) ? [relative(sourceRoot, targetRoot)] : []),
  ];
  if (isWithin(homeDirectory, targetRoot)) paths.push(join('~', relative(homeDirectory, targetRoot)));
  const pathPatterns = paths
    .filter((path) => /[\\/]/.test(path))
    .map((path) => RegExp.escape(path.replaceAll('\\', '/')));
  const pattern = new RegExp(
    `(?<![\\w./-])(${pathPatterns.join('|')})(?![\\w-]|\\.\\w)|\\[\\[${RegExp.escape(basename(targetRoot))}\\]\\]`,
  );
  return pattern.test(text.replaceAll('\\', '/'));
}

/**
 * Lists up to 5 bases that `base` refers to, is referred to by, or is nested with. An untrusted store has none, so that
 * a clone cannot discover the user's other bases.
 */
export function formatRelatedBases(base: Base, getOrigin: (name: string) => FileOrigin): string[] {
  const mesh = readMesh();
  const root = base.mainRoot;
  if (mesh.length === 0 || (hasStore(base) && getOrigin('README.md') !== 'own')) return [];
  const referencedRoots = mesh.find((node) => node.root === root)?.references ?? [];
  const isRelated = (node: MeshNode) =>
    referencedRoots.includes(node.root) ||
    node.references.includes(root) ||
    isWithin(node.root, root) ||
    isWithin(root, node.root);
  const disabledDirectories = listDisabledDirectories();
  return mesh
    .filter((node) => node.root !== root && isRelated(node) && existsSync(node.root))
    .filter((node) => !disabledDirectories.some((directory) => isWithin(directory, node.root)))
    .slice(0, 5)
    .map(({ root: nodeRoot, origin, scope, persona }) => {
      // An untrusted base's description is omitted, since this list is not quoted.
      const description = origin === 'own' ? toSanitizedLine(scope || persona, 120) : '';
      return `- ${toSanitizedLine(nodeRoot, 200)}${description && `: ${description}`}`;
    });
}
