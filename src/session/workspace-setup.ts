import { existsSync, mkdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import {
  ARTIFACTS_DIRECTORY,
  applyManifestSettings,
  MANIFEST_FILE,
  type ManifestSetting,
  MEMORY_TYPES,
  OBJECTS_DIRECTORY,
  type Ownership,
  openMemoryService,
  parseManifestDocument,
  TYPE_TEMPLATES,
} from '../memory/index.ts';
import { followLinks, getHomePath, isWithin, listFilesRecursive, toCtxosError } from '../platform/index.ts';
import { formatCount, readText, redactSecrets } from '../text/index.ts';
import {
  type Base,
  createStore,
  FEEDBACK_LOG_FILE,
  FEEDBACK_LOG_TEMPLATE,
  findBase,
  getRestoreNotice,
  getStorePath,
  hasStore,
  type OperationContext,
  SCORECARD_FILE,
  SCORECARD_TEMPLATE,
  STORE_NAME,
  verifyAuditLog,
  writeStoreFile,
} from '../workspace/index.ts';
import { CORE_FILES } from './core-file-templates.ts';
import { createCoreFiles } from './core-files.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';

/** It contains absolute paths, so its name matches the store's `*.local.*` ignore rule. */
export const MCP_CONFIG_FILE = 'mcp.local.json';

export interface WorkspaceProfile {
  readonly name?: string | undefined;
  readonly ownership?: Ownership | undefined;
  readonly goal?: string | undefined;
  readonly sourceRuntime?: string | undefined;
  readonly targetRuntime?: string | undefined;
  readonly primaryActor?: string | undefined;
  readonly workflows?: string[] | undefined;
  readonly artifactTypes?: string[] | undefined;
  readonly constraints?: string[] | undefined;
}

const toManifestKey = (field: string) => field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

function toManifestSettings(profile: WorkspaceProfile): ManifestSetting[] {
  const redactText = (text: string) => redactSecrets(text).text;
  return Object.entries(profile).map(([field, value]) => [
    [toManifestKey(field)],
    Array.isArray(value) ? value.map(redactText) : value && redactText(value),
  ]);
}

/** Creates the missing files of a full workspace, and writes `profile` to the manifest. Other content is preserved. */
export async function initializeWorkspace(context: OperationContext, profile: WorkspaceProfile): Promise<void> {
  const { base } = context;
  await applyManifestSettings(context, toManifestSettings(profile));
  await createCoreFiles(base);
  const files = { [FEEDBACK_LOG_FILE]: FEEDBACK_LOG_TEMPLATE, [SCORECARD_FILE]: SCORECARD_TEMPLATE, ...TYPE_TEMPLATES };
  for (const [path, text] of Object.entries(files))
    if (!existsSync(getStorePath(base, path))) writeStoreFile(base, path, text);
  for (const directory of [ARTIFACTS_DIRECTORY, ...MEMORY_TYPES.map((type) => `${OBJECTS_DIRECTORY}/${type}`)]) {
    mkdirSync(getStorePath(base, directory), { recursive: true });
  }
}

interface WorkspaceStatus {
  readonly base: string;
  readonly home: string;
  /** The store's directory, or null if it does not exist. */
  readonly store: string | null;
  readonly name: string | undefined;
  readonly ownership: Ownership | undefined;
  readonly memories: number;
  readonly pending: number;
  readonly artifacts: number;
  readonly problems: string[];
}

export interface WorkspaceCheck {
  /** The diagnostics report. */
  readonly text: string;
  readonly data: WorkspaceStatus;
  readonly failed: boolean;
}

/** Loads every file that a server would load, and reports each error. */
export async function checkWorkspace(context: OperationContext): Promise<WorkspaceCheck> {
  const { base } = context;
  const problems: string[] = [];
  const runAndCollectError = async <T>(callback: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await callback();
    } catch (error) {
      problems.push(toCtxosError(error).message);
      return undefined;
    }
  };
  const memoryService = await runAndCollectError(() => openMemoryService(context));
  for (const name of CORE_FILES) await runAndCollectError(() => readStoreMarkdown(base, name));
  const auditVerification = await runAndCollectError(() => verifyAuditLog(base));
  if (auditVerification?.problem) problems.push(`The audit trail failed verification: ${auditVerification.problem}.`);
  problems.push(...(memoryService?.listFileErrors() ?? []));
  const memories = memoryService?.list() ?? [];
  const data: WorkspaceStatus = {
    base: base.root,
    home: getHomePath(),
    store: hasStore(base) ? base.storeDir : null,
    name: memoryService?.policy.name,
    ownership: memoryService?.policy.ownership,
    memories: memories.length,
    pending: memories.filter(({ status }) => status === 'pending').length,
    artifacts: memories.filter(({ file }) => file).length,
    problems: [...new Set(problems)],
  };
  const contents = `${formatCount(data.memories, 'memory', 'memories')} (${data.pending} pending), ${formatCount(data.artifacts, 'artifact')}`;
  const lines = [
    problems.length > 0
      ? `FAIL ${formatCount(data.problems.length, 'problem')} in the workspace`
      : 'PASS the workspace loads',
    ...data.problems.slice(0, 20).map((problem) => `  ${problem}`),
    `base: ${base.root}`,
    `store: ${data.store ?? 'none yet; the first write creates it'}`,
    ...(memoryService ? [`memory: ${data.ownership} ownership, ${contents}`] : []),
    ...[getRestoreNotice(base) ?? []].flat(),
  ];
  return { text: lines.join('\n'), data, failed: problems.length > 0 };
}

