import { posix } from 'node:path';
import { CtxosError, toCtxosError } from '../../platform/index.ts';
import { isBinary, splitLines, truncateText } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { isNotebookPath } from '../languages/notebook.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { planRename } from '../references/rename.ts';
import { assertFileSizeAllowed, decodeSourceText, formatLocation, isSecretFile } from '../source-text.ts';
import { type ParsedFile, parseFileText } from '../targets/parsed-file.ts';
import { resolveProjectPath } from '../targets/project-path.ts';
import { isGlob } from '../targets/resolve-targets.ts';
import { findSlotDeclaration, isSlotCurrent, type SlotStore } from '../targets/slots.ts';
import { selectUniqueDeclaration } from '../targets/symbol-selector.ts';
import { assertNoMasksWritten } from './credential-edits.ts';
import { type Edit, type EditKind, getEditKind } from './edit.ts';
import { EditReportRecorder, type PlannedSplice, type SplicedFile } from './edit-reports.ts';
import type { FileEntry } from './file-entry.ts';
import { planFileInsertion } from './file-insertion.ts';
import { createReplaceSplices } from './find-replace.ts';
import { findGlobMatches } from './glob-replace.ts';
import type { EditFailure } from './held-edits.ts';
import { findImportRewrites, type VacatedPath } from './import-rewrites.ts';
import { EMPTY_NOTEBOOK, isNotebook, planCellEdit, spliceNotebook } from './notebook-edit.ts';
import { createRegexSplices } from './regex-replace.ts';
import { type Splice, spliceBytes } from './splice.ts';
import { StagedChanges } from './staged-changes.ts';
import { StagedProject } from './staged-project.ts';
import { planSymbolEdit } from './symbol-edit.ts';
import { createRenameSplices, type StagedRename } from './symbol-rename.ts';
import { createWordSplices } from './word-rename.ts';

/** The services that `EditPlanner` calls. */
export interface PlannerDependencies {
  readonly slots: SlotStore;
  reapplyChange(staged: StagedChanges, id: string): void;
  throwMissingFile(path: string): Promise<never>;
  assertWritable(inputPath: string): Promise<void>;
  openIndex(): Promise<CodeIndex>;
}

const MAX_SHOWN_LINES = 60;
const MAX_FAILURES = 5;

const formatEntryKind = ({ kind }: FileEntry) => (kind === 'folder' ? 'directory' : kind);

/** Stages edits in order, each on the result of the previous ones. It writes no files. */
export class EditPlanner {
  readonly staged: StagedChanges;
  readonly reports = new EditReportRecorder();
  readonly renames: StagedRename[] = [];
  /** The new name of each word that was renamed by location. */
  readonly renamedWords = new Map<string, string>();
  readonly vacatedPaths: VacatedPath[] = [];
  /** The number of files whose imports were rewritten. */
  importerCount = 0;
  private readonly base: Base;
  private readonly dependencies: PlannerDependencies;

  constructor(base: Base, dependencies: PlannerDependencies) {
    this.base = base;
    this.dependencies = dependencies;
    this.staged = new StagedChanges(base.root);
  }

  /** Returns the edits that were refused. It continues after a refusal, so that one reply can name them all. */
  async addEdits(edits: readonly Edit[]): Promise<EditFailure[]> {
    const failures: EditFailure[] = [];
    for (const [index, edit] of edits.entries()) {
      try {
        for (const path of [edit.path ?? [], edit.moveTo ?? []].flat()) await this.dependencies.assertWritable(path);
        await this.addEdit(edit, getEditKind(edit));
      } catch (error) {
        if (edits.length === 1) throw error;
        if (failures.push({ index, error: toCtxosError(error) }) === MAX_FAILURES) break;
      }
    }
    if (failures.length > 0) return failures;
    await this.rewriteImports();
    assertNoMasksWritten(this.staged);
    return [];
  }

