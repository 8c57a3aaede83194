// Reads the user's prompts from the chats that the SpecStory extension saved in a repository's history.
import { execFileSync } from 'node:child_process';

const USER_TURN = /^_\*\*User[^\n]*\n(.*?)\n---\s*\n(?=\s*_\*\*)/gms;

/** Returns the distinct prompts in the latest version of each chat that `commit` or an ancestor has. */
export function listSpecStoryPrompts(repository: string, commit: string): string[] {
  const runGit = (args: readonly string[], input = '') =>
    execFileSync('git', ['-C', repository, ...args], { input, encoding: 'utf8', maxBuffer: 2 ** 29 - 32 });
  const logArgs = ['log', '--raw', '--no-abbrev', '--no-renames', '--format=', '--diff-filter=AM'];
  const blobIds = new Map<string, string>();
  for (const [, blobId = '', path = ''] of runGit([...logArgs, commit, '--', '.specstory/history']).matchAll(
    /^\S+ \S+ \S+ (\S+) \w\t(.+\.md"?)$/gm,
  ))
    blobIds.getOrInsert(path, blobId);
  const prompts = new Set<string>();
  for (const blobId of blobIds.values())
    for (const [, text = ''] of runGit(['cat-file', '--batch'], `${blobId}\n`).matchAll(USER_TURN))
      prompts.add(text.trim());
  return [...prompts];
}
