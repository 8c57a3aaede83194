import { homedir } from 'node:os';
import { basename } from 'node:path';
import { ensurePrivateDirectory, getHomePath, withLock, writeAtomic } from '../platform/index.ts';
import {
  collectLineIndexes,
  type MarkdownDocument,
  parseOutline,
  redactSecrets,
  splitRawLines,
} from '../text/index.ts';
import { type Base, createOriginResolver, listActiveBases } from '../workspace/index.ts';
import { CORE_FILE_FORMAT_TAG } from './core-file-templates.ts';
import { toSanitizedLine } from './escape-markdown.ts';
import { evaluateOffloadMarker, formatOffsetTimestamp } from './freshness.ts';
import { getMeshIndexPath, hasBaseReference, type MeshNode, readMesh } from './mesh.ts';
import { readPersona } from './persona.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { parseState } from './state.ts';

const LINKING_FILES = ['README.md', 'STATE.md', 'MEMORY.md'];

function tryReadFile(base: Base, name: string): MarkdownDocument | undefined {
  try {
    return readStoreMarkdown(base, name, 2 ** 20);
  } catch {
    // One unreadable base must not hide the others. `ctxos status` in that base reports the error.
    return undefined;
  }
}

/** Extracts the persona's first text line, and the line that follows a `Scope` label or heading. */
function extractPersonaAndScope(readme: MarkdownDocument | undefined): { persona: string; scope: string } {
  const source = redactSecrets((readme ? readPersona(readme).fullText : '').slice(0, 8192)).text.replace(
    /\*\*|__/g,
    '',
  );
  const fencedLines = collectLineIndexes(parseOutline(source, { isLenient: true, isFragment: true }), 'fence');
  const text = splitRawLines(source)
    .filter((_line, index) => !fencedLines.has(index))
    .join('');
  const scopePattern = /(?:^#+ +scope *\n+|\bscope: *)(.+)/im;
  const persona = text.replace(scopePattern, '').match(/^[^#\n].*/m)?.[0] ?? '';
  return {
    persona: toSanitizedLine(persona.replace(/^[->] /, ''), 160),
    scope: toSanitizedLine(text.match(scopePattern)?.[1] ?? '', 160),
  };
}

async function buildMeshNode(base: Base, roots: readonly string[]): Promise<MeshNode> {
  const getOrigin = await createOriginResolver(base);
  const files = LINKING_FILES.map((name) => tryReadFile(base, name));
  const [readme, state] = files;
  const { stale = false, offloadedAt } = state ? parseState(state).freshness : {};
  const trustedText = LINKING_FILES.map(
    (name, index) => files[index] && getOrigin(name) === 'own' && files[index].getText(),
  ).join('\n');
  return {
    name: basename(base.root),
    root: base.root,
    origin: readme ? getOrigin('README.md') : 'own',
    ...extractPersonaAndScope(readme),
    lastOffload: offloadedAt === undefined ? null : formatOffsetTimestamp(offloadedAt),
    stale,
    references: roots.filter((root) => root !== base.root && hasBaseReference(trustedText, base.root, root, homedir())),
  };
}

export function formatMeshFreshness({ lastOffload, stale }: MeshNode): string {
  if (lastOffload === null) return stale ? 'stale' : 'no state';
  return `${stale ? 'stale' : 'fresh'}, offloaded ${lastOffload}`;
}

function formatMeshMarkdown(nodes: readonly MeshNode[]): string {
  const escapeCell = (text: string) => toSanitizedLine(text, 400).replace(/[\\|<[`]/g, '\\$&');
  const rows = nodes.map((node) => {
    const persona = node.origin === 'own' ? node.persona : `(not the user's text) ${node.persona}`;
    const cells = [node.name, node.root, persona, node.scope, formatMeshFreshness(node), node.references.join(', ')];
    return `| ${cells.map(escapeCell).join(' | ')} |`;
  });
  return `# Context mesh

${CORE_FILE_FORMAT_TAG}

Generated at ${formatOffsetTimestamp(Date.now())}; \`ctxos bases\` renews it. Other bases are read-only: link to them, don't copy.

| base | path | persona | scope | freshness | references |
| --- | --- | --- | --- | --- | --- |
${rows.join('\n')}
`;
}

/**
 * Rewrites CONTEXT-MESH.md and context-index.json. With `changedBase`, the other bases' nodes are reused unless the set
 * of bases has changed.
 */
export function regenerateMesh(changedBase?: Base): Promise<MeshNode[]> {
  return withLock(getHomePath('mesh.lock'), async () => {
    const bases = listActiveBases();
    const roots = bases.map(({ root }) => root);
    const cachedNodes = new Map(readMesh().map((node) => [node.root, node]));
    // Any base may already refer to a newly registered one, so a new base invalidates every node.
    const isSameSet = roots.length === cachedNodes.size && roots.every((root) => cachedNodes.has(root));
    const nodes: MeshNode[] = [];
    for (const base of bases) {
      const node =
        changedBase && isSameSet && base.root !== changedBase.mainRoot ? cachedNodes.get(base.root) : undefined;
      const stale = node?.lastOffload ? evaluateOffloadMarker(node.lastOffload, Date.now()).stale : node?.stale;
      nodes.push(node ? { ...node, stale: stale === true } : await buildMeshNode(base, roots));
    }
    ensurePrivateDirectory(getHomePath());
    writeAtomic(getMeshIndexPath(), `${JSON.stringify({ version: 1, bases: nodes }, null, 2)}\n`, { durable: false });
    writeAtomic(getHomePath('CONTEXT-MESH.md'), formatMeshMarkdown(nodes), { durable: false });
    return nodes;
  });
}
