// Accounts for what a change renames, moves and removes: it reports each mention that remains.
import { posix } from 'node:path';
import type { OperationContext } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import { parseFileEntry } from './change-events.ts';
import { createDeletionReport, type DeletionReport, type RemovedDeclaration } from './deleted-symbols.ts';
import type { FileChange } from './file-change.ts';
import { createPathReport, type PathReport } from './path-mentions.ts';
import type { EditPlanner } from './planner.ts';
import { StagedProject } from './staged-project.ts';
import { createRenameReport, type RenameReport } from './symbol-rename.ts';

export type RefactorReport = RenameReport | PathReport | DeletionReport;

/** Bounds the files that are parsed to find removed declarations. */
const MAX_PARSED_FILES = 100;
const SHEBANG_BYTES = 256;
const UNREFERENCED_KINDS = ['test', 'section', 'impl'];

const isLocal = ({ parent }: Declaration, declarations: readonly Declaration[]) =>
  /^(function|method|test)$/.test(declarations[parent]?.kind ?? '');

/** Lists the outermost declarations that `changes` remove, other than by a rename. */
async function listRemovedDeclarations(
  context: OperationContext,
  changes: readonly FileChange[],
  renamedNames: ReadonlySet<string>,
): Promise<RemovedDeclaration[]> {
  const removed: Omit<RemovedDeclaration, 'newPaths'>[] = [];
  const newPathsByName = new Map<string, string[]>();
  for (const { path, movedFrom = path, before, after } of changes) {
    const oldDeclarations = (await parseFileEntry(context, movedFrom, before))?.declarations ?? [];
    const newFile = await parseFileEntry(context, path, after);
    const oldNames = new Set(oldDeclarations.map(({ qualifiedName }) => qualifiedName));
    // A Go file that moves to another directory leaves its package.
    const leavesPackage = path.endsWith('.go') && posix.dirname(path) !== posix.dirname(movedFrom);
    const newNames = new Set(leavesPackage ? [] : newFile?.declarations.map(({ qualifiedName }) => qualifiedName));
    for (const name of newNames) if (!oldNames.has(name)) newPathsByName.getOrInsert(name, []).push(path);
    const isRemoved = ({ kind, qualifiedName }: Declaration) => kind !== 'impl' && !newNames.has(qualifiedName);
    for (const declaration of new Map(oldDeclarations.map((entry) => [entry.qualifiedName, entry])).values()) {
      const parent = oldDeclarations[declaration.parent];
      if (!isRemoved(declaration) || UNREFERENCED_KINDS.includes(declaration.kind)) continue;
      if (declaration.qualifiedName.split('.').some((name) => renamedNames.has(name))) continue;
      if ((parent && parent.kind !== 'module' && isRemoved(parent)) || isLocal(declaration, oldDeclarations)) continue;
      removed.push({ path: movedFrom, declaration });
    }
  }
  return removed.map((entry) => ({ ...entry, newPaths: newPathsByName.get(entry.declaration.qualifiedName) ?? [] }));
}

/** Replaces each declaration with the index's, whose offsets include the CR of a CRLF. */
async function toIndexedDeclarations(project: StagedProject, removed: readonly RemovedDeclaration[]) {
  const results: RemovedDeclaration[] = [];
  for (const entry of removed) {
    const { path, declaration } = entry;
    const indexed = (await project.index.getParseResult(path))?.declarations.find(
      ({ qualifiedName }) => qualifiedName === declaration.qualifiedName,
    );
    const currentPath = project.staged.moves.get(path) ?? path;
    const imports = (await project.index.parseText(currentPath, project.readText(currentPath) ?? ''))?.imports ?? [];
    // A file that now imports the name still provides it.
    if (indexed && !imports.some(({ local }) => local === indexed.qualifiedName))
      results.push({ ...entry, declaration: indexed });
  }
  return results;
}

/** Call it before `changes` are written, since references are resolved in the files on disk. */
export async function listRefactorReports(
  context: OperationContext,
  { staged, renames, renamedWords, vacatedPaths }: EditPlanner,
  changes: readonly FileChange[],
  openIndex: () => Promise<CodeIndex>,
): Promise<RefactorReport[]> {
  const sourceChanges = changes.filter(({ path, before, after }) =>
    detectGrammar(path, () => (before ?? after)?.bytes.toString('utf8', 0, SHEBANG_BYTES)),
  );
  const renamedNames = new Set([...renames.map(({ oldName }) => oldName), ...renamedWords.keys()]);
  const removed = sourceChanges.some(({ before }) => before)
    ? await listRemovedDeclarations(context, sourceChanges.slice(0, MAX_PARSED_FILES), renamedNames)
    : [];
  if (renames.length === 0 && removed.length === 0 && vacatedPaths.length === 0) return [];

  const project = new StagedProject(await openIndex(), staged);
  const reports: RefactorReport[] = renames.map((rename) => createRenameReport(project, rename));
  const pathReport = vacatedPaths.length > 0 ? await createPathReport(project, vacatedPaths) : undefined;
  if (pathReport) reports.push(pathReport);
  if (removed.length === 0) return reports;
  const deletionReport = await createDeletionReport(project, await toIndexedDeclarations(project, removed));
  const unparsedPaths = sourceChanges.slice(MAX_PARSED_FILES).flatMap(({ path, after }) => (after ? [] : path));
  const listedLines = new Set(pathReport?.mentions.map(({ path, line }) => `${path}:${line}`));
  return [
    ...reports,
    {
      ...deletionReport,
      mentions: deletionReport.mentions.filter(({ path, line }) => !listedLines.has(`${path}:${line}`)),
      uncheckedNames: [...deletionReport.uncheckedNames, ...unparsedPaths],
    },
  ];
}
