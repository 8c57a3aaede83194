// Text processing: decoding, Markdown, tokens, diffs, merges and redaction.

export { computeBm25Tf, computeIdf, computeNormalizedBm25Tf } from './bm25.ts';
export { computeDiffHunks, formatUnifiedDiff, listChangedLines, tryComputeHunks } from './diff.ts';
export { findClosestName, formatCount, formatList, truncateText } from './format.ts';
export {
  type FrontMatter,
  formatFrontMatter,
  matchLineEndings,
  parseFrontMatter,
  parseLenientYaml,
  updateFrontMatter,
} from './front-matter.ts';
export { isMappingLike, splitFrontMatter } from './front-matter-split.ts';
export { type JsonFields, toJsonArray, toJsonFields, toJsonString } from './json-fields.ts';
export { readVersionedJson } from './json-file.ts';
export { isInLanguageScript, LANGUAGES, type Language, listStopWordLanguages, stemInLanguage } from './languages.ts';
export { loadYaml } from './load-yaml.cjs';
export { collectLineIndexes, findTitle, listSections, parseBlocks, parseOutline, splitRawLines } from './markdown.ts';
export { MARKER_PATTERN, MarkdownDocument, type MarkdownLine, type MarkerName } from './markdown-document.ts';
export { type MergeConflict, mergeBytes, mergeLines } from './merge.ts';
export { mergeRecordsByEditCount, mergeRecordsWithAncestor, toCanonicalJson } from './merge-records.ts';
export { findCredentialFileSecrets, findSecrets, maskCredentialFile, redactSecrets } from './redact.ts';
export { findUndecidedOffset, getTrailingContext, MAX_SECRET_LENGTH } from './redaction/chunk-boundaries.ts';
export { containsMask, countMasks, MaskTable, removeMasks } from './redaction/mask-table.ts';
export { getNameStrength, isSecretName } from './redaction/names.ts';
export { maskPrivateKeys } from './redaction/private-keys.ts';
export { isRandomToken } from './redaction/randomness.ts';
export { mergeSecrets, type Secret, type SecretLabel } from './redaction/secret.ts';
export { isPlaceholder } from './redaction/values.ts';
export {
  decodeNormalizedText,
  decodeText,
  isBinary,
  readText,
  splitLines,
  toByteString,
  transformTextBytes,
} from './text-file.ts';
export { BYTES_PER_TOKEN, countBudgetTokens, estimateTokens, TokenBudget } from './token-budget.ts';
export { analyseWord, getWordTerms, iterateWords, listWords, tokenizeText } from './tokenize.ts';
