// Finds the values of a Kubernetes Secret, whose keys can have any name.
import { readIndentedBlock, readQuoted } from './literals.ts';
import { getLinePrefix, matchAt, type Secret, type TextSpan } from './secret.ts';
import { isPlaceholder } from './values.ts';

const KIND_FIELD = /\bkind"?: ?["']?(\w+)/g;
const DATA_FIELD = /\b(?:data|stringData)(?::[ \t]*(?=\r?\n)|": ?\{)/g;
const YAML_ENTRY = /\s*["']?([\w.-]+)["']?:[ \t]+([^\r\n]+)/y;
const JSON_KEY = /[\s,]{0,200}"([\w.-]{1,253})": ?/y;
const MAX_DOCUMENT_LENGTH = 65_536;

type Entry = TextSpan & { readonly name: string };

function* readJsonEntries(text: string, start: number): Generator<Entry> {
  for (let offset = start; ;) {
    const [key, name = ''] = matchAt(JSON_KEY, text, offset) ?? [];
    const value = key && readQuoted(text, offset + key.length);
    if (!value) return;
    yield { name, start: value.start, end: value.end };
    offset = value.end + 1;
  }
}

function* readYamlEntries(text: string, block: TextSpan): Generator<Entry> {
  const indent = getLinePrefix(text, block.start).length;
  for (let offset = block.start; offset < block.end;) {
    const [entry, name = '', value = ''] = matchAt(YAML_ENTRY, text, offset) ?? [];
    const line = entry ?? matchAt(/\s*[^\r\n]*/y, text, offset)?.[0] ?? '';
    offset += line.length;
    if (!entry) continue;
    const start = offset - value.length;
    const quoted = readQuoted(text, start);
    const isBlockScalar = /^[|>][+-]?\d?\s*$/.test(value);
    const span = isBlockScalar
      ? readIndentedBlock(text, offset, indent)
      : quoted?.end === offset - 1
        ? quoted
        : { start, end: offset };
    if (span) yield { name, start: span.start, end: span.end };
    offset = Math.max(offset, span?.end ?? 0);
  }
}

export function findKubernetesSecrets(text: string): Secret[] {
  if (!text.includes('Secret')) return [];
  const kinds = [...text.matchAll(KIND_FIELD)];
  if (!kinds.some(([, kind]) => kind === 'Secret')) return [];
  const secrets: Secret[] = [];
  let [kindIndex, scannedOffset] = [0, 0];
  for (const { 0: field, index } of text.matchAll(DATA_FIELD)) {
    if (index < scannedOffset) continue;
    while ((kinds[kindIndex]?.index ?? Infinity) < index) kindIndex++;
    const isJson = field.endsWith('{');
    const fieldEnd = index + field.length;
    const block = isJson ? undefined : readIndentedBlock(text, fieldEnd, getLinePrefix(text, index).length);
    const entries = [...(isJson ? readJsonEntries(text, fieldEnd) : block ? readYamlEntries(text, block) : [])];
    scannedOffset = block?.end ?? entries.at(-1)?.end ?? fieldEnd;
    // kubectl sorts keys, so `kind` directly follows `data`. In a manifest it usually comes first.
    const nextKind = kinds[kindIndex];
    const isSorted =
      nextKind &&
      nextKind.index - scannedOffset < 100 &&
      /^[\s"},]*(?:immutable\W+\w+[\s",]*)?$/.test(text.slice(scannedOffset, nextKind.index));
    const kind = isSorted ? nextKind : kinds[kindIndex - 1];
    if (kind?.[1] !== 'Secret' || index - kind.index > MAX_DOCUMENT_LENGTH) continue;
    for (const entry of entries) {
      if (entry.start < entry.end && !isPlaceholder(text.slice(entry.start, Math.min(entry.end, entry.start + 400))))
        secrets.push({ ...entry, kind: 'Kubernetes secret', contextStart: Math.min(index, kind.index) });
    }
  }
  return secrets;
}
