import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Returns whether a program called `name` is in an absolute directory of the PATH. */
export function isOnPath(
  name: string,
  { env, platform }: { env: NodeJS.ProcessEnv; platform: string } = process,
): boolean {
  const extensions = platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const directories = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return directories.some((directory) => extensions.some((extension) => existsSync(join(directory, name + extension))));
}
