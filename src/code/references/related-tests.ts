import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { getFileRole } from '../search/file-role.ts';
import { findCallSites, isTooCommonToFollow } from './callers.ts';
import { getModuleSystem, listImplicitlyVisibleFiles, resolveImportedFiles } from './modules/index.ts';
import { getBaseName, getParentDirectory, sortByProximity } from './modules/layout.ts';
import type { Reference } from './reference.ts';

const MAX_HOPS = 3;
const MAX_VISITS = 12;
const MAX_TEST_FILES = 150;
const INDIRECT_TIMEOUT_MS = 3000;

export async function findEnclosingTest(index: CodeIndex, { path, line }: Reference): Promise<Declaration | undefined> {
  const declarations = (await index.getParseResult(path))?.declarations ?? [];
  return declarations.findLast((entry) => entry.kind === 'test' && entry.firstLine <= line && line <= entry.lastLine);
}

/**
 * Finds the tests that call `declaration`. If none is resolved, searches its callers breadth-first, up to `MAX_HOPS`.
 */
async function findCallingTests(index: CodeIndex, path: string, declaration: Declaration): Promise<Reference[]> {
  const tests: Reference[] = [];
  const visited = new Set([`${path}\0${declaration.nameStart}`]);
  let frontier = [{ path, declaration }];
  const deadline = performance.now() + INDIRECT_TIMEOUT_MS;
  for (let hop = 0; hop < MAX_HOPS && !tests.some(({ resolved }) => resolved); hop++) {
    const nextFrontier: typeof frontier = [];
    for (const target of frontier) {
      if (hop > 0 && performance.now() > deadline) break;
      if (hop > 0 && (await isTooCommonToFollow(index, target.path, target.declaration))) continue;
      for (const caller of await findCallSites(index, target.path, target.declaration)) {
        const test = await findEnclosingTest(index, caller);
        const isTest = test !== undefined || getFileRole(caller.path) === 'test';
        if (isTest && (caller.resolved || hop === 0))
          tests.push({ ...caller, declaration: test ?? caller.declaration });
        const key = `${caller.path}\0${caller.declaration?.nameStart}`;
        if (isTest || !caller.resolved || !caller.declaration || visited.has(key) || visited.size > MAX_VISITS)
          continue;
        visited.add(key);
        nextFrontier.push({ path: caller.path, declaration: caller.declaration });
      }
    }
    frontier = nextFrontier;
  }
  return tests;
}

/** Returns `cache` for cache.ts, cache/index.ts, cache.test.ts and test_cache.py, and `Cache` for CacheTest.java. */
function getTestSubjectName(path: string): string {
  const stem = getBaseName(path).replace(/\..*|^tests?_|[_-](tests?|spec)(?=\.)|(?<=[a-z])(Tests?|Spec)(?=\.)/g, '');
  return /^(index|mod|lib|__init__|tests?)$/.test(stem) ? getBaseName(getParentDirectory(path)) : stem;
}

/** Finds the test files that import `path` or are named after it, and the tests inside `path`. */
async function findTestFiles(index: CodeIndex, path: string): Promise<Reference[]> {
  const stem = getTestSubjectName(path);
  const isTest = (otherPath: string) =>
    otherPath !== path &&
    getFileRole(otherPath) === 'test' &&
    getModuleSystem(otherPath, index.readText) === getModuleSystem(path, index.readText);
  const sameStemPaths = [...index.files.keys()].filter(
    (otherPath) => otherPath.includes(stem) && getTestSubjectName(otherPath) === stem && isTest(otherPath),
  );
  const mentioningPaths = sortByProximity(index.findFilesMentioning(stem).filter(isTest), path).slice(
    0,
    MAX_TEST_FILES,
  );
  const inlineTests = (await index.getParseResult(path))?.declarations.filter(({ kind }) => kind === 'test') ?? [];
  const tests: Reference[] = inlineTests.map((declaration) => ({
    path,
    line: declaration.line,
    declaration,
    resolved: true,
  }));
  for (const otherPath of new Set([...sortByProximity(sameStemPaths, path), ...mentioningPaths])) {
    const imports = (await index.getParseResult(otherPath))?.imports ?? [];
    const matchingImport = imports.find((entry) => resolveImportedFiles(index, otherPath, entry).includes(path));
    const hasSameStem = sameStemPaths.includes(otherPath);
    const resolved =
      matchingImport !== undefined || (hasSameStem && listImplicitlyVisibleFiles(index, otherPath).includes(path));
    if (resolved || hasSameStem)
      tests.push({
        path: otherPath,
        line: matchingImport?.line ?? 1,
        resolved,
        isImport: matchingImport !== undefined,
      });
  }
  return tests;
}

export function findRelatedTests(index: CodeIndex, path: string, declaration?: Declaration): Promise<Reference[]> {
  return declaration ? findCallingTests(index, path, declaration) : findTestFiles(index, path);
}