/** Makes `directory` the root of a base, even if it is inside another base. */
export function ensureBaseAtDirectory(directory: string): Base {
  mkdirSync(directory, { recursive: true });
  const enclosingBase = findBase(directory);
  if (enclosingBase.root === directory) return enclosingBase;
  const mainRoot = join(enclosingBase.mainRoot, relative(enclosingBase.root, directory));
  createStore({ ...enclosingBase, root: directory, mainRoot, storeDir: join(mainRoot, STORE_NAME) });
  return findBase(directory);
}

export interface WorkspaceSetupRequest {
  /** The absolute path of the directory to set up. Default: the context's base. */
  readonly directory: string | undefined;
  readonly profile: WorkspaceProfile;
  /** Prompts for the profile's other fields. `isConfigured` is true for those in `profile` or in the manifest. */
  readonly promptForProfile: ((isConfigured: (field: string) => boolean) => Promise<WorkspaceProfile>) | undefined;
}

export interface WorkspaceSetup {
  /** Relative to the store, without dot files. */
  readonly createdPaths: string[];
  /** The MCP configuration entry that starts a server for this base. */
  readonly serverEntry: { readonly command: string; readonly args: string[] };
  readonly check: WorkspaceCheck;
}

/** Initializes a workspace, writes its MCP configuration if missing, and checks that it loads. */
export async function setUpWorkspace(
  callerContext: OperationContext,
  { directory, profile, promptForProfile }: WorkspaceSetupRequest,
): Promise<WorkspaceSetup> {
  // Outside git, no top level delimits a project, so a subdirectory of a base becomes a base of its own.
  const { base: enclosingBase, caller, cwd } = callerContext;
  const isInSubdirectory =
    !enclosingBase.gitTop && caller.via === 'cli' && isWithin(enclosingBase.root, followLinks(cwd));
  const root = directory ?? (isInSubdirectory ? cwd : undefined);
  const base = root === undefined ? enclosingBase : ensureBaseAtDirectory(followLinks(root));
  const context = { ...callerContext, base };
  const existingPaths = new Set(listFilesRecursive(base.storeDir));
  const manifest = parseManifestDocument(
    readText(getStorePath(base, MANIFEST_FILE)) ?? '',
    join(base.storeDir, MANIFEST_FILE),
  );
  const answers = await promptForProfile?.((field) => field in profile || manifest.has(toManifestKey(field)));
  await initializeWorkspace(context, {
    ...(manifest.has('name') ? {} : { name: basename(base.root) }),
    ...answers,
    ...profile,
  });

  const serverEntry = {
    command: process.execPath,
    args: [followLinks(process.argv[1] ?? ''), 'mcp', '--root', base.root],
  };
  if (!existingPaths.has(MCP_CONFIG_FILE))
    writeStoreFile(base, MCP_CONFIG_FILE, `${JSON.stringify({ mcpServers: { ctxos: serverEntry } }, null, 2)}\n`);
  const createdPaths = listFilesRecursive(base.storeDir).filter(
    (path) => !existingPaths.has(path) && !path.startsWith('.'),
  );
  return { createdPaths, serverEntry, check: await checkWorkspace(context) };
}
