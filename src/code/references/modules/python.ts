import {
  getParentDirectory,
  joinRelativePath,
  listAncestorDirectories,
  type ModuleSystem,
  type ProjectLayout,
  sortByProximity,
} from './layout.ts';

const listModuleCandidates = (stem: string) => [
  joinRelativePath(stem, '__init__.py'),
  `${stem}.py`,
  joinRelativePath(stem, '__init__.pyi'),
  `${stem}.pyi`,
];

/** Estimates whether `directory` is on `sys.path` when `importerPath` runs. */
function isOnSearchPath(layout: ProjectLayout, directory: string, importerPath: string): boolean {
  if (directory && layout.has(joinRelativePath(directory, '__init__.py'))) return false;
  const isProject = ['pyproject.toml', 'setup.py', 'setup.cfg'].some((name) =>
    layout.has(joinRelativePath(directory, name)),
  );
  return (
    isProject || /(^|\/)(src|lib|python)$/.test(directory) || listAncestorDirectories(importerPath).includes(directory)
  );
}

export const pythonModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, importerPath, source) {
    const leadingDotCount = source.search(/[^.]|$/);
    const stem = source.slice(leadingDotCount).replaceAll('.', '/');
    if (leadingDotCount > 0)
      return {
        files: layout.findFirstExisting(
          listModuleCandidates(
            joinRelativePath(getParentDirectory(importerPath), '../'.repeat(leadingDotCount - 1), stem),
          ),
        ),
      };
    const candidatePaths = listModuleCandidates(stem).flatMap((suffix) =>
      layout
        .findBySuffix(suffix)
        .filter((path) => isOnSearchPath(layout, joinRelativePath(path.slice(0, -suffix.length)), importerPath)),
    );
    return { files: sortByProximity(candidatePaths, importerPath).slice(0, 1) };
  },
  getSubmoduleSpecifier: (source, name) => (source.endsWith('.') ? source + name : `${source}.${name}`),
};
