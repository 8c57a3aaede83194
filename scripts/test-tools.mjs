// The tests need Chromium and PostgreSQL. If apt is available, this installs whichever is missing.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const canRunCommand = (command, ...args) => spawnSync(command, args).status === 0;
const isPresent = {
  chromium: process.env.CHROMIUM || existsSync('/usr/bin/chromium') || canRunCommand('google-chrome', '--version'),
  postgresql: process.env.PGBIN || existsSync('/usr/lib/postgresql') || canRunCommand('initdb', '--version'),
};
const missing = Object.keys(isPresent).filter((name) => !isPresent[name]);

if (missing.length > 0 && canRunCommand('apt-get', '--version')) {
  const [command, ...leadingArgs] = [
    ...(process.getuid() === 0 ? [] : ['sudo']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
    '-qq',
  ];
  for (const args of [['update'], ['install', '-y', '--no-install-recommends', ...missing]])
    execFileSync(command, [...leadingArgs, ...args], { stdio: ['inherit', 'ignore', 'inherit'] });
} else if (missing.includes('postgresql')) {
  console.error(
    'The tests need PostgreSQL. Install it, and put its programs on the PATH or name their directory in PGBIN.',
  );
  process.exit(1);
}
