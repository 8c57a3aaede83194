import { posix } from 'node:path';
import { toIsoTimestamp } from '../../memory/index.ts';
import { findTitle, toJsonString } from '../../text/index.ts';
import { readEntryText } from '../source/entry.ts';
import { extractFrontMatter, parseCommaList, parseSourceBlocks, parseSourceDocument } from '../source/markdown.ts';
import type { Importer } from './importer.ts';
import { extractNotes, inferMemoryType, isMarkdownPath } from './notes.ts';

// A checkbox and a link start with a bracket too.
const OBSERVATION = /^\s*[-*] \[(?![ xX-]\])([^[\]()\n]+)\] +(\S.*)$/m;
const RELATION = /^\s*[-*] (?:"([^"\n]+)" |([\w-]+) )?\[\[([^\]\n]+)\]\]( \(.*\))?[ \t]*$/m;

// A static site's page also has a permalink, but an absolute one.
const hasPermalink = (head: string) => /^permalink: *[^/ ]/m.test(extractFrontMatter(head));

export const basicMemoryImporter: Importer = {
  name: 'basic-memory',
  isAuthoritative: true,
  canRead: ({ path, head }) =>
    isMarkdownPath(path) &&
    (hasPermalink(head) || [OBSERVATION, RELATION].some((pattern) => pattern.test(head.replaceAll('\u00a0', ' ')))),
  hasDistinctiveMarker: ({ head }) => hasPermalink(head),
  async *read(file) {
    const document = parseSourceDocument(await readEntryText(file));
    const { meta, body, bodyLine } = document;
    const subject = toJsonString(meta.title) || findTitle(body) || posix.parse(file.path).name;
    const [tags, created] = [parseCommaList(meta.tags), toIsoTimestamp(meta.created)];
    const proseLines = body.split('\n');
    for (const block of parseSourceBlocks(body, bodyLine).filter(({ kind }) => kind === 'bullet')) {
      for (const [offset, line] of block.text.split('\n').entries()) {
        const note = { kind: 'note', source: `${file.label}:${block.line + offset}`, created } as const;
        const [, category = '', observation] = line.match(OBSERVATION) ?? [];
        const [, quotedRelation, unquotedRelation, target, context = ''] = line.match(RELATION) ?? [];
        if (observation) {
          const inlineTags = [...observation.matchAll(/(?<!\S)#(\p{L}[\p{L}\p{N}_-]*)/gu)].map(([, tag = '']) => tag);
          yield {
            ...note,
            type: inferMemoryType(observation, [category]),
            text: `${subject}: ${observation}`,
            tags: [...tags, category, ...inlineTags],
          };
        } else if (target) {
          const relation = (quotedRelation ?? unquotedRelation ?? 'links_to').replaceAll('_', ' ');
          yield { ...note, type: 'relationship', text: `${subject} ${relation} ${target}${context}`, tags };
        } else continue;
        proseLines[block.line + offset - bodyLine] = '';
      }
    }
    yield* extractNotes({ body: proseLines.join('\n'), bodyLine }, file.label, { subject, tags, created });
  },
};
