// Models the generic wrappers and collections of standard libraries. The tables serve all languages, since most names
// coincide.
import { type AbstractValues, EXTERNAL_VALUES, type LazyValues } from './values.ts';

const toNameSet = (names: string) => new Set(names.split(' '));

const WRAPPER_TYPES = toNameSet(
  'Promise PromiseLike Awaited Partial Required Readonly NonNullable Omit Pick Exclude Extract InstanceType NoInfer ' +
    'Optional Type type Final ClassVar Annotated Awaitable Box Arc Rc Pin Option Result Mutex RwLock RefCell MutexGuard ManuallyDrop RefMut NonNull Cow ' +
    'Ref ShallowRef ComputedRef Task ValueTask Nullable unique_ptr shared_ptr make_unique make_shared optional',
);
const LIST_TYPES = toNameSet(
  'Array ReadonlyArray Set ReadonlySet Iterable Iterator Generator AsyncIterable AsyncGenerator List list set Sequence ' +
    'Collection ArrayList MutableList Stream Queue Deque IEnumerable IList ICollection Vec VecDeque HashSet vector',
);
/** Types that hold one value behind an accessor, such as Go's `atomic.Pointer[T]`. They are modelled as lists. */
const HOLDER_TYPES = toNameSet('Pointer AtomicReference ThreadLocal WeakReference WeakRef Supplier');
const MAP_TYPES = toNameSet(
  'Record Map WeakMap ReadonlyMap dict Dict Mapping HashMap BTreeMap MutableMap Dictionary map unordered_map Seq Seq2',
);

/** Java's functional interfaces, which are modelled as the tuple of their type arguments. */
const FUNCTION_TYPE =
  /^(To(Int|Long|Double))?(Bi)?(Function|Consumer|Predicate)$|^(Unary|Binary)Operator$|^Comparator$/;

/** Methods that return one element of a collection. */
export const ELEMENT_METHODS = toNameSet(
  'get at find findLast pop shift first last next peek poll First Last get_mut remove Load Swap deref',
);
/** Methods that return the same collection type, or the wrapped value. */
export const TYPE_PRESERVING_METHODS = toNameSet(
  'filter slice concat sort toSorted reverse values flat iter iter_mut into_iter stream copy Where ToList ' +
    'unwrap expect clone as_ref as_mut borrow borrow_mut lock take orElseThrow bind',
);

export const isCollectionType = (name: string) => LIST_TYPES.has(name) || MAP_TYPES.has(name);

export function resolveLibraryType(name: string, typeArguments: readonly LazyValues[]): AbstractValues {
  const [first, last] = [typeArguments[0], typeArguments.at(-1)];
  if (!first || !last) return EXTERNAL_VALUES;
  if (name === 'Union') return typeArguments.flatMap((type) => type());
  if (WRAPPER_TYPES.has(name)) return first();
  if (LIST_TYPES.has(name) || HOLDER_TYPES.has(name)) return [{ kind: 'list', element: first }];
  if (MAP_TYPES.has(name)) return [{ kind: 'list', element: last, key: first }];
  return /^[tT]uple$/.test(name) || FUNCTION_TYPE.test(name)
    ? [{ kind: 'tuple', items: typeArguments }]
    : EXTERNAL_VALUES;
}
