// Ranks memories for the brief.
import { isReviewed, type Memory } from './memory.ts';

const RULE_PATTERN =
  /(?<![\p{L}])(never|always|must|mustn['’]t|don['’]t|do not|shall not|should not|forbidden|prohibited|required?|avoid|only (use|after|with|if|when)|under no circumstances|allerg\p{L}+|important|critical|nie(mals)?|immer|jamais|toujours|nunca|siempre|sempre|никогда|всегда|нельзя)(?![\p{L}])|禁止|必须|不要|絶対|必ず/iu;
const MAX_SCANNED_CHARACTERS = 600;
const RULE_WEIGHT = 1.6;
const REVIEWED_WEIGHT = 1.15;
/** An anchored memory is also shown when its code is read. */
const ANCHORED_WEIGHT = 0.7;
const UNTRUSTED_WEIGHT = 0.85;
/** A longer text displaces several short ones, so its score falls with its length. */
const FULL_WEIGHT_LENGTH = 300;
const USE_WEIGHT = 0.15;
/** Age costs a memory at most this fraction of its score, so that it only orders memories of similar importance. */
const MAX_AGE_PENALTY = 0.12;
const AGE_HALF_SATURATION_MS = 60 * 86_400_000;

/** Returns whether `text` is worded as an obligation or a prohibition. */
export const hasRuleWording = (text: string) => RULE_PATTERN.test(text.slice(0, MAX_SCANNED_CHARACTERS));

/** Returns the part of a memory's score that depends only on its file. An ordinary fact has about 1. */
export function computeImportance(memory: Memory & { readonly fromRepository: boolean }): number {
  const lengthWeight = Math.max(0.7, Math.min(1, FULL_WEIGHT_LENGTH / memory.text.length));
  return (
    (0.2 + memory.confidence) *
    lengthWeight *
    (hasRuleWording(memory.text) ? RULE_WEIGHT : 1) *
    (isReviewed(memory) ? REVIEWED_WEIGHT : 1) *
    (memory.anchors.length > 0 ? ANCHORED_WEIGHT : 1) *
    (memory.fromRepository ? UNTRUSTED_WEIGHT : 1)
  );
}

/** Returns the factor for a memory's use and age. `updated` and `now` are in epoch milliseconds. */
export function computeUsageWeight(useCount: number, updated: number, now: number): number {
  const ageMs = Math.max(0, now - updated);
  return (
    (1 + USE_WEIGHT * Math.log2(1 + useCount)) * (1 - (MAX_AGE_PENALTY * ageMs) / (ageMs + AGE_HALF_SATURATION_MS))
  );
}
