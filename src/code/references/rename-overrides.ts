// Detects methods that override a member of a library's type without an `override` marker.
import { CtxosError } from '../../platform/index.ts';
import { selectNodes } from '../languages/node-selector.ts';
import { splitQualifiedName } from '../languages/queries.ts';
import { findBinding, findReceiver, getCallableRule, getContainerRule, listImportBindings } from './bindings.ts';
import { findDependencyLocations, getImportedSegments } from './dependency-declarations.ts';
import type { NameOccurrence } from './name-occurrence.ts';
import { findOverriddenMembers, getMemberContainer } from './related-declarations.ts';
import { evaluateNode } from './resolve/evaluate.ts';
import { withSupertypes } from './resolve/members.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { getReferentNames } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

/** The methods that libraries call on a subtype, by the unqualified names of the library types. */
const OVERRIDABLE_METHODS = Object.entries({
  'Runnable Thread TimerTask Process': 'run|start|join|interrupt|cancel',
  'Callable Supplier Provider': 'call|get',
  'Comparable Comparator': 'compareTo|compare',
  'Iterable IEnumerable': 'iterator|spliterator|forEach|GetEnumerator',
  'Iterator ListIterator Enumeration IEnumerator':
    'hasNext|next|remove|forEachRemaining|hasMoreElements|nextElement|MoveNext|Reset',
  'Closeable AutoCloseable IDisposable': 'close|Dispose',
  'Function BiFunction UnaryOperator Consumer BiConsumer Predicate': 'apply|accept|test',
  'Serializable Externalizable Cloneable': '(read|write)(Object|External)|readResolve|writeReplace|clone',
  'Error Exception RuntimeException Throwable': 'get(Localized)?Message|getCause|fillInStackTrace|with_traceback',
  'InputStream OutputStream Reader Writer': 'read|write|flush|close|available|skip|mark|reset',
  'List AbstractList ArrayList Set HashSet Map HashMap Collection Array dict list set Mapping MutableMapping':
    'size|get|set|put|add|has|push|pop|remove|delete|contains|clear|iterator|entrySet|keys|values|items|update|append',
  'TestCase IsolatedAsyncioTestCase': '(async)?([sS]etUp|[tT]earDown)(Class)?|run|runTest',
  'NodeVisitor NodeTransformer': 'visit(_[A-Z]\\w*)?|generic_visit',
  'BaseHTTPRequestHandler SimpleHTTPRequestHandler Cmd': 'do_\\w+|log_message',
  'JSONEncoder JSONDecoder': 'default|encode|iterencode|decode',
  'Component PureComponent': 'render|component(Did|Will)\\w+|shouldComponentUpdate|getDerivedStateFrom\\w+',
  'HTMLElement LitElement': '(connected|disconnected|adopted|attributeChanged)Callback|render',
  'Readable Writable Duplex Transform': '_(read|writev?|transform|flush|final|destroy|construct)',
  'object ABC Generic Protocol Enum NamedTuple TypedDict': '_missing_',
}).map(([types, methods]) => ({ types: types.split(' '), pattern: new RegExp(`^(${methods})$`) }));

/** Lists the supertype expressions of `container` and its ancestors that the base does not declare. */
function listLibrarySupertypes(resolver: NameResolver, container: AstNode): AstNode[] {
  return withSupertypes(resolver, [{ kind: 'node', node: container }]).flatMap((value) => {
    const selector = value.kind === 'node' && getContainerRule(value.node)?.supertypes;
    if (!selector) return [];
    const types = typeof selector === 'string' ? selectNodes(value.node, selector) : selector(value.node);
    return types.filter((type) => !evaluateNode(resolver, type).some(({ kind }) => kind === 'node'));
  });
}

/** Returns whether the library type `supertype` has a member `name`, or undefined if that is unknown. */
async function hasLibraryMember({ index }: NameResolver, supertype: AstNode, name: string) {
  const dottedName = supertype.text.replace(/[<[(].*/s, '');
  const importEntry = listImportBindings(supertype.file).find((entry) => getImportedSegments(entry, dottedName));
  const segments = (importEntry && getImportedSegments(importEntry, dottedName)) ?? dottedName.split('.');
  const knownType = OVERRIDABLE_METHODS.find(({ types }) => types.includes(segments.at(-1) ?? ''));
  if (knownType?.pattern.test(name)) return true;
  const isDeclared = async (selector: readonly string[]) =>
    importEntry && (await findDependencyLocations(index, supertype.file.path, importEntry.source, selector))?.length;
  if (await isDeclared([...segments, name])) return true;
  return knownType || (await isDeclared(segments)) ? false : undefined;
}

/**
 * Throws if a method in `renamed` overrides a library's method. Returns the names of the library supertypes for which
 * that is unknown.
 */
export async function checkLibraryOverrides(
  resolver: NameResolver,
  renamed: readonly NameOccurrence[],
): Promise<string[]> {
  const uncheckedNames = new Set<string>();
  for (const { name } of renamed) {
    const [method, container, { semantics, queries }] = [findBinding(name)?.node, getMemberContainer(name), name.file];
    // Go has no inheritance, and a Rust `impl` names its trait.
    if (!method || !container || !getCallableRule(method) || /\.(go|rs)$/.test(name.file.path)) continue;
    const modifiers = name.file.text.slice(method.startIndex, name.startIndex);
    if (getContainerRule(container)?.isLiteral || /\b(private|static)\b/.test(modifiers)) continue;
    const callsSuper = name.file
      .findNameNodes(name.text)
      .some((usage) => method.contains(usage) && semantics.super?.test(findReceiver(usage)?.text ?? ''));
    const overridesInBase = await resolver.retryAfterLoad(
      () => getReferentNames(findOverriddenMembers(resolver, name)).length > 0,
    );
    for (const supertype of await resolver.retryAfterLoad(() => listLibrarySupertypes(resolver, container))) {
      const typeName = splitQualifiedName(supertype, queries).name.text.replace(/[[(].*/s, '');
      const hasMember = await hasLibraryMember(resolver, supertype, name.text);
      if (hasMember || (callsSuper && !overridesInBase))
        throw new CtxosError(
          'cannot_rename',
          `Cannot rename ${name.text}: ${name.file.path}:${name.line} overrides a member of ${typeName}, which is declared outside the base.`,
        );
      if (hasMember === undefined) uncheckedNames.add(typeName);
    }
  }
  return [...uncheckedNames];
}
