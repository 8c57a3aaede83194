// The call graph, computed on demand from any function outward.
import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { splitQualifiedName } from '../languages/queries.ts';
import { findBinding, findCallByCallee, findReceiver, getCallableRule, getDeclaredName } from './bindings.ts';
import { resolveCallee } from './callees.ts';
import { resolveImplementations } from './implementations.ts';
import { isCallInMacro, isFieldAccess, isValueUsage, resolveDeclarationNames } from './name-usages.ts';
import { type CodeSymbol, findDeclarationAtLine, getSymbolKey } from './reference.ts';
import { evaluateReferent } from './resolve/evaluate.ts';
import { resolveName } from './resolve/names.ts';
import { NameResolver } from './resolve/resolver.ts';
import { getReferentNames } from './resolve/values.ts';
import { findStoredCallbacks } from './stored-callbacks.ts';
import type { AstNode } from './syntax-tree.ts';

/**
 * - `call`: a resolved call.
 * - `dispatch`: a call of a method that the target implements or overrides.
 * - `value`: the caller passes or stores the target, and other code calls it.
 * - `callback`: a call of a parameter or a field that may hold the target.
 * - `name`: a call on a receiver of unknown type, matched by name only.
 */
export type EdgeKind = 'call' | 'dispatch' | 'value' | 'callback' | 'name';

export interface CallEdge {
  readonly target: CodeSymbol;
  readonly kind: EdgeKind;
  /** The line of the call, in the caller's file. */
  readonly line: number;
  /** The called method of a `dispatch` edge, or the parameter or field of a `callback` edge. */
  readonly viaName?: string;
  /** The number of targets that this call may have. */
  readonly alternativeCount: number;
}

interface FunctionCalls {
  readonly edges: CallEdge[];
  /** The called parameters, fields and variables. */
  readonly holders: { readonly name: AstNode; readonly line: number }[];
}

const MAX_SUBTYPE_CHARACTERS = 2_000_000;
/** The methods through which a standard interface invokes the function that it wraps. */
const INVOKING_METHOD = /^(ServeHTTP|RoundTrip|call|apply|accept|run|Invoke|invoke|handle)$/;

export const isCallableKind = ({ kind }: Declaration) => kind === 'function' || kind === 'method' || kind === 'macro';
const getLength = ({ declaration }: CodeSymbol) => declaration.end - declaration.start;

export class CallGraph {
  private readonly resolver: NameResolver;
  private readonly callsByKey = new Map<string, Promise<FunctionCalls>>();
  private readonly implementationsByKey = new Map<string, Promise<CodeSymbol[]>>();

  constructor(index: CodeIndex) {
    this.resolver = new NameResolver(index);
    this.resolver.includesTestSubtypes = false;
    this.resolver.remainingSubtypeCharacters = MAX_SUBTYPE_CHARACTERS;
  }

  /** False once the graph has left out `dispatch` edges, because it has parsed too much source to find overrides. */
  get hasAllOverrides(): boolean {
    return this.resolver.remainingSubtypeCharacters >= 0;
  }

  /** Lists the edges from `caller` in source order, except those of kind `callback`. */
  async listEdges(caller: CodeSymbol): Promise<readonly CallEdge[]> {
    return (await this.getCalls(caller)).edges;
  }

  /** Lists the `callback` edges from `caller`. Each needs a search for the callers of other functions. */
  async listCallbackEdges(caller: CodeSymbol): Promise<CallEdge[]> {
    const edges: CallEdge[] = [];
    for (const { name, line } of (await this.getCalls(caller)).holders) {
      const callbacks = await findStoredCallbacks(this.resolver, name);
      for (const callback of callbacks) {
        const target = await this.toCallbackSymbol(callback);
        if (target)
          edges.push({ target, kind: 'callback', line, viaName: name.text, alternativeCount: callbacks.length });
      }
    }
    return edges;
  }

