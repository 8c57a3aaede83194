import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

const RANDOM_VALUE = 'q7Zk2Xw9Lp4Rv8Tn3Bm6';
const KEY_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2);
const PRIVATE_KEY = ['BEGIN', 'END'].map((type) => `-----${type} PRIVATE KEY-----`).join(`\n${KEY_LINE}\n`);
const ENV_FILE = `PORT=3000\nSORT_KEY=createdAt\nDB_PASSWORD=swordfish\nSENTRY_DSN=https://${RANDOM_VALUE}@o1.example/4\n`;
const MASK_PATTERN = /\[REDACTED(?:-\d+)?\]/g;

test('credential and configuration files are masked when they are read, searched, printed or moved', async () => {
  const files = {
    '.env': ENV_FILE,
    'terraform.tfvars': `region = "eu-west-1"\nlicence = "${RANDOM_VALUE}1"\n`,
    '.yarnrc.yml': `nodeLinker: node-modules\nnpmAuthToken: ${RANDOM_VALUE}2\n`,
    'config/app.yaml': 'pool: 5\npassword: swordfish\n',
  };
  const project = createProject(files);
  const paths = Object.keys(files);
  const replies = [
    await project.call('inspect', { paths }),
    await project.call('inspect', { pattern: 'password' }),
    await project.call('verify', { command: `cat ${paths.join(' ')}; exit 1` }),
    await project.call('change', { path: '.env', moveTo: 'settings.txt', dryRun: true }),
  ].map(({ text }) => text);
  expect(replies.join('\n')).not.toMatch(new RegExp(`swordfish|${RANDOM_VALUE}`));
  for (const value of ['PORT=3000', 'createdAt', 'eu-west-1', 'node-modules', 'pool: 5'])
    expect(replies[0]).toContain(value);
  expect(replies[1]).toContain('password: [REDACTED');
  expect(replies[2]).toContain('SORT_KEY=createdAt');
});

test("a command's output has a credential file's values masked in their lines, and the same words elsewhere intact", async () => {
  const project = createProject({
    '.env': 'PORT=3000\nLICENCE=swordfish\n',
    '.npmrc': '//r.example/:_authToken=heronpond\n',
  });
  const { text } = await project.call('verify', { command: 'git grep -h . && echo a swordfish' });
  expect(text.replace(MASK_PATTERN, '*')).toContain('PORT=3000\nLICENCE=*\n//r.example/:_authToken=*\na swordfish');
});

test('a mask is never written in place of a secret, and harmless values can be edited', async () => {
  const project = createProject({ '.env': ENV_FILE, 'app.yaml': 'password: swordfish\n', 'notes.md': '' });
  for (const edit of [
    { path: '.env', content: 'PORT=4000\nDB_PASSWORD=[REDACTED]\n' },
    { path: '.env.local', content: 'DB_PASSWORD=[REDACTED-2]\n' },
    { path: 'app.yaml', content: 'password: [REDACTED-7]\npool: 5\n' },
  ])
    await expect(project.call('change', edit)).rejects.toMatchObject({ code: 'credential_file' });
  await expect(project.call('change', { path: '.env', find: '=[REDACTED]', replace: '' })).rejects.toThrow(/a mask/);
  await project.call('change', { path: '.env', find: 'PORT=3000', replace: 'PORT=4000' });
  await project.call('change', { path: 'notes.md', append: 'Logs show [REDACTED].' });
  expect(project.read('.env')).toBe(ENV_FILE.replace('3000', '4000'));
  expect(project.read('notes.md')).toContain('[REDACTED]');
});

test('the two sides of a diff have different masks', async () => {
  const project = createProject({ '.env': ENV_FILE });
  const { text } = await project.call('change', { path: '.env', find: 'swordfish', replace: 'marlin', dryRun: true });
  const [oldMask, newMask] = text.match(/^[-+]DB_PASSWORD=.*/gm).map((line) => line.match(MASK_PATTERN)[0]);
  expect(oldMask).not.toBe(newMask);
});

test('a source file with a private key is searched, renamed and edited with only the key masked', async () => {
  const source = `import { sign } from './sign';\n\nconst KEY = \`${PRIVATE_KEY}\`;\n\nsign(KEY);\n`;
  const project = createProject({ 'sign.ts': 'export function sign(key) {}\n', 'sign.test.ts': source });
  const replies = [
    await project.call('inspect', { paths: ['sign.test.ts'] }),
    await project.call('inspect', { pattern: 'sign\\(KEY|MIIE' }),
    await project.call('inspect', { paths: ['sign.test.ts'], view: 'outline' }),
    await project.call('change', { path: 'sign.ts', symbol: 'sign', rename: 'signData' }),
  ].map(({ text }) => text);
  expect(replies.join('\n')).not.toContain('MIIEvQ');
  for (const reply of replies.slice(0, 2)) expect(reply).toContain('sign(KEY);');
  expect(project.read('sign.test.ts')).toBe(source.replace('{ sign }', '{ signData }').replace('sign(', 'signData('));
});

test('remember names what it masked', async () => {
  const { text } = await createProject().call('remember', {
    text: 'Staging needs DB_PASSWORD=swordfish and redis://:marlin22@cache',
  });
  expect(text).toContain('2 secrets redacted: password in DB_PASSWORD, URL password');
});
