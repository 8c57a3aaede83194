// Module systems of languages whose top-level names share one global namespace.
import {
  getParentDirectory,
  joinRelativePath,
  type ModuleSystem,
  type ProjectLayout,
  sortByProximity,
} from './layout.ts';

const createFileLister = (pathPattern: RegExp) => (layout: ProjectLayout) =>
  layout.getOrCompute(pathPattern.source, () =>
    [...layout.index.files.keys()].filter((path) => pathPattern.test(path)),
  );

export const cModuleSystem: ModuleSystem = {
  resolveSpecifier: (layout, importerPath, source) => ({
    files: layout.findFirstExisting([
      joinRelativePath(getParentDirectory(importerPath), source),
      ...sortByProximity(layout.findBySuffix(source), importerPath),
    ]),
  }),
  listVisibleFiles: createFileLister(/\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inl|ipp|tpp)$/),
};

export const rubyModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, importerPath, source) {
    const name = source.replace(/(\.rb)?$/, '.rb');
    if (source.startsWith('.'))
      return { files: layout.findFirstExisting([joinRelativePath(getParentDirectory(importerPath), name)]) };
    const candidatePaths = ['lib', 'test', 'spec'].flatMap((directory) => layout.findBySuffix(`${directory}/${name}`));
    return { files: layout.findFirstExisting([...sortByProximity(candidatePaths, importerPath), name]) };
  },
  listVisibleFiles: createFileLister(/\.rb$/),
};

/** SwiftPM has one directory per target. Returns '' for other layouts, such as an Xcode project. */
const getSwiftTarget = (path: string) => /(?:^|\/)(?:Sources|Tests)\/([^/]+)\//.exec(path)?.[1] ?? '';
const listSwiftFiles = (layout: ProjectLayout, target: string) =>
  layout.getFileGroup('swift target', (path) => (path.endsWith('.swift') ? [getSwiftTarget(path)] : []), target);

export const swiftModuleSystem: ModuleSystem = {
  resolveSpecifier: (layout, _importerPath, source) => ({ files: listSwiftFiles(layout, source.split('.')[0] ?? '') }),
  listVisibleFiles: (layout, importerPath) =>
    [...new Set([getSwiftTarget(importerPath), ''])].flatMap((target) => listSwiftFiles(layout, target)),
};