  /** Lists the methods that implement or override `method`. */
  listImplementations(method: CodeSymbol): Promise<CodeSymbol[]> {
    return this.implementationsByKey.getOrInsertComputed(getSymbolKey(method), async () => {
      const isOverridable =
        method.declaration.kind === 'method' && this.hasAllOverrides && (await this.hasNamesake(method));
      return (isOverridable ? await resolveImplementations(this.resolver, method) : []).flatMap(
        ({ path, declaration, isAbstract }) =>
          declaration?.name === method.declaration.name && !isAbstract ? { path, declaration } : [],
      );
    });
  }

  /** Returns the constructor of `symbol` if it is a class that has one, and otherwise `symbol`. */
  async toConstructor(symbol: CodeSymbol): Promise<CodeSymbol> {
    const { path, declaration } = symbol;
    if (!/^(class|struct)$/.test(declaration.kind)) return symbol;
    const semantics = (await this.resolver.retryAfterLoad(() => this.resolver.getFile(path)))?.semantics;
    const names = [...(semantics?.constructors ?? []), declaration.name];
    const declarations = await this.listDeclarations(path);
    const constructorDeclaration = declarations.findLast(
      ({ parent, name }) => declarations[parent]?.nameStart === declaration.nameStart && names.includes(name),
    );
    return constructorDeclaration ? { path, declaration: constructorDeclaration } : symbol;
  }

  /** A cheap precondition for an override, which spares most methods the search for subtypes. */
  private async hasNamesake({ path, declaration }: CodeSymbol): Promise<boolean> {
    for (const otherPath of this.resolver.findFilesMentioning(declaration.name, path))
      for (const other of await this.listDeclarations(otherPath))
        if (other.name === declaration.name && other.qualifiedName !== declaration.qualifiedName) return true;
    return false;
  }

  private async listDeclarations(path: string): Promise<readonly Declaration[]> {
    return (await this.resolver.index.getParseResult(path))?.declarations ?? [];
  }

  private async toSymbol({ file: { path }, startIndex }: AstNode): Promise<CodeSymbol | undefined> {
    const declaration = (await this.listDeclarations(path)).find(({ nameStart }) => nameStart === startIndex);
    return declaration && { path, declaration };
  }

  /** An anonymous function gets a declaration of its own, so that it does not inherit the calls around it. */
  private async toCallbackSymbol(node: AstNode): Promise<CodeSymbol | undefined> {
    const { file, startIndex, endIndex, line } = node;
    const namedSymbol = await this.toSymbol(getDeclaredName(node) ?? node);
    const parseResult = await this.resolver.index.getParseResult(file.path);
    if (namedSymbol || !parseResult) return namedSymbol;
    const enclosing = findDeclarationAtLine(parseResult, line);
    if (enclosing?.line === line && endIndex >= enclosing.end - 1) return { path: file.path, declaration: enclosing };
    const name = `callback${enclosing ? ` in ${enclosing.qualifiedName}` : ''}`;
    const offsets = { docStart: startIndex, decoratorStart: startIndex, start: startIndex, nameStart: startIndex };
    const range = { ...offsets, end: endIndex, firstLine: line, line, lastLine: file.getLineNumber(endIndex) };
    const declaration = { name, qualifiedName: name, kind: 'function', parent: -1, signature: '', ...range } as const;
    return { path: file.path, declaration };
  }

  private getCalls(caller: CodeSymbol): Promise<FunctionCalls> {
    return this.callsByKey.getOrInsertComputed(getSymbolKey(caller), () => this.computeCalls(caller));
  }

  private resolveUsage(usage: AstNode, isCall: boolean): { names: readonly AstNode[]; resolved: boolean } {
    const { resolver } = this;
    if (!isCall) return { names: resolveDeclarationNames(resolver, resolveName(resolver, usage)), resolved: true };
    const { names, resolved } = resolveCallee(resolver, usage);
    // In `const run = start`, a call of `run` is a call of `start`.
    const aliasedNames = names
      .filter((name) => !findBinding(name)?.binder.denotes)
      .flatMap((name) => evaluateReferent(resolver, { name }))
      .flatMap((value) => (value.kind === 'node' && getCallableRule(value.node) && getDeclaredName(value.node)) || []);
    return { names: [...names, ...aliasedNames], resolved };
  }

