import {
  getBaseName,
  getParentDirectory,
  joinRelativePath,
  type ModuleLocation,
  type ModuleSystem,
  type ProjectLayout,
} from './layout.ts';

const isCrateRoot = (path: string) => /(^|\/)(lib|main|build|(tests|examples|benches|bin)\/[^/]+)\.rs$/.test(path);
const findModuleFile = (layout: ProjectLayout, stem: string) =>
  layout.findFirstExisting([`${stem}.rs`, `${stem}/mod.rs`])[0];

function findParentModule(layout: ProjectLayout, path: string): string | undefined {
  const directory = getParentDirectory(getBaseName(path) === 'mod.rs' ? getParentDirectory(path) : path);
  const roots = ['lib.rs', 'main.rs'].map((name) => joinRelativePath(directory, name)).filter((root) => root !== path);
  if (/(^|\/)(lib|main)\.rs$/.test(path)) return undefined;
  return findModuleFile(layout, directory) ?? layout.findFirstExisting(roots)[0];
}

function findChildModule(layout: ProjectLayout, path: string, name: string): string | undefined {
  const ownsDirectory = getBaseName(path) === 'mod.rs' || (isCrateRoot(path) && !findParentModule(layout, path));
  const child = findModuleFile(
    layout,
    joinRelativePath(ownsDirectory ? getParentDirectory(path) : path.slice(0, -'.rs'.length), name),
  );
  return child === path ? undefined : child;
}

function findCrateRoot(layout: ProjectLayout, path: string): string {
  const parent = findParentModule(layout, path);
  return parent ? findCrateRoot(layout, parent) : path;
}

function findCrateByName(layout: ProjectLayout, name: string): string | undefined {
  const readCrateName = (path: string) =>
    layout.getOrCompute(
      `crate ${path}`,
      () => /^\[package\][^[]*?^name\s*=\s*["'](.+?)["']/m.exec(layout.index.readText(path) ?? '')?.[1],
    );
  const manifest = layout.findBySuffix('Cargo.toml').find((path) => readCrateName(path)?.replaceAll('-', '_') === name);
  return manifest && layout.findFirstExisting([joinRelativePath(getParentDirectory(manifest), 'src/lib.rs')])[0];
}

function locateRustModule(layout: ProjectLayout, importerPath: string, source: string): ModuleLocation {
  const [head = '', ...rest] = source.replace(/^::/, '').split('::');
  const resolveSegment = (path: string, name: string) =>
    name === 'super' ? findParentModule(layout, path) : name === 'self' ? path : findChildModule(layout, path, name);
  const [localModule, crate] = [resolveSegment(importerPath, head), findCrateByName(layout, head)];
  // A file beside the importer, such as another benchmark, hides a crate of its name only if it is declared as a module.
  const prefersCrate =
    !localModule ||
    (crate && !new RegExp(`\\bmod ${RegExp.escape(head)}\\b`).test(layout.index.readText(importerPath) ?? ''));
  let path = head === 'crate' ? findCrateRoot(layout, importerPath) : prefersCrate ? crate : localModule;
  if (!path) return { files: [] };
  for (let next = rest[0] && resolveSegment(path, rest[0]); next; next = rest[0] && resolveSegment(path, rest[0])) {
    path = next;
    rest.shift();
  }
  return { files: [path], rest };
}

export const rustModuleSystem: ModuleSystem = {
  resolveSpecifier: locateRustModule,
  getSubmoduleSpecifier: (source, name) => (source ? `${source}::${name}` : name),
};
