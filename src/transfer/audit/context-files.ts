import { toCtxosError } from '../../platform/index.ts';
import { estimateTokens } from '../../text/index.ts';
import { planImport } from '../import/import-plan.ts';
import type { Importer } from '../importers/importer.ts';
import { findRuleFileKind, findRuleIncludes, getRuleGlobs, MAX_INCLUDE_DEPTH } from '../importers/rule-files.ts';
import { BYTES_PER_MB, type ImportSource, readEntryText, type SourceEntry } from '../source/entry.ts';
import { parseSourceDocument, type SourceDocument } from '../source/markdown.ts';

const MAX_READ_BYTES = 16 * BYTES_PER_MB;

/** A file that stores persistent agent context. */
export interface ContextFile {
  readonly entry: SourceEntry;
  readonly kind: 'rules' | 'notes' | 'memory' | 'chats' | 'settings' | 'store';
  /** The tool that defines its format. */
  readonly tool: string;
  readonly owner: 'repository' | 'this machine' | 'your home';
  /** The tools that include the whole file in every request. */
  readonly loadedBy: Set<string>;
  /** Empty if the file could not be read. `fault` then holds the error. */
  readonly text: string;
  readonly fault?: string;
  readonly document: SourceDocument;
  readonly tokens: number;
}

const FORMATS: Record<string, [ContextFile['kind'], tool: string]> = {
  serena: ['notes', 'Serena'],
  cline: ['notes', 'Cline'],
  'claude-memory': ['notes', 'Claude Code'],
  'basic-memory': ['notes', 'Basic Memory'],
  markdown: ['notes', 'any tool'],
  okf: ['memory', 'Open Knowledge Format'],
  'memory-server': ['memory', 'MCP memory server'],
  mem0: ['memory', 'mem0'],
  letta: ['memory', 'Letta'],
};
const SETTINGS_FILE =
  /^(\.mcp\.json|opencode\.jsonc?|\.(cursor|vscode)\/mcp\.json|\.(claude|gemini)\/settings(\.local)?\.json|\.codex\/config\.toml)$/;
const STORE_TEXT_FILE = /^\.agent-context\/(?!artifacts\/).+\.(md|yaml)$/;

export async function readContextFile(
  entry: SourceEntry,
  attributes: Pick<ContextFile, 'kind' | 'tool' | 'owner'>,
): Promise<ContextFile> {
  const readResult = await readEntryText(entry, MAX_READ_BYTES).then(
    (text) => ({ text }),
    (error) => ({ text: '', fault: toCtxosError(error).message }),
  );
  const document = parseSourceDocument(attributes.kind === 'chats' ? '' : readResult.text);
  return { entry, ...attributes, ...readResult, document, tokens: estimateTokens(document.body), loadedBy: new Set() };
}

function classifyEntry(entry: SourceEntry, importer: Importer): [ContextFile['kind'], string] {
  if (importer.name === 'rules') return ['rules', findRuleFileKind(entry)?.tool ?? 'any tool'];
  return FORMATS[importer.name] ?? ['chats', importer.name];
}

/** Returns whether the file is in a subdirectory of a memory bank, such as its archive of finished tasks. */
export const isArchivedNote = ({ entry }: ContextFile) => /(^|\/)memory[-_]bank\/.+\//i.test(entry.path);

function isAlwaysLoaded({ entry, document }: ContextFile): boolean {
  const kind = findRuleFileKind(entry);
  return (
    kind !== undefined &&
    getRuleGlobs(entry, kind, document.meta).length === 0 &&
    (kind.isAlwaysLoaded?.(document.meta) ?? true)
  );
}

/** Finds the context files of a directory, and the tools that load each on every turn. */
export async function findContextFiles(source: ImportSource, getOwner: (entry: SourceEntry) => ContextFile['owner']) {
  const contextFiles = new Map<string, ContextFile>();
  /** A symbolic link and its target count as one file, which the tools of both load. */
  const registerFile = async (referencedEntry: SourceEntry, kind: ContextFile['kind'], tool: string) => {
    const entry = (referencedEntry.linkTarget && source.find(referencedEntry.linkTarget)) || referencedEntry;
    const contextFile =
      contextFiles.get(entry.path) ?? (await readContextFile(entry, { kind, tool, owner: getOwner(entry) }));
    contextFiles.set(entry.path, contextFile);
    return contextFile;
  };
  const markLoaded = async (contextFile: ContextFile, referencedEntry: SourceEntry, tool: string, depth: number) => {
    if (contextFile.loadedBy.has(tool)) return;
    contextFile.loadedBy.add(tool);
    for (const { entry } of depth > 0 ? findRuleIncludes(referencedEntry, contextFile.document, source) : []) {
      if (entry) await markLoaded(await registerFile(entry, 'rules', tool), entry, tool, depth - 1);
    }
  };

  const plan = await planImport(source, undefined, true);
  for (const { entry, importer } of plan.files) {
    const [kind, tool] = classifyEntry(entry, importer);
    const contextFile = await registerFile(entry, kind, tool);
    const depth = findRuleFileKind(entry)?.hasIncludes ? MAX_INCLUDE_DEPTH : 0;
    // Cline's standard rule loads the memory bank's top-level files at the start of each task.
    if (
      (importer.name === 'cline' && !isArchivedNote(contextFile)) ||
      (kind === 'rules' && isAlwaysLoaded({ ...contextFile, entry }))
    )
      await markLoaded(contextFile, entry, tool, depth);
  }
  const agentsFile = contextFiles.get(source.find('AGENTS.md')?.linkTarget ?? 'AGENTS.md');
  if (source.entries.some(({ path }) => path.startsWith('.cursor'))) agentsFile?.loadedBy.add('Cursor');
  if (contextFiles.has('AGENTS.override.md')) agentsFile?.loadedBy.delete('Codex');
  for (const entry of source.entries) {
    if (SETTINGS_FILE.test(entry.path)) await registerFile(entry, 'settings', 'editor');
    else if (STORE_TEXT_FILE.test(entry.path)) await registerFile(entry, 'store', 'ctxos');
  }
  return { contextFiles: [...contextFiles.values()], unreadable: plan.unreadable };
}
