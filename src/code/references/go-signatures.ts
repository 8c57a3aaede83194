// Compares Go method signatures by the identity of their types, whatever the parameter names and import aliases.
import { selectNode, selectNodes } from '../languages/node-selector.ts';
import { findBinding } from './bindings.ts';
import { findTypeImportPath, getPackageImportPath } from './go-dependencies.ts';
import { getParentDirectory } from './modules/layout.ts';
import { resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

/** Stands for a type parameter, which matches any type. */
const WILDCARD = '\0';
const PREDECLARED_ALIASES = new Map(Object.entries({ any: 'interface{}', byte: 'uint8', rune: 'int32' }));
const OS_ALIAS = /^os\.(FileMode|FileInfo|DirEntry|PathError)$/;
const BASE_PACKAGE_PREFIX = './';
const MAX_TYPE_DEPTH = 12;

const READ = { Read: '([]uint8)(int,error)' };
const WRITE = { Write: '([]uint8)(int,error)' };
const CLOSE = { Close: '()(error)' };
const SEEK = { Seek: '(int64,int)(int64,error)' };

/** The methods of the standard interfaces that are commonly embedded, in the notation of `formatGoSignature`. */
const STANDARD_INTERFACES = new Map(
  Object.entries<Readonly<Record<string, string>>>({
    error: { Error: '()(string)' },
    'interface{}': {},
    comparable: {},
    'fmt.Stringer': { String: '()(string)' },
    'io.Reader': READ,
    'io.Writer': WRITE,
    'io.Closer': CLOSE,
    'io.Seeker': SEEK,
    'io.ReaderAt': { ReadAt: '([]uint8,int64)(int,error)' },
    'io.WriterTo': { WriteTo: '(io.Writer)(int64,error)' },
    'io.ReaderFrom': { ReadFrom: '(io.Reader)(int64,error)' },
    'io.ReadCloser': { ...READ, ...CLOSE },
    'io.WriteCloser': { ...WRITE, ...CLOSE },
    'io.ReadWriter': { ...READ, ...WRITE },
    'io.ReadSeeker': { ...READ, ...SEEK },
    'io.ReadWriteCloser': { ...READ, ...WRITE, ...CLOSE },
    'sort.Interface': { Len: '()(int)', Less: '(int,int)(bool)', Swap: '(int,int)()' },
    'sync.Locker': { Lock: '()()', Unlock: '()()' },
    'encoding.TextMarshaler': { MarshalText: '()([]uint8,error)' },
    'encoding.TextUnmarshaler': { UnmarshalText: '([]uint8)(error)' },
    'encoding/json.Marshaler': { MarshalJSON: '()([]uint8,error)' },
    'encoding/json.Unmarshaler': { UnmarshalJSON: '([]uint8)(error)' },
    'net/http.Handler': { ServeHTTP: '(net/http.ResponseWriter,*net/http.Request)()' },
    'net/http.ResponseWriter': { ...WRITE, Header: '()(net/http.Header)', WriteHeader: '(int)()' },
  }),
);

export const getStandardMethods = (typeName: string) => STANDARD_INTERFACES.get(typeName);

function formatNamedType(resolver: NameResolver, node: AstNode, depth: number): string {
  const name = selectNode(node, '=qualified_type .name') ?? node;
  const declaredName = resolveName(resolver, name).find((referent) => referent.name)?.name;
  if (declaredName) {
    const aliasedType = selectNode(declaredName, '^=type_alias .type');
    if (findBinding(declaredName)?.binder.denotes === 'placeholder') return WILDCARD;
    const packagePath =
      getPackageImportPath(resolver) ?? BASE_PACKAGE_PREFIX + getParentDirectory(declaredName.file.path);
    return aliasedType ? formatGoType(resolver, aliasedType, depth + 1) : `${packagePath}.${name.text}`;
  }
  if (name === node) {
    const receiver = selectNode(node.closest(({ type }) => type === 'method_declaration') ?? node, '.receiver');
    const isReceiverTypeParameter = node.file.findNameNodes(node.text).some((usage) => receiver?.contains(usage));
    return isReceiverTypeParameter ? WILDCARD : (PREDECLARED_ALIASES.get(node.text) ?? node.text);
  }
  const typeName = `${findTypeImportPath(node) ?? selectNode(node, '.package')?.text}.${name.text}`;
  return OS_ALIAS.test(typeName) ? `io/fs.${name.text}` : typeName;
}

/** Formats `node` so that identical types have equal text. */
export function formatGoType(resolver: NameResolver, node: AstNode, depth = 0): string {
  if (depth > MAX_TYPE_DEPTH) return WILDCARD;
  if (node.type === 'type_identifier' || node.type === 'qualified_type') return formatNamedType(resolver, node, depth);
  if (node.type === 'function_type') return `func${formatGoSignature(resolver, node, depth + 1)}`;
  let [text, offset] = ['', node.startIndex];
  for (const child of node.namedChildren) {
    text += node.file.text.slice(offset, child.startIndex);
    if (child.type !== 'comment') text += formatGoType(resolver, child, depth + 1);
    offset = child.endIndex;
  }
  return (text + node.file.text.slice(offset, node.endIndex)).replace(/\s+/g, '');
}

/** Formats the parameter and result types of `callable`, as in `([]uint8)(int,error)`. */
export function formatGoSignature(resolver: NameResolver, callable: AstNode, depth = 0): string {
  const formatTypeList = (list: AstNode | undefined) => {
    if (list?.type !== 'parameter_list') return list ? formatGoType(resolver, list, depth) : '';
    return selectNodes(list, '*')
      .flatMap((parameter) => {
        const prefix = parameter.type === 'variadic_parameter_declaration' ? '...' : '';
        const type = selectNodes(parameter, '.type').map((node) => formatGoType(resolver, node, depth));
        return Array.from({ length: Math.max(1, selectNodes(parameter, '.name+').length) }, () => prefix + type);
      })
      .join();
  };
  return `(${formatTypeList(selectNode(callable, '.parameters'))})(${formatTypeList(selectNode(callable, '.result'))})`;
}

export const hasBaseType = (signature: string) => signature.includes(BASE_PACKAGE_PREFIX);

export function areSignaturesCompatible(a: string, b: string): boolean {
  const matchesWildcards = (pattern: string, text: string) =>
    pattern.includes(WILDCARD) &&
    new RegExp(`^${pattern.split(WILDCARD).map(RegExp.escape).join('[^,]+')}$`).test(text);
  return a === b || matchesWildcards(a, b) || matchesWildcards(b, a);
}
