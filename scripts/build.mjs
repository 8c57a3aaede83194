// Builds dist/. Each file in scripts/build/ is one step: it exports a function that writes its part of dist/ and
// returns the files it took from other packages, whose licences are then gathered in dist/NOTICES.md.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
rmSync(join(root, 'dist'), { recursive: true, force: true });

const steps = readdirSync(join(root, 'scripts/build')).map(async (step) =>
  (await import(`./build/${step}`)).default(root),
);
const inputs = (await Promise.all(steps)).flat();

const getPackageDirectory = (path) => path.replaceAll('\\', '/').match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/)?.[0];
const notices = [...new Set(inputs.flatMap((path) => getPackageDirectory(resolve(root, path)) ?? []))]
  .sort()
  .map((directory) => {
    const readPackageFile = (name) => readFileSync(resolve(root, directory, name), 'utf8');
    const { name, version, license } = JSON.parse(readPackageFile('package.json'));
    const licenseFiles = readdirSync(resolve(root, directory)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return `## ${name} ${version} (${license})\n\n${licenseFiles.map(readPackageFile).join('\n')}`;
  });
writeFileSync(join(root, 'dist/NOTICES.md'), `# Software bundled in ctxos\n\n${notices.join('\n')}`);
