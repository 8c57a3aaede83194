import { createCache, shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { loadGrammar } from '../languages/grammar.ts';
import type { ParseResult } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import { getModuleSystem } from './modules/index.ts';
import { SourceFile } from './syntax-tree.ts';

const MAX_CACHED_CHARACTERS = 2_000_000;
const CACHE_IDLE_TIMEOUT_MS = 120_000;

// Every parsed file fits: the parser rejects a text longer than `maxSize`.
const syntaxTreeCache = createCache<SourceFile>({ maxSize: MAX_CACHED_CHARACTERS, getSize: ({ text }) => text.length });
let evictionTimer: NodeJS.Timeout | undefined;

/** Restarts the timer that clears the cache in an idle server, because syntax trees use much memory. */
function postponeEviction(): void {
  evictionTimer ??= setTimeout(() => syntaxTreeCache.clear(), CACHE_IDLE_TIMEOUT_MS).unref();
  evictionTimer.refresh();
}

class NotLoadedSignal {
  readonly load: () => Promise<void>;

  constructor(load: () => Promise<void>) {
    this.load = load;
  }
}

/**
 * Loads files for one query. Resolution is synchronous and loading is not, so a getter throws `NotLoadedSignal` for an
 * unloaded file, and `retryAfterLoad` loads the file and reruns its callback.
 */
export class SourceLoader {
  private readonly files = new Map<string, SourceFile | undefined>();
  private readonly parseResults = new Map<string, ParseResult | undefined>();
  private readonly pathsByName = new Map<string, string[]>();
  readonly index: CodeIndex;

  constructor(index: CodeIndex) {
    this.index = index;
  }

  async retryAfterLoad<T>(callback: () => T): Promise<T> {
    for (;;) {
      if (shouldYield()) await yieldToEventLoop();
      try {
        return callback();
      } catch (thrown) {
        if (!(thrown instanceof NotLoadedSignal)) throw thrown;
        await thrown.load();
      }
    }
  }

  hasLoadedFile(path: string): boolean {
    return this.files.has(path);
  }

  getFile(path: string): SourceFile | undefined {
    if (this.files.has(path)) return this.files.get(path);
    throw new NotLoadedSignal(async () => void this.files.set(path, await this.parseFile(path)));
  }

  getParseResults(paths: readonly string[]): (ParseResult | undefined)[] {
    const unloadedPaths = paths.filter((path) => !this.parseResults.has(path));
    if (unloadedPaths.length === 0) return paths.map((path) => this.parseResults.get(path));
    throw new NotLoadedSignal(async () => {
      for (const path of unloadedPaths) this.parseResults.set(path, await this.index.getParseResult(path));
    });
  }

  /** Finds the files that mention `name` and have the same module system as `referencePath`. */
  findFilesMentioning(name: string, referencePath: string): string[] {
    const paths = this.pathsByName.getOrInsertComputed(name, () =>
      this.index.findFilesMentioning(name.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim()),
    );
    const moduleSystem = getModuleSystem(referencePath, this.index.readText);
    return paths.filter((path) => getModuleSystem(path, this.index.readText) === moduleSystem);
  }

  private async parseFile(path: string): Promise<SourceFile | undefined> {
    const [grammar, entry] = [detectGrammar(path, this.index.readText), this.index.files.get(path)];
    if (!grammar || !entry || entry.minified) return undefined;
    postponeEviction();
    const key = `${entry.hash} ${path}`;
    const cached = syntaxTreeCache.get(key);
    const text = cached ? undefined : this.index.readText(path);
    if (text === undefined) return cached;
    const file = (await loadGrammar(grammar)).withSyntaxTree(text, (tree) => new SourceFile(path, text, grammar, tree));
    if (file) syntaxTreeCache.set(key, file);
    return file;
  }
}
