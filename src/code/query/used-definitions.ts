import { setTimeout as delay } from 'node:timers/promises';
import type { OperationContext } from '../../workspace/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { findBinding, findCallByCallee, findReceiver } from '../references/bindings.ts';
import { resolveDeclarationNames } from '../references/name-usages.ts';
import { resolveName } from '../references/resolve/names.ts';
import { NameResolver } from '../references/resolve/resolver.ts';
import { getContextIndex, type SymbolTarget } from '../targets/resolve-targets.ts';

export interface UsedDefinition {
  readonly path: string;
  readonly declaration: Declaration;
  /** The declaration's text, without its doc comment. */
  readonly source: string;
}

export interface UsedDefinitions {
  /** In order of first use, with fields last. */
  readonly definitions: readonly UsedDefinition[];
  /** False if the lookup stopped at `LOOKUP_TIMEOUT_MS`. */
  readonly isComplete: boolean;
}

/** Bounds the delay that a first index build or a very large class adds to a read. */
const LOOKUP_TIMEOUT_MS = 3000;

async function* resolveUsages(
  resolver: NameResolver,
  { path, declaration }: SymbolTarget,
): AsyncGenerator<readonly UsedDefinition[]> {
  const file = await resolver.retryAfterLoad(() => resolver.getFile(path));
  const resolvedKeys = new Set<string>();
  for (const usage of file?.findNamesInRange(declaration.decoratorStart, declaration.end) ?? []) {
    const key = `${findReceiver(usage)?.text} ${usage.text}`;
    if (resolvedKeys.has(key) || findBinding(usage)?.node.type.includes('parameter')) continue;
    resolvedKeys.add(key);
    const names = await resolver.retryAfterLoad(() =>
      resolveDeclarationNames(resolver, resolveName(resolver, usage), findCallByCallee(usage)),
    );
    const definitions: UsedDefinition[] = [];
    for (const name of names) {
      const declarations = (await resolver.index.getParseResult(name.file.path))?.declarations;
      const used = declarations?.find(({ nameStart }) => nameStart === name.startIndex);
      if (used)
        definitions.push({
          path: name.file.path,
          declaration: used,
          source: name.file.text.slice(used.start, used.end),
        });
    }
    yield definitions;
  }
}

/** Finds the base's definitions that `symbols` refer to, except those for which `isShown` is true. */
export async function findUsedDefinitions(
  context: OperationContext,
  symbols: readonly SymbolTarget[],
  isShown: (path: string, line: number) => boolean,
): Promise<UsedDefinitions> {
  const deadline = performance.now() + LOOKUP_TIMEOUT_MS;
  const index = await Promise.race([getContextIndex(context), delay(LOOKUP_TIMEOUT_MS, undefined, { ref: false })]);
  if (!index) return { definitions: [], isComplete: false };
  const resolver = new NameResolver(index);
  const definitions = new Map<string, UsedDefinition>();
  const createResult = (isComplete: boolean) => {
    const getPriority = ({ declaration }: UsedDefinition) => Number(declaration.kind === 'field');
    return { definitions: [...definitions.values()].sort((a, b) => getPriority(a) - getPriority(b)), isComplete };
  };
  for (const symbol of symbols) {
    for await (const usageDefinitions of resolveUsages(resolver, symbol)) {
      for (const used of usageDefinitions) {
        if (!isShown(used.path, used.declaration.line))
          definitions.getOrInsert(`${used.path}#${used.declaration.qualifiedName}`, used);
      }
      if (performance.now() > deadline) return createResult(false);
    }
  }
  return createResult(true);
}
