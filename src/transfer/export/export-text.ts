import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { formatAnchor } from '../../anchors/index.ts';
import { getTypeRule, isReviewed, openMemoryService, type StoredMemory } from '../../memory/index.ts';
import { CtxosError, readIfExists, writeAtomic } from '../../platform/index.ts';
import { estimateTokens } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { listHandKeptFacts } from './hand-kept-facts.ts';
import { CURSOR_FRONTMATTER, renderExportedFacts, withExportBlock } from './instruction-file.ts';
import {
  createNothingToExportError,
  type ExportRequest,
  formatWithheldCounts,
  recordExport,
  resolveOutputPath,
  selectMemoriesForExport,
} from './selection.ts';

const DEFAULT_FILE_BY_TARGET = {
  agents: 'AGENTS.md',
  claude: 'CLAUDE.md',
  cursor: '.cursor/rules/ctxos.mdc',
  text: undefined,
};
const DEFAULT_FILE_TOKENS = 2000;
/** About 1,500 characters, the limit of chat products' custom instructions. */
const DEFAULT_TEXT_TOKENS = 350;

export interface InstructionExport {
  /** The output file as the user named it, or the target's default. Undefined if the text is only printed. */
  readonly name: string | undefined;
  /** Absolute. */
  readonly path: string | undefined;
  readonly dryRun: boolean;
  /** Memory ids, and `file:line` for the hand-written statements of the core files. */
  readonly ids: string[];
  readonly tokens: number;
  readonly text: string;
  /** The number of excluded memories, by reason. */
  readonly withheld: Record<string, number>;
}

export async function exportInstructionText(
  request: ExportRequest,
  target: keyof typeof DEFAULT_FILE_BY_TARGET,
  context: OperationContext,
): Promise<InstructionExport> {
  if (
    !request.update ||
    !request.share ||
    request.retainUntil ||
    request.chats ||
    request.pending ||
    /\.zip$/i.test(request.file ?? '')
  ) {
    throw new CtxosError(
      'bad_input',
      'Terms, chats, pending memory and FILE.zip apply only to a bundle. Omit either them or --to.',
    );
  }
  const defaultFile = DEFAULT_FILE_BY_TARGET[target];
  const name = request.file ?? defaultFile;
  const path = name && resolveOutputPath(context, request.file ?? join(context.base.root, name));
  const memoryService = await openMemoryService(context);
  const { memories, withheld } = selectMemoriesForExport(memoryService, request, (memory) => {
    if (memory.status !== 'active') return memory.status === 'pending' ? 'waits for review' : memory.status;
    if (memory.file) return 'artifact';
    if (memory.terms?.retain_until || memory.terms?.update === false) return "plain text can't carry its terms";
    return name && memory.sources.some(({ resource }) => resource.startsWith(`${name}:`))
      ? `it came from ${name}`
      : undefined;
  });
  const scoreMemory = (memory: StoredMemory) =>
    getTypeRule(memoryService.policy, memory.type).weight * memory.confidence * (isReviewed(memory) ? 1.25 : 1);
  memories.sort(
    (a, b) => scoreMemory(b) - scoreMemory(a) || a.created.localeCompare(b.created) || a.id.localeCompare(b.id),
  );
  const handKeptFacts = listHandKeptFacts(context.base, request);
  const facts = [
    ...handKeptFacts.filter(({ type }) => type === 'identity'),
    ...memories.map((memory) => ({ ...memory, about: memory.anchors.map(formatAnchor) })),
    ...handKeptFacts.filter(({ type }) => type !== 'identity'),
  ];
  const { text, ids } = renderExportedFacts(
    facts,
    request.budget ?? (defaultFile ? DEFAULT_FILE_TOKENS : DEFAULT_TEXT_TOKENS),
    defaultFile !== undefined,
  );
  if (ids.length < facts.length) withheld['over the budget (--budget)'] = facts.length - ids.length;

  const existingBytes = path ? readIfExists(path) : undefined;
  // With no facts to export, a block from an earlier export must still be emptied.
  if (ids.length === 0 && !existingBytes?.includes('<!-- ctxos export: begin'))
    throw createNothingToExportError(withheld);
  if (existingBytes && !defaultFile && !request.force)
    throw new CtxosError('exists', `${name} already exists. Choose another name, or add --force.`);
  if (existingBytes?.includes(0)) throw new CtxosError('not_utf8', `${name} is UTF-16 or binary. Save it as UTF-8.`);
  const { dryRun } = request;
  if (!dryRun) {
    const bytes = defaultFile
      ? withExportBlock(existingBytes ?? Buffer.from(target === 'cursor' ? CURSOR_FRONTMATTER : ''), text)
      : `${text}\n`;
    if (path) {
      mkdirSync(dirname(path), { recursive: true });
      writeAtomic(path, bytes);
    }
    const exportedIds = new Set(ids);
    await recordExport(
      memoryService,
      path ?? 'text printed for pasting',
      memories.filter(({ id }) => exportedIds.has(id)),
    );
  }
  // The printed text is pasted elsewhere, so the notes go to the progress stream.
  if (!path) for (const line of formatWithheldCounts(withheld)) context.progress(line);
  return { name, path, dryRun, ids, tokens: Math.round(estimateTokens(text)), text, withheld };
}
