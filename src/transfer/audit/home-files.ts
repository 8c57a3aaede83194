import { createReadStream, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { isWithin, listDirectory, toPosix } from '../../platform/index.ts';
import { formatCount } from '../../text/index.ts';
import { type ContextFile, readContextFile } from './context-files.ts';
import { type AuditFinding, createAuditFinding } from './findings.ts';

const formatHomePath = (path: string) => (isWithin(homedir(), path) ? `~/${toPosix(relative(homedir(), path))}` : path);
const listFileNames = (directory: string, extension: string) =>
  listDirectory(directory).flatMap(({ name }) => (name.endsWith(extension) ? name : []));

/** Finds the editor files in the home directory that apply to the project at `root`. Only known paths are read. */
export async function findHomeContextFiles(
  root: string,
): Promise<{ contextFiles: ContextFile[]; findings: AuditFinding[] }> {
  const claudeDirectory = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const projectDirectory = join(claudeDirectory, 'projects', root.replace(/[^a-zA-Z0-9]/g, '-'));
  const memoryFileNames = listFileNames(join(projectDirectory, 'memory'), '.md');
  const candidateFiles: [path: string, tool: string, ContextFile['kind']][] = [
    [join(claudeDirectory, 'CLAUDE.md'), 'Claude Code', 'rules'],
    [join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'AGENTS.md'), 'Codex', 'rules'],
    [join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'GEMINI.md'), 'Gemini CLI', 'rules'],
    [join(homedir(), '.codeium', 'windsurf', 'memories', 'global_rules.md'), 'Windsurf', 'rules'],
    ...memoryFileNames.map((name): (typeof candidateFiles)[number] => [
      join(projectDirectory, 'memory', name),
      'Claude Code',
      'notes',
    ]),
  ];
  const contextFiles: ContextFile[] = [];
  for (const [path, tool, kind] of candidateFiles) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    const label = formatHomePath(path);
    const entry = {
      path: label,
      label,
      fullPath: toPosix(path),
      size: stats.size,
      readChunks: () => createReadStream(path),
    };
    const contextFile = await readContextFile(entry, { kind, tool, owner: 'your home' });
    if (kind === 'rules' || label.endsWith('/MEMORY.md')) contextFile.loadedBy.add(tool);
    contextFiles.push(contextFile);
  }
  const transcriptCount = listFileNames(projectDirectory, '.jsonl').length;
  const vendorDataCounts = [
    memoryFileNames.length > 0 && formatCount(memoryFileNames.length, 'memory file'),
    transcriptCount > 0 && `${formatCount(transcriptCount, 'transcript')} (deleted after 30 days by default)`,
  ].filter(Boolean);
  const message = `Claude Code alone holds ${vendorDataCounts.join(' and ')} of this project. To keep them: ctxos import ${formatHomePath(projectDirectory)}`;
  return { contextFiles, findings: vendorDataCounts.length > 0 ? [createAuditFinding('vendor-held', message)] : [] };
}
