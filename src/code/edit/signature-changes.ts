// Finds the callers that a changed signature can break.

import type { OperationContext } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { getRemoteIndex } from '../index/remote-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { findCallByCallee, getArgumentNodes } from '../references/bindings.ts';
import { findCallSites } from '../references/callers.ts';
import type { Reference } from '../references/reference.ts';
import { NameResolver } from '../references/resolve/resolver.ts';
import { findIndexedDeclaration } from '../targets/declaration-lookup.ts';
import { openFreshIndex } from '../targets/resolve-targets.ts';
import { parseFileEntry } from './change-events.ts';
import type { FileChange } from './file-change.ts';
import type { ChangedSignature, SignatureChange } from './signature-change.ts';
import { compareSignatures } from './signature-compatibility.ts';

const MAX_FILES = 20;
const MAX_SIGNATURES = 3;
const isCallable = ({ kind }: Declaration) => kind === 'function' || kind === 'method';

const createCallPredicate = ({ path, declaration, oldSignature, newSignature }: ChangedSignature) =>
  compareSignatures(path, declaration.name, oldSignature, newSignature);

async function listChangedSignatures(
  context: OperationContext,
  { path, before, after }: FileChange,
  renamedNames: ReadonlyMap<string, string>,
): Promise<ChangedSignature[]> {
  if (!before || !after) return [];
  const [oldFile, newFile] = [await parseFileEntry(context, path, before), await parseFileEntry(context, path, after)];
  if (!oldFile || !newFile) return [];
  const oldOverloads = Map.groupBy(oldFile.declarations.filter(isCallable), ({ qualifiedName }) => qualifiedName);
  const newOverloads = Map.groupBy(newFile.declarations.filter(isCallable), ({ qualifiedName }) => qualifiedName);
  // A renamed type changes the text of the signatures that use it, but not their meaning.
  const applyRenames = (text: string) =>
    text.replace(/[\p{ID_Continue}$]+/gu, (word) => renamedNames.get(word) ?? word);
  return [...newOverloads].flatMap(([name, overloads]) => {
    const oldSignatures = (oldOverloads.get(name) ?? []).map(({ signature }) => applyRenames(signature));
    const newSignatures = overloads.map(({ signature }) => applyRenames(signature));
    const oldSignature = oldSignatures.find((signature) => !newSignatures.includes(signature));
    const declaration = overloads.find(({ signature }) => !oldSignatures.includes(applyRenames(signature)));
    if (!oldSignature || !declaration) return [];
    const change = { path, declaration, oldSignature, newSignature: applyRenames(declaration.signature) };
    return createCallPredicate(change) ? change : [];
  });
}

/** Returns the argument texts of each call of `name` on the line of `reference`. */
function listCallArguments(resolver: NameResolver, { path, line }: Reference, name: string): string[][] {
  return (resolver.getFile(path)?.findNameNodes(name) ?? []).flatMap((node) => {
    const call = node.line === line && findCallByCallee(node);
    return call && !call.type.startsWith('jsx_') ? [getArgumentNodes(call).map(({ text }) => text)] : [];
  });
}

/** Finds the functions whose signature `changes` altered, with the callers that may no longer fit it. */
export async function findSignatureChanges(
  context: OperationContext,
  changes: readonly FileChange[],
  renamedNames: ReadonlyMap<string, string>,
): Promise<SignatureChange[]> {
  const changedSignatures: ChangedSignature[] = [];
  for (const file of changes.slice(0, MAX_FILES))
    changedSignatures.push(...(await listChangedSignatures(context, file, renamedNames)));
  if (changedSignatures.length === 0) return [];
  const signatures = changedSignatures.slice(0, MAX_SIGNATURES);
  return (
    (await getRemoteIndex()?.findBrokenCallers(context.base, signatures)) ??
    findBrokenCallers(await openFreshIndex(context), signatures)
  );
}

/** Finds the callers in `index` that may no longer fit each of `signatures`. */
export async function findBrokenCallers(
  index: CodeIndex,
  signatures: readonly ChangedSignature[],
): Promise<SignatureChange[]> {
  const resolver = new NameResolver(index);
  const signatureChanges: SignatureChange[] = [];
  for (const signature of signatures) {
    const { path, declaration } = signature;
    const canBreakCall = createCallPredicate(signature);
    if (!canBreakCall) continue;
    const indexed = await findIndexedDeclaration(index, path, declaration);
    const callers: Reference[] = [];
    for (const caller of indexed ? await findCallSites(index, path, indexed) : []) {
      const calls: string[][] = canBreakCall(undefined)
        ? []
        : await resolver.retryAfterLoad(() => listCallArguments(resolver, caller, declaration.name));
      if (calls.length === 0 || calls.some(canBreakCall)) callers.push(caller);
    }
    if (callers.length > 0) signatureChanges.push({ qualifiedName: declaration.qualifiedName, callers });
  }
  return signatureChanges;
}
