import { CtxosError } from '../platform/index.ts';
import { findClosestName, truncateText } from '../text/index.ts';
import type { MemoryPolicy } from './policy.ts';

/** Synonyms that models commonly pass for each built-in type. */
const TYPE_ALIASES: Record<string, RegExp> = {
  domain: /^(fact|knowledge|decision|gotcha|note|architecture|project|reference|context|constraint)s?$/,
  workflow: /^(convention|rule|procedure|procedural|process|command|howto)s?$/,
  preference: /^(style|feedback)$/,
  identity: /^(user|persona|profile)$/,
  relationship: /^(person|people|contact|team)$/,
  execution: /^(task|event|episode|episodic|progress)s?$/,
  evaluative: /^(lesson|learning|evaluation|insight)s?$/,
};

/** Maps `typeName` to a type of `policy`, accepting misspellings and synonyms. Throws `bad_input` if none matches. */
export function resolveMemoryType(policy: MemoryPolicy, typeName: string): string {
  const name = typeName.trim().toLowerCase();
  const knownTypes = Object.keys(policy.types);
  const type = knownTypes.includes(name)
    ? name
    : (findClosestName(name, knownTypes) ??
      Object.keys(TYPE_ALIASES).find((canonicalType) => TYPE_ALIASES[canonicalType]?.test(name)));
  if (type) return type;
  throw new CtxosError(
    'bad_input',
    `There is no memory type ${truncateText(typeName, 40)}. Use ${knownTypes.join(', ')}, or declare it in context_manifest.yaml.`,
  );
}
