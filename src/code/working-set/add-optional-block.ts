import { type CodeBlock, overlapsBlock } from './blocks.ts';
import type { WorkingSet } from './working-set.ts';

/** Returns `workingSet` with `block` shown instead of named, or unchanged if it shows some of its lines. */
export function addOptionalBlock<Found extends WorkingSet>(workingSet: Found, block: CodeBlock): Found {
  if (workingSet.blocks.some((other) => overlapsBlock(other, block.file.path, block))) return workingSet;
  const showsLine = (path: string, line: number) => overlapsBlock(block, path, { first: line, last: line });
  return {
    ...workingSet,
    blocks: [...workingSet.blocks, block],
    related: workingSet.related.filter(({ path, first }) => !showsLine(path, first)),
    identifierUses: workingSet.identifierUses.map((result) => ({
      ...result,
      uses: result.uses.filter(({ path, line }) => !showsLine(path, line)),
    })),
  };
}
