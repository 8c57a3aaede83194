import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { TRANSCRIPT_SAMPLES } from '../../../test/support/transcript-samples.ts';
import { findTranscriptParser, TRANSCRIPT_PARSERS } from './parsers.ts';
import { createTranscriptState } from './transcript.ts';

function parseTurns(format, records) {
  const turns = new Map();
  let state = createTranscriptState('/history/chat.jsonl');
  for (const record of records) {
    for (const event of findTranscriptParser(format).parseRecord(record, state)) {
      if (event.kind === 'turn') turns.set(event.id, `${event.speaker}: ${event.text}`);
      else for (const id of event.ids) turns.delete(id);
    }
    // A hook stores the state between two calls.
    state = JSON.parse(JSON.stringify(state));
  }
  return [...turns.values()];
}

test.each(TRANSCRIPT_SAMPLES)('%s: %s', (format, _behavior, records, expectedTurns) => {
  expect(parseTurns(format, records)).toEqual(expectedTurns);
  expect(records.filter(findTranscriptParser(format).findProblem)).toEqual([]);
  const matchingParsers = TRANSCRIPT_PARSERS.filter((parser) => records.some(parser.matchesRecord));
  expect(matchingParsers.map((parser) => parser.format)).toEqual([format]);
});

/** Returns copies of `value` in which one field that `keys` matches has another value, or is absent. */
function listMutations(value, keys) {
  if (typeof value !== 'object' || value === null) return [];
  const withField = (key, field) => (Array.isArray(value) ? value.with(key, field) : { ...value, [key]: field });
  return Object.entries(value).flatMap(([key, field]) => {
    const replacements = keys.test(key) ? [null, undefined, { other: 1 }] : [];
    if (/^(type|role)$/.test(key)) replacements.push(`${field}.`, ` ${field}`, 'other');
    return [...replacements, ...listMutations(field, keys)].map((mutation) => withField(key, mutation));
  });
}

test.each(TRANSCRIPT_SAMPLES)(
  '%s reports each damaged record that changes its turns (%s)',
  (format, _behavior, records, expectedTurns) => {
    const keys =
      /^(type|role|message|payload|data|content|text|prompt|num_turns|upToEventId|\$rewindTo|(user_)?response)$/;
    const silentMutations = records.flatMap((record, index) =>
      listMutations(record, keys)
        .map((mutation) => JSON.parse(JSON.stringify(mutation)))
        .filter((mutation) => !findTranscriptParser(format).findProblem(mutation))
        .filter((mutation) => !isDeepStrictEqual(parseTurns(format, records.with(index, mutation)), expectedTurns)),
    );
    expect(silentMutations.map((mutation) => JSON.stringify(mutation))).toEqual([]);
  },
);

test.each([
  '/h/.copilot/session-state/abc/events.jsonl',
  'C:\\h\\brain\\abc\\.system_generated\\logs\\transcript.jsonl',
  '/h/agent-transcripts/abc/abc.jsonl',
])('the chat of %s is named by its path', (path) => {
  expect(createTranscriptState(path).sessionId).toBe('abc');
});

test('VS Code uses the parser of Copilot, and an editor with no transcript has none', () => {
  expect([findTranscriptParser('vscode').format, findTranscriptParser('opencode')]).toEqual(['copilot', undefined]);
});
