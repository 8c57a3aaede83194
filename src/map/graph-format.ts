import * as z from 'zod';
import { assertSupportedVersion, CtxosError, getErrorMessage } from '../platform/index.ts';
import { toCanonicalJson } from '../text/index.ts';
import { MapGraph } from './graph.ts';
import { compareCodeUnits, type GraphRecord, getRecordSchemas, RECORD_KINDS, type RecordKind } from './records.ts';

const FORMAT_VERSION = 1;
const GRAPH_DISPLAY_PATH = '.agent-context/graph.json';
const CONFLICT_MARKER = /^(?:<{7}|\|{7}|={7}|>{7}).*$/gm;

const createDamagedFileError = (cause: string) =>
  new CtxosError('damaged_file', `${GRAPH_DISPLAY_PATH} ${cause}. Repair it, or restore it from git.`);

/** Validates a record from graph.json or a hub. Throws `damaged_file` if it is invalid. */
export function parseGraphRecord(value: unknown): GraphRecord {
  const { id, kind, removed } = Object(value);
  const { records, tombstone } = getRecordSchemas();
  const schema = removed || !RECORD_KINDS.includes(kind) ? tombstone : records[kind as RecordKind];
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const name = typeof id === 'string' ? id.slice(0, 40) : 'without an id';
  throw createDamagedFileError(
    `has an invalid record ${name} (${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message})`,
  );
}

/** Parses graph.json. Duplicate records from a git merge are merged, and conflict markers are ignored. */
export function parseGraph(text: string): MapGraph {
  if (text.trim() === '') return new MapGraph();
  let file: { version?: unknown; records?: unknown };
  try {
    file = Object(JSON.parse(text.replace(CONFLICT_MARKER, '')));
  } catch (error) {
    throw createDamagedFileError(`is not valid JSON (${getErrorMessage(error)})`);
  }
  if (typeof file.version !== 'number') throw createDamagedFileError('has no `version`');
  assertSupportedVersion(GRAPH_DISPLAY_PATH, file.version, FORMAT_VERSION);
  if (!Array.isArray(file.records)) throw createDamagedFileError('has no `records` array');
  return new MapGraph(file.records.filter((record) => record?.end !== true).map(parseGraphRecord));
}

/**
 * Writes one record per line, sorted by id, so that git can merge the file. Blank lines prevent conflicts between
 * adjacent records. The `{"end":true}` sentinel lets every record end in a comma, so any subset of them is valid JSON.
 */
export function serializeGraph(graph: MapGraph): string {
  const lines = [...graph.records.values()]
    .sort((a, b) => compareCodeUnits(a.id, b.id))
    .map(({ id, kind, ...fields }) => {
      const serializedFields = toCanonicalJson(fields).slice(1);
      return `{"id":"${id}","kind":"${kind}",${serializedFields},\n\n`;
    });
  return `{"version":${FORMAT_VERSION},"records":[\n\n${lines.join('')}{"end":true}]}\n`;
}
