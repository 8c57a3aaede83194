import type { PackageInfo } from '../../code/index.ts';
import type { Link } from '../records.ts';

/** The input of the map derivation. */
export interface DependencyGraph {
  /** The name of the base's directory. */
  readonly name: string;
  /** The product's source files, sorted by path. */
  readonly files: readonly { readonly path: string; readonly size: number }[];
  /** One entry per (`from`, `to`, `type`). `names` is the number of names used. */
  readonly uses: readonly (Pick<Link, 'from' | 'to' | 'type'> & { names: number })[];
  /** The main call paths, each in call order. `symbol` selects a function in `path`. */
  readonly flows: readonly (readonly { readonly path: string; readonly symbol: string }[])[];
  readonly packages: readonly PackageInfo[];
  /** Top-level directories that contain none of `files`, such as tests and docs, by descending file count. */
  readonly supportDirectories: readonly string[];
}
