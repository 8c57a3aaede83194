import picomatch from 'picomatch';

/** Makes parentheses literal, as in the directory `(shop)`, unless they hold alternatives such as `(a|b)`. */
const escapeParentheses = (glob: string) => glob.replace(/(?<!\\)\(([^()|]*)\)/g, '[(]$1[)]');

/**
 * Compiles `glob` into a predicate on relative POSIX paths. A glob without a slash matches the base name at any depth,
 * and wildcards match dot files. Extglobs are disabled: patterns come from stored files, and can backtrack exponentially.
 */
export function compileGlob(glob: string): (path: string) => boolean {
  const isMatch = picomatch(escapeParentheses(glob), { dot: true, basename: !glob.includes('/'), noextglob: true });
  return (path) => isMatch(path);
}
