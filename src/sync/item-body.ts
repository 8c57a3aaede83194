import { mergeRecordsWithAncestor, toCanonicalJson } from '../text/index.ts';

/** Serializes an item's JSON body canonically, with one line for each field so that erasure can match by line. */
export const serializeFields = (value: unknown): string => toCanonicalJson(value, 1);

/** Three-way merge of serialized JSON bodies. `ancestor` is undefined if both sides created the item. */
export function mergeJsonBodies(
  ancestor: string | undefined,
  ours: string,
  theirs: string,
  resolvers: Parameters<typeof mergeRecordsWithAncestor>[3],
) {
  const ancestorFields = JSON.parse(ancestor ?? '{}');
  const { merged, conflicts } = mergeRecordsWithAncestor(
    ancestorFields,
    JSON.parse(ours),
    JSON.parse(theirs),
    resolvers,
  );
  return { merged, body: serializeFields(merged), conflicts };
}
