/** Returns a function that calls `compute` on first use, and then returns its cached result. */
export function memoizeResult<Value extends {}>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= compute();
    return value;
  };
}
