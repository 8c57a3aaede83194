import { formatRememberResult } from '../formatters/index.ts';
import { rememberFacts, stripIdBrackets } from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import { validateStateUpdate, writeStateUpdate } from '../session/index.ts';
import { defineOperation } from './operation.ts';
import { parseUnlistedFields, rememberSchema } from './schemas/remember.ts';

const parseIdList = (text = '') =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(stripIdBrackets);

export const rememberOperation = defineOperation({
  ...rememberSchema,
  workTreeUse: 'optional',
  async run({ facts: listedFacts = [], state, journal, persona, clear, offload, text, ...defaults }, context) {
    const facts = [...listedFacts, ...(text?.trim() ? [{ text }] : [])].map((fact) => ({
      ...defaults,
      ...Object.fromEntries(Object.entries(fact).filter(([, value]) => value !== undefined)),
      text: fact.text,
    }));
    const stateUpdate = { facts, state, journal, persona, clear, offload };
    const hasStateUpdate = [state, journal, persona, clear, offload || undefined].some((field) => field !== undefined);
    if (facts.length === 0 && !hasStateUpdate) {
      throw new CtxosError('bad_input', 'Pass at least one of facts, state, journal and persona.');
    }
    // Validated first, so that an invalid state update leaves the facts unwritten too.
    if (hasStateUpdate) await validateStateUpdate(stateUpdate, context);
    const saved = await rememberFacts(
      context,
      facts.map((fact) => ({
        ...parseUnlistedFields(fact),
        text: fact.text,
        type: fact.type,
        about: fact.about,
        scope: fact.scope,
        supersedes: parseIdList(fact.supersedes),
      })),
    );
    return { ...saved, stateLines: hasStateUpdate ? await writeStateUpdate(stateUpdate, context) : [] };
  },
  format: formatRememberResult,
  toJson: ({ results }) => ({
    ids: results.map(({ memory }) => memory.id),
    facts: results.map(({ memory, kind, secrets, conflicts, nearest }) => ({
      id: memory.id,
      status: memory.status,
      outcome: kind,
      redacted: secrets.length,
      contradicts: conflicts.map(({ id }) => id),
      nearest: nearest.map(({ id }) => id),
    })),
  }),
});

export const operations = [rememberOperation];