  private resolveReceiverField(usage: AstNode): Promise<AstNode[]> {
    const receiver = findReceiver(usage);
    const parts = receiver && splitQualifiedName(receiver, usage.file.queries);
    return this.resolver.retryAfterLoad(() =>
      parts?.receiver && INVOKING_METHOD.test(usage.text)
        ? getReferentNames(resolveName(this.resolver, parts.name))
        : [],
    );
  }

  private async computeCalls({ path, declaration }: CodeSymbol): Promise<FunctionCalls> {
    const calls: FunctionCalls = { edges: [], holders: [] };
    const file = await this.resolver.retryAfterLoad(() => this.resolver.getFile(path));
    const innerFunctions = (isCallableKind(declaration) ? await this.listDeclarations(path) : []).filter(
      (inner) => isCallableKind(inner) && inner.start > declaration.nameStart && inner.end <= declaration.end,
    );
    for (const usage of file?.findNamesInRange(declaration.start, declaration.end) ?? []) {
      if (innerFunctions.some(({ start, end }) => start <= usage.startIndex && usage.endIndex <= end)) continue;
      const followingText = usage.file.text.slice(usage.endIndex, usage.endIndex + 7);
      const isCall = !!findCallByCallee(usage) || isCallInMacro(usage) || /^\.(call|apply)\(/.test(followingText);
      const isReceiver = /^\.(?!bind\()/.test(followingText) && !findReceiver(usage);
      if (!isCall && (usage.type === 'type_identifier' || isReceiver || isFieldAccess(usage) || !isValueUsage(usage)))
        continue;
      const { line } = usage;
      const { names, resolved } = await this.resolver.retryAfterLoad(() => this.resolveUsage(usage, isCall));
      // A field of an external interface type, such as `http.Handler`, may hold a wrapped function.
      const fieldNames = isCall && resolved && names.length === 0 ? await this.resolveReceiverField(usage) : [];
      calls.holders.push(...fieldNames.map((name) => ({ name, line })));
      const symbols: CodeSymbol[] = [];
      for (const name of names) {
        const declared = await this.toSymbol(name);
        const symbol = declared && isCall ? await this.toConstructor(declared) : declared;
        const isSelf = name.file.path === path && name.startIndex === declaration.nameStart;
        if (symbol && isCallableKind(symbol.declaration)) symbols.push(...(isSelf ? [] : [symbol]));
        else if (isCall && !findBinding(name)?.binder.denotes) calls.holders.push({ name, line });
      }
      // Of a prototype or an overload signature and its definition, the definition is the longest.
      const targets = [...Map.groupBy(symbols, (symbol) => symbol.declaration.qualifiedName).values()].flatMap(
        (group) => group.sort((a, b) => getLength(b) - getLength(a)).slice(0, 1),
      );
      for (const target of targets) {
        const kind = resolved ? (isCall || isAccessor(this.resolver.index, target) ? 'call' : 'value') : 'name';
        calls.edges.push({ target, kind, line, alternativeCount: targets.length });
        // A call of a class runs its own constructor, never that of a subclass.
        const isStatic =
          !resolved ||
          target.declaration.name !== usage.text ||
          /^(super|base|parent)\b/.test(findReceiver(usage)?.text ?? '');
        const implementations = isStatic ? [] : await this.listImplementations(target);
        const dispatch = { line, viaName: target.declaration.qualifiedName, alternativeCount: implementations.length };
        for (const method of implementations) calls.edges.push({ target: method, kind: 'dispatch', ...dispatch });
      }
    }
    // An inner function that its outer function never names, such as a method of a returned object, is called elsewhere.
    for (const inner of innerFunctions)
      if (!calls.edges.some(({ target }) => target.path === path && target.declaration.nameStart === inner.nameStart))
        calls.edges.push({
          target: { path, declaration: inner },
          kind: 'value',
          line: inner.line,
          alternativeCount: 1,
        });
    return calls;
  }
}

/** Returns whether reading the name of `symbol` calls it, as for a property or any Ruby method. */
function isAccessor(index: CodeIndex, { path, declaration }: CodeSymbol): boolean {
  const head = index.readText(path)?.slice(declaration.decoratorStart, declaration.nameStart) ?? '';
  return /property\b|\b[gs]et $/.test(head) || path.endsWith('.rb');
}