  private async addEdit(edit: Edit, kind: EditKind): Promise<void> {
    if (edit.reapply !== undefined) return this.dependencies.reapplyChange(this.staged, edit.reapply);
    if (edit.find !== undefined && edit.rename !== undefined)
      return this.renameWord(edit.find, edit.rename, edit.at ?? [edit.path ?? '']);
    const [, inputPath = '', symbol = edit.symbol] = edit.path?.match(/^(.+\.\w+)#([^/]+)$/) ?? ['', edit.path];
    if (edit.slot === undefined && symbol === undefined) {
      if (kind === 'delete' || kind === 'moveTo') return this.moveOrDelete(inputPath, edit.moveTo);
      if (edit.content !== undefined)
        return this.writeContent(resolveProjectPath(this.base, inputPath).path, edit.content);
      const { path } = resolveProjectPath(this.base, inputPath);
      if (edit.find !== undefined && isGlob(path) && !this.staged.get(path)) return this.replaceInGlob(path, edit);
      return this.editText(path, undefined, edit);
    }
    getEditKind({ ...edit, symbol });
    const [path, declaration] =
      edit.slot === undefined
        ? await this.resolveSelector(inputPath, symbol ?? '')
        : await this.resolveSlot(edit.slot, edit.path);
    if (edit.rename !== undefined) return this.renameSymbol(path, declaration, edit.rename);
    return this.editText(path, declaration, edit);
  }

  private async requireTextFile(path: string): Promise<FileEntry> {
    const entry = this.staged.get(path) ?? (await this.dependencies.throwMissingFile(path));
    if (entry.kind !== 'file')
      throw new CtxosError('bad_path', `${path || '.'} is a ${formatEntryKind(entry)}, not a file.`);
    if (isBinary(entry.bytes))
      throw new CtxosError(
        'binary_file',
        `${path} is binary or UTF-16 and cannot be edited as text. Use content, or a command.`,
      );
    return entry;
  }

  private parseEntry(path: string, entry: FileEntry): Promise<ParsedFile> {
    return parseFileText(this.base, path, decodeSourceText(path, entry.bytes));
  }

  private async resolveSelector(inputPath: string, selector: string): Promise<[string, Declaration]> {
    const { path } = resolveProjectPath(this.base, inputPath);
    return [
      path,
      selectUniqueDeclaration(
        path,
        (await this.parseEntry(path, await this.requireTextFile(path))).declarations,
        selector,
      ),
    ];
  }

  private async resolveSlot(slotId: string, expectedPath: string | undefined): Promise<[string, Declaration]> {
    const slot = this.dependencies.slots.get(slotId);
    const { path } = resolveProjectPath(this.base, slot.path);
    const staleSlotError = new CtxosError('stale_slot', `${slot.name} no longer exists in ${path}. Explore again.`);
    if (expectedPath && resolveProjectPath(this.base, expectedPath).path !== path) {
      throw new CtxosError('bad_input', `S${slot.number} is ${slot.name} in ${path}, not in ${expectedPath}.`);
    }

    const diskEntry = this.staged.getOriginal(path);
    const file = diskEntry && (await this.parseEntry(path, diskEntry));
    const diskDeclaration = file && findSlotDeclaration(slot, file);
    if (!file || !diskDeclaration) throw staleSlotError;
    if (!isSlotCurrent(slot, file, diskDeclaration)) {
      const lines = splitLines(file.text).slice(diskDeclaration.firstLine - 1, diskDeclaration.lastLine);
      const code = lines.slice(0, MAX_SHOWN_LINES).map((line) => truncateText(line, 200));
      if (lines.length > code.length) code.push(`… inspect S${slot.number} for the rest`);
      this.dependencies.slots.recordVersion(slot.number, file, diskDeclaration);
      throw new CtxosError(
        'stale_slot',
        `${slot.name} has changed since you read it. Current code:\n[S${slot.number}] ${formatLocation(path, diskDeclaration)}\n${code.join('\n')}`,
      );
    }

    const currentPath = this.staged.moves.get(path) ?? path;
    const stagedDeclaration = findSlotDeclaration(
      slot,
      await this.parseEntry(currentPath, await this.requireTextFile(currentPath)),
    );
    if (!stagedDeclaration) throw staleSlotError;
    return [currentPath, stagedDeclaration];
  }

  /** Plans an insertion, or the replacement or removal of `declaration`. */
  private async planCodeEdit(
    path: string,
    entry: FileEntry,
    declaration: Declaration | undefined,
    edit: Edit,
  ): Promise<PlannedSplice> {
    const parseText = (text: string) => parseFileText(this.base, path, text);
    const text = decodeSourceText(path, entry.bytes);
    if (declaration?.kind === 'section' && isNotebookPath(path))
      return { splice: planCellEdit(text, declaration, edit) };
    return declaration
      ? planSymbolEdit(await parseText(text), declaration, edit, parseText)
      : planFileInsertion(text, edit, parseText);
  }

  private applySplices(path: string, entry: FileEntry, splices: readonly Splice[]): void {
    const sizeDelta = splices.reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
    assertFileSizeAllowed(path, entry.bytes.length + sizeDelta);
    const spliceFile = isNotebook(path, entry.bytes) ? spliceNotebook : spliceBytes;
    this.staged.set(path, { ...entry, bytes: spliceFile(path, entry.bytes, splices) });
  }

  private async applySplicedFiles(files: readonly SplicedFile[]): Promise<void> {
    for (const { path } of files) await this.dependencies.assertWritable(path);
    for (const { path, entry, splices } of files) this.applySplices(path, entry, splices);
  }

  private async editText(path: string, declaration: Declaration | undefined, edit: Edit): Promise<void> {
    const entry = await this.requireTextFile(path);
    if (edit.find === undefined) {
      const { splice, placement } = await this.planCodeEdit(path, entry, declaration, edit);
      this.applySplices(path, entry, [splice]);
      if (placement) this.reports.addPlacement({ path, entry, splices: [splice] }, placement);
      return;
    }
    const text = decodeSourceText(path, entry.bytes);
    const [start, end] = [declaration?.docStart ?? 0, declaration?.end ?? text.length];
    const isQuotable = !isSecretFile(path, entry.bytes);
    const scope = { path, text, start, end, symbol: declaration?.qualifiedName, isQuotable };
    const createSplices = edit.regex ? createRegexSplices : createReplaceSplices;
    const splices = createSplices(scope, edit.find, edit.replace ?? '', edit.all === true);
    this.applySplices(path, entry, splices);
    if (edit.regex) this.reports.addMatches([{ path, entry, splices }], []);
  }

  private async replaceInGlob(glob: string, edit: Edit): Promise<void> {
    const { files, skippedPaths } = await findGlobMatches(await this.dependencies.openIndex(), this.staged, glob, edit);
    await this.applySplicedFiles(files);
    this.reports.addMatches(files, skippedPaths);
  }

  private writeContent(path: string, content: string): void {
    const entry = this.staged.get(path);
    if (entry && entry.kind !== 'file')
      throw new CtxosError('bad_path', `${path || '.'} is a ${formatEntryKind(entry)}, not a file.`);
    const isNotebookJson = isNotebookPath(path) && /^\s*\{/.test(content);
    if (isNotebookJson && !isNotebook(path, Buffer.from(content)))
      throw new CtxosError(
        'bad_input',
        `content is not a valid notebook. Pass cells as inspect shows them, or valid JSON.`,
      );
    if (isNotebookPath(path) && !isNotebookJson) {
      const notebook =
        entry && isNotebook(path, entry.bytes)
          ? entry
          : { kind: 'file' as const, mode: entry?.mode, bytes: EMPTY_NOTEBOOK };
      this.applySplices(path, notebook, [
        { start: 0, end: decodeSourceText(path, notebook.bytes).length, text: content },
      ]);
    } else if (entry && !isNotebookJson && !isBinary(entry.bytes) && !/^\ufeff|\r\n/.test(content)) {
      // The file's line endings and byte order mark are preserved, unless `content` has an explicit BOM or CRLF.
      this.applySplices(path, entry, [{ start: 0, end: decodeSourceText(path, entry.bytes).length, text: content }]);
    } else {
      this.staged.set(path, {
        kind: 'file',
        bytes: Buffer.from(content),
        mode: (entry ?? this.staged.getOriginal(path))?.mode,
      });
    }
  }

  /** Moves a file, link or directory to `destination`, or deletes it if `destination` is undefined. */
  private async moveOrDelete(inputPath: string, destination: string | undefined): Promise<void> {
    const resolvePath = (path: string) => resolveProjectPath(this.base, path, { keepLastLink: true }).path;
    const sourcePath = resolvePath(inputPath);
    if (sourcePath === '') throw new CtxosError('bad_path', 'The base itself cannot be moved or deleted.');
    if (!this.staged.get(sourcePath)) await this.dependencies.throwMissingFile(sourcePath);
    const paths = this.staged.listSubtree(sourcePath).map(resolvePath);
    if (destination === undefined) {
      for (const path of paths) this.staged.set(path, undefined);
      this.vacatedPaths.push({ from: sourcePath });
      return;
    }
    const targetPath = resolvePath(
      /[/\\]$/.test(destination) ? destination + sourcePath.split('/').at(-1) : destination,
    );
    if (this.staged.get(targetPath))
      throw new CtxosError(
        'exists',
        `${targetPath || '.'} already exists. Pass the full new path, or delete it in an earlier edit.`,
      );
    if (targetPath.startsWith(`${sourcePath}/`))
      throw new CtxosError('bad_path', `${sourcePath} cannot be moved into itself.`);
    for (const path of paths) this.staged.move(path, targetPath + path.slice(sourcePath.length));
    this.vacatedPaths.push({ from: sourcePath, to: targetPath });
  }

  /** References are resolved in the files on disk, and then located in the result of earlier edits. */
  private async renameSymbol(path: string, stagedDeclaration: Declaration, newName: string): Promise<void> {
    const index = await this.dependencies.openIndex();
    const originalPath = this.staged.getOriginalPath(path);
    const parseResult = await index.getParseResult(originalPath);
    if (!parseResult && this.staged.getOriginal(originalPath))
      throw new CtxosError('cannot_rename', `${path} is ignored or minified, so its references are unknown. Use find.`);
    const { name: oldName, qualifiedName, signature } = stagedDeclaration;
    // An earlier edit may have renamed the symbol's owner.
    const toStagedName = (name: string) => this.renames.find((rename) => rename.oldName === name)?.newName ?? name;
    const candidates = (parseResult?.declarations ?? []).filter(
      (candidate) =>
        candidate.name === oldName &&
        [candidate.qualifiedName, candidate.qualifiedName.replace(/[^.]+(?=\.)/g, toStagedName)].includes(
          qualifiedName,
        ),
    );
    const declaration = candidates.find((candidate) => candidate.signature === signature) ?? candidates[0];
    if (!declaration)
      throw new CtxosError(
        'conflict',
        `An earlier edit of ${path} conflicts with the rename. Rename in a separate change.`,
      );
    const rename = { oldName, newName, plan: await planRename(index, originalPath, declaration, newName) };
    const { fileName } = rename.plan;
    const movedPath = fileName && posix.join(posix.dirname(path), fileName);
    if (movedPath && this.staged.get(movedPath))
      throw new CtxosError('exists', `Cannot rename ${oldName}: its file would become ${movedPath}, which exists.`);
    await this.applySplicedFiles(createRenameSplices(this.staged, rename));
    this.staged.recordRename({ from: path, to: path, symbol: qualifiedName, renamed: newName });
    if (movedPath) this.staged.move(path, movedPath);
    for (const { from, to } of rename.plan.moduleMoves) {
      if (this.staged.get(to))
        throw new CtxosError('exists', `Cannot rename ${oldName}: ${from} would become ${to}, which exists.`);
      for (const filePath of this.staged.listSubtree(from))
        this.staged.move(filePath, to + filePath.slice(from.length));
    }
    this.renames.push(rename);
  }

  private async renameWord(word: string, newName: string, locations: readonly string[]): Promise<void> {
    const project = new StagedProject(await this.dependencies.openIndex(), this.staged);
    await this.applySplicedFiles(createWordSplices(project, word, newName, locations));
    this.renamedWords.set(word, newName);
  }

  /** Runs after all edits, so that those which fix an import themselves still find its old text. */
  private async rewriteImports(): Promise<void> {
    if (!this.vacatedPaths.some(({ to }) => to !== undefined)) return;
    const project = new StagedProject(await this.dependencies.openIndex(), this.staged);
    const files = await findImportRewrites(project, this.vacatedPaths);
    await this.applySplicedFiles(files);
    this.importerCount = files.length;
  }
}
