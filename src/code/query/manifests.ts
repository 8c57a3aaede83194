import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';

export interface PackageInfo {
  /** Relative to the base. Empty for a package at its root. */
  readonly directory: string;
  readonly name: string;
  readonly description?: string | undefined;
  readonly dependencies: readonly string[];
  /** The commands that it installs and the modules that it exports, as its manifest spells them. */
  readonly entryPoints: readonly string[];
}

type ParsedManifest = { name?: unknown; description?: unknown; dependencies: unknown[]; entryPoints?: string[] };

const listKeys = (...tables: unknown[]) => tables.flatMap((table) => Object.keys(Object(table)));

const listCommands = (table: unknown) =>
  Object.entries(Object(table)).map(([name, target]) => `command ${name}: ${target}`);

/** Returns the first path in a package.json `exports` value that is not a type declaration. */
const findExportPath = (exports: unknown): string | undefined =>
  typeof exports === 'string'
    ? exports
    : Object.values(Object(exports))
        .map(findExportPath)
        .find((path) => path && !/\.d\.[cm]?ts$|\.json$/.test(path));

function parseJsonManifest(text: string): ParsedManifest {
  const { name, description, dependencies, peerDependencies, require, bin, main, exports } = JSON.parse(text);
  const modulePath = findExportPath([exports, main]);
  const entryPoints = [
    ...listCommands(typeof bin === 'string' ? { [name]: bin } : bin),
    ...(modulePath ? [`module: ${modulePath}`] : []),
  ];
  return { name, description, dependencies: listKeys(dependencies, peerDependencies, require), entryPoints };
}

const MANIFEST_PARSERS = new Map<string, (text: string) => ParsedManifest>(
  Object.entries({
    'package.json': parseJsonManifest,
    'composer.json': parseJsonManifest,
    'Cargo.toml'(text: string) {
      const { package: packageTable, dependencies } = parseToml(text);
      return { ...Object(packageTable), dependencies: listKeys(dependencies) };
    },
    'pyproject.toml'(text: string) {
      const { project, tool } = parseToml(text);
      const { name, description, dependencies, scripts } = Object(project ?? Object(tool).poetry);
      const names = Array.isArray(dependencies)
        ? dependencies.map((line) => String(line).match(/^[\w.-]+/)?.[0])
        : listKeys(dependencies);
      return { name, description, dependencies: names, entryPoints: listCommands(scripts) };
    },
    'go.mod': (text: string) => ({
      name: text.match(/^module\s+(\S+)/m)?.[1],
      dependencies: [...text.matchAll(/^(?:require)?[ \t]+(\S+) v\d/gm)].map(([, name]) => name),
    }),
  }),
);

export const isPackageManifest = (path: string) => MANIFEST_PARSERS.has(posix.basename(path));

/** Returns undefined for an invalid or unnamed manifest, since directories alone can describe a project. */
export function parsePackageManifest(path: string, text: string): PackageInfo | undefined {
  try {
    const {
      name,
      description,
      dependencies = [],
      entryPoints = [],
    } = MANIFEST_PARSERS.get(posix.basename(path))?.(text) ?? {};
    if (typeof name !== 'string' || !name) return undefined;
    return {
      directory: path.slice(0, Math.max(0, path.lastIndexOf('/'))),
      name,
      description: typeof description === 'string' ? description : undefined,
      dependencies: dependencies.map(String),
      entryPoints,
    };
  } catch {
    return undefined;
  }
}

/** `@acme/billing` and `example.com/acme/billing/v2` are both `billing`. */
export const getShortPackageName = ({ name }: PackageInfo) => posix.basename(name.replace(/\/v\d+$/, ''));
