import { createMemory, type Memory, type MemoryScope, parseMemory } from '../../memory/index.ts';
import { computeSha256 } from '../../platform/index.ts';
import type { ImportedNote } from '../importers/importer.ts';

export const IMPORT_AUTHOR = 'process:import';
const PROPOSAL_CONFIDENCE = 0.6;

/** Returns a deterministic id, so that a repeated import finds the existing memory. */
export const deriveMemoryId = (...parts: string[]) => `m_${computeSha256(parts.join('\0')).slice(0, 10)}`;

export function convertNoteToMemory(note: ImportedNote, scope: MemoryScope): Memory {
  const { type, text, tags, created, expires, isProposal } = note;
  return createMemory({
    type,
    text,
    tags: tags && [...new Set(tags)],
    scope,
    author: IMPORT_AUTHOR,
    created,
    // Retention is counted from the import time, or an old note would expire immediately.
    updated: new Date().toISOString(),
    expires,
    status: isProposal ? 'pending' : 'active',
    confidence: isProposal ? PROPOSAL_CONFIDENCE : undefined,
    // This file is excluded from git on purpose.
    sensitivity: /\.local\.md:\d+$/i.test(note.source) ? 'sensitive' : undefined,
    sources: [{ resource: note.source }],
    anchors: scope === 'base' ? note.about?.filter((glob) => !/^\/|\.\.\//.test(glob)).map((path) => ({ path })) : [],
  });
}

/** An imported file can claim any author or approval, so these are kept as metadata and are not trusted. */
export function stripAttestations(memory: Memory): Memory {
  const { author, verified, extra } = memory;
  const senderMetadata =
    author === 'human:unknown' ? {} : { 'x-ctxos-sender': { by: author, ...(verified.length > 0 && { verified }) } };
  return {
    ...memory,
    author: IMPORT_AUTHOR,
    verified: [],
    provisional: undefined,
    extra: { ...extra, ...senderMetadata },
  };
}

export function convertConceptToMemory(markdown: string, source: string, scope: MemoryScope): Memory {
  const concept = parseMemory(markdown, { path: source, scope });
  const description = typeof concept.extra.description === 'string' ? concept.extra.description : '';
  const text = concept.text || description || concept.title || '';
  // A memory file extracted from a bundle or a store is still untrusted.
  const requiresReview = concept.status === 'active' && /^x-ctxos-format:/m.test(markdown);
  return {
    ...stripAttestations(concept),
    id: deriveMemoryId(scope, source, text),
    text,
    status: requiresReview ? 'pending' : concept.status,
    sources: [...concept.sources, { resource: source }],
    supersedes: [],
    supersededBy: undefined,
    file: undefined,
  };
}
