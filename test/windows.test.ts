// The Windows code paths, run on any platform with stand-ins for the system's programs.
import { chmodSync, renameSync } from 'node:fs';
import { delimiter } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findShell } from '../src/execution/environment.ts';
import { listProcessTree } from '../src/execution/process-table.ts';
import { listPortListeners } from '../src/execution/processes/ports.ts';
import { writeAtomic } from '../src/platform/fs.ts';
import { createProject } from './support/project.ts';

vi.mock('node:fs', async (importOriginal) => {
  const fs = await importOriginal();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});

const { platform } = process;
beforeEach(() => Object.defineProperty(process, 'platform', { value: 'win32' }));
afterEach(() => {
  Object.defineProperty(process, 'platform', { value: platform });
  vi.unstubAllEnvs();
});

test('a rename is retried while another process holds the file, and no other error is', () => {
  const directory = createProject({ 'a.txt': 'old' }, { git: false });
  const failNextRename = (code) =>
    renameSync.mockImplementationOnce(() => {
      throw Object.assign(new Error(code), { code });
    });
  for (const code of ['EPERM', 'EBUSY', 'EACCES']) failNextRename(code);
  writeAtomic(directory.path('a.txt'), 'new');
  failNextRename('ENOSPC');
  expect(() => writeAtomic(directory.path('a.txt'), 'newer')).toThrow('ENOSPC');
  expect(directory.read('a.txt')).toBe('new');
});

test.each([
  ['PortableGit/cmd', 'PortableGit/bin/bash.exe'],
  ['tools/git-2.50/mingw64/bin', 'tools/git-2.50/bin/bash.exe'],
  ['scoop/shims', 'scoop/apps/git/current/bin/bash.exe'],
  ['msys64/usr/bin', 'msys64/usr/bin/bash.exe'],
  ['other', 'Program Files/Git/bin/bash.exe'],
])("with git.exe in %s, the shell is %s and not WSL's", (gitDirectory, bashPath) => {
  const files = { [`${gitDirectory}/git.exe`]: '', [bashPath]: '', 'System32/bash.exe': '' };
  const drive = createProject(files, { git: false });
  vi.stubEnv('PATH', [drive.path('System32'), drive.path(gitDirectory)].join(delimiter));
  vi.stubEnv('ProgramFiles', drive.path('Program Files'));
  expect(findShell()).toBe(drive.path(bashPath));
});

test("the ports of a process's descendants are found in localized netstat output", () => {
  const outputsByProgram = {
    'System32/WindowsPowerShell/v1.0/powershell.exe': ['0 0 ', '10 4 500', '11 10 501', '12 11 502', '13 10 400'],
    'System32/netstat.exe': [
      '  Proto  Lokale Adresse   Remoteadresse    Status        PID',
      '  TCP    0.0.0.0:3000     0.0.0.0:0        ABHÖREN       12',
      '  TCP    127.0.0.1:50123  127.0.0.1:5432   HERGESTELLT   12',
      '  TCP    0.0.0.0:445      0.0.0.0:0        ABHÖREN       13',
      '  TCP    [::1]:5173       [::]:0           ABHÖREN       11',
      '  UDP    0.0.0.0:5353     *:*                            12',
    ],
  };
  const windows = createProject({}, { git: false });
  for (const [path, lines] of Object.entries(outputsByProgram)) {
    windows.write({ [path]: `#!/bin/sh\nprintf '${lines.join('\\r\\n')}\\r\\n'` });
    chmodSync(windows.path(path), 0o755);
  }
  vi.stubEnv('SystemRoot', windows.root);
  expect(listPortListeners(listProcessTree(10).map(({ pid }) => pid))).toEqual([
    { pid: 12, port: 3000 },
    { pid: 11, port: 5173 },
  ]);
});
