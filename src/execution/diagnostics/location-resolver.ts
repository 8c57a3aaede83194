import { isAbsolute, posix, relative, resolve } from 'node:path';
import { unescape as unescapePath } from 'node:querystring';
import { toPosix } from '../../platform/index.ts';
import { splitLines, truncateText } from '../../text/index.ts';
import type { SourceLocation } from './failure.ts';

/** The project in which a command ran. */
export interface DiagnosticProject {
  readonly root: string;
  /** The command's working directory, relative to `root`. */
  readonly cwd: string;
  /** The project's files by relative path, used to resolve a file name that is printed without its directory. */
  readonly files: ReadonlyMap<string, unknown>;
  /** Returns the text of `path`, or undefined if it must not be quoted. */
  read(path: string): string | undefined;
}

export interface SourceExcerpt {
  /** `path:line:column`, relative to the base. */
  readonly label: string;
  readonly source: string | undefined;
}

const TEST_FILE_PATTERN = /^tests?[._]|[._-](?:tests?|spec)\.|[a-z](?:Tests?|Spec)\./;
const MAX_EXCERPT_LENGTH = 160;

/** Resolves the source locations in command output to project files. */
export class LocationResolver {
  private pathsByFileName: Map<string, string[]> | undefined;
  private readonly linesByPath = new Map<string, string[]>();
  private readonly project: DiagnosticProject;

  constructor(project: DiagnosticProject) {
    this.project = project;
  }

  /** Selects the innermost project location and, if the outermost is in another file, the calling line in that file. */
  selectLocations(locations: readonly SourceLocation[], testName = ''): SourceLocation[] {
    const projectLocations = locations.slice(0, 100).flatMap((location) => {
      const path = this.resolvePath(location.path, testName);
      return path ? [{ ...location, path }] : [];
    });
    const [innermost] = projectLocations;
    if (!innermost) return locations.filter(({ path }) => path && !path.startsWith('node:')).slice(0, 1);
    // A decorator's frame, or the traceback of a chained exception, can lie outside the test's own frame.
    const outermost =
      projectLocations.findLast(({ path, line }) => line && TEST_FILE_PATTERN.test(posix.basename(path))) ??
      projectLocations.findLast(({ line }) => line);
    const testLocation =
      outermost && outermost.path !== innermost.path && projectLocations.find(({ path }) => path === outermost.path);
    return testLocation ? [innermost, testLocation] : [innermost];
  }

  /** Returns the first of `locations` that is in the project, with its resolved path. */
  findProjectLocation(locations: readonly SourceLocation[]): SourceLocation | undefined {
    return this.selectLocations(locations).find(({ path }) => this.project.files.has(path));
  }

  getExcerpt({ path, line, column }: SourceLocation): SourceExcerpt {
    const text = line && this.project.files.has(path) ? this.readLines(path)[line - 1] : undefined;
    const startIndex =
      text && column && text.length > MAX_EXCERPT_LENGTH ? Math.max(0, column - MAX_EXCERPT_LENGTH / 2) : 0;
    const source = text && truncateText((startIndex ? '…' : '') + text.slice(startIndex).trim(), MAX_EXCERPT_LENGTH);
    return { label: [path, line, column].filter(Boolean).join(':'), source };
  }

  private readLines(path: string): string[] {
    return this.linesByPath.getOrInsertComputed(path, () => splitLines(this.project.read(path) ?? ''));
  }

  private resolvePath(reportedPath: string, testName: string): string | undefined {
    const { root, cwd, files } = this.project;
    const decodedPath = reportedPath.startsWith('file:')
      ? unescapePath(reportedPath.replace(/^file:\/\/(?:\/(?=\w:))?/, ''))
      : reportedPath;
    const relativePath = toPosix(relative(root, resolve(root, cwd, decodedPath)));
    if (files.has(relativePath)) return relativePath;
    if (isAbsolute(decodedPath)) return undefined;
    // Matches by suffix, because Go and Java omit the directory, and a script can change its working directory.
    const pathSuffix = `/${toPosix(decodedPath).replace(/^(?:\.\.?\/)+/, '')}`;
    const candidates = this.findByFileName(posix.basename(pathSuffix)).filter((path) =>
      `/${path}`.endsWith(pathSuffix),
    );
    if (candidates.length <= 1) return candidates[0];
    const functionName = /\w+/.exec(testName)?.[0];
    const matchingPaths = functionName
      ? candidates.slice(0, 20).filter((path) => this.readLines(path).some((line) => line.includes(`${functionName}(`)))
      : [];
    return matchingPaths.length === 1 ? matchingPaths[0] : undefined;
  }

  private findByFileName(name: string): string[] {
    this.pathsByFileName ??= Map.groupBy(this.project.files.keys(), (path) => posix.basename(path));
    return this.pathsByFileName.get(name) ?? [];
  }
}
