import { expect, test } from 'vitest';
import { PRIMARY_FORMS } from '../../bench/redaction/forms.ts';
import { generateCases, isLeaked } from '../../bench/redaction/generator.ts';
import { SECOND_FORMS } from '../../bench/redaction/second-forms.ts';
import { maskCredentialFile, redactSecrets } from './redact.ts';
import { isSecretName } from './redaction/names.ts';
import { maskPrivateKeys } from './redaction/private-keys.ts';

const removeMaskNumbers = (text) => text.replace(/\[REDACTED-\d+\]/g, '[REDACTED]');

// Assembled at run time, so that secret scanners do not report this file.
const filler = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8';
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  ['postgres://app:«dummy-pw-42»@db.example/shop'],
  ['redis://:«p@ss»@cache:6379'],
  ['DB_PASSWORD=«swordfish» npm test'],
  ['export API_KEY="«two words»"'],
  ['DB_PASS=«abc&def»'],
  ['host=db password=«swordfish» sslmode=off'],
  ['Server=db;Password=«Sw0rd»;User Id=sa'],
  ['GET /cb?access_token=«9f8e7d6c5b4a»&page=2'],
  ['{"password": "«swordfish»", "user": "app"}'],
  ['{\\"client_secret\\":\\"«swordfish»\\"}'],
  ['  password: «hunter22»'],
  [`aws_secret_access_key = «${filler}/x+y»`],
  [`x-api-key: «${filler}»`],
  ['psql --password «hunter22» shop'],
  ['curl -u app:«swordfish» localhost'],
  ['Authorization: Bearer «abc123def456»'],
  ['Authorization: Basic «YXBwOnB3»'],
  ['The password is «swordfish».'],
  ['the password for the staging db is «Tr0ub4dor» until May'],
  ['my API key is `«k9x8w7v6u5»`'],
  ['token=next(password="«swordfish»")'],
  [`use «ghp_${filler}», «sk-ant-${filler}» or «AKIA${'Q7'.repeat(8)}»`],
  [`«eyJ${filler}.eyJ${filler}.${filler}»`],
  [`${pem('BEGIN')}\n«${filler}»\n«Zg==»\n${pem('END')}\nafter`],
  [`${pem('BEGIN')}\n«${filler}»\nthe output was cut`],
  ['DB_PASSWORD=«Xk92(mf7Lq)z"8;Tw&a1»'],
  ['db_password              = "«swordfish»"'],
  ['DB_PASSWORD_PROD=«swordfish»'],
  [`STRIPE_KEY=«${filler}»`],
  ['Server=db;Pwd=«sword&fish»;Uid=sa'],
  ['mysql -u root -p«swordfish» shop'],
  [`https://«${filler}»@git.example/shop.git`],
  ['<password>«swordfish»</password>'],
  ['- name: DB_PASSWORD\n  value: «swordfish»\n- name: PORT\n  value: "80"'],
  ['password: |\n  «sword»\n  «fish»\nuser: app'],
  ['password: «swordfish»'],
  ['passphrase = «correct horse battery staple»'],
  ['id,password,role\n1,«hunter22»,admin'],
  ['const secret = process.env.JWT_SECRET || "«fallback-2024»"'],
  ['{"url":"postgres://app:«swordfish»@db/shop","owner":"a@example.com"}'],
  ['SMTP_PASS: "${SMTP_PASS:-«ETbobieAwPwh»}"'],
  ['postgres://app:«33>cuz`4=IKc";o»@db.example:5432/shop'],
  ['db: {user: app, admin_passwd: «SZPwZQFD_yZ5», pool: 5}'],
  ["UPDATE users SET secret_key = crypt('«YRtHAipAIFas»', gen_salt('bf'));"],
  ['SECRET_KEY=«5nXKLAnaGU&ygs=Sj»'],
  ['Server=db;Pwd=«85d&rhf=DcUSMQM8x&»;Encrypt=yes'],
  ['password=«sw0rdfish»&user=app'],
  ["curl -u 'app:«COAvg_x<51`*z;],H»' localhost"],
  ['DB_PASSWORD=«u(SOPPLlC4TSTSHg»'],
  ['DB_PASSWORD=«Ir.nneb<Z;&hqCC:1Mwz»'],
  ['DB_PASSWORD=«mDaxcREr(!w<3[_9|X»'],
  ['secret_key = «!0}X$3@!W(Hv/mGdYeR»'],
  ['passphrase:\n  «fERavenoNclsXZ»\nuser: app'],
  ['dial app:«//>&)2UoL[2obA»@tcp(db:3306)/shop'],
  [String.raw`curl -u 'app:«NY!J7\n'\''>Mxco4Bs»' localhost`],
  ['  db_password: «IMob{y}{Ld.V?,l»'],
  ['dotnet user-secrets set "Db:Password" "«q0NISONTGONDIME»"'],
  ['~ client_secret = "«Zq81kdLLw0e9»" -> "«TUAnOopl0izaxf»"'],
  ["password: '«''jLsC#f;aaAKd»'\nError: timeout"],
])('masks %s', (marked) => {
  const expected = marked.replace(/«.*?»/g, '[REDACTED]');
  const result = redactSecrets(marked.replace(/[«»]/g, ''));
  expect(removeMaskNumbers(result.text)).toBe(expected);
  expect(result.count).toBeGreaterThan(0);
  for (const text of [expected, result.text]) expect(redactSecrets(text)).toMatchObject({ text, count: 0 });
});

test.each([
  'const token = lexer.next()',
  'const password = form.password;',
  'login(user=user, password=password)',
  'connect(password=self.password, token=token)',
  'function login(password: string, token: Token<T>) {',
  'SECRET_KEY = os.environ["SECRET_KEY"]',
  'API_KEY=$API_KEY',
  'if (token === "identifier") return;',
  "SyntaxError: Unexpected token: '}'",
  "{ token: 'identifier' }",
  'Error: password is required',
  'The password is stored in the vault.',
  'the token is expired',
  'Send a Bearer token with each request',
  '--- PASS: TestTotal (0.00s)',
  'max_tokens=4096',
  'PWD=/srv/shop',
  'http://localhost:3000/@scope/name',
  'git@example.com:shop/app.git',
  'docker run -u 1000:1000 shop',
  'task-runner-configuration-for-shop',
  `pem.startsWith('${pem('BEGIN')}')`,
  'commit 3f786850e387550fdab836ed7e6dc881de23001b',
  'The hashing algorithm for the password is bcrypt',
  'The password is hashed with argon2id.',
  'MAX_TOKEN=4096',
  'docker run -u node:node shop',
  `- "nextPageToken": "${filler}"`,
  'SORT_KEY=createdAt',
  'PASSWORD_MIN_LENGTH=12',
  'DB_PASSWORD_FILE=/run/secrets/db',
  'password: ${{ secrets.DB_PASSWORD }}',
  'password: required',
  'FATAL: password authentication failed for user "app"',
  "KeyError: 'DB_PASSWORD'",
  'input("Password: ")',
  'usage: login --password PASSWORD <token>',
  'mysql -P 3306 -p shop',
  'Run docker login -p with care',
  'Every release must pass: build2release',
  'routeKey := fmt.Sprintf("%s %s", method, path)',
  'Client(address, authkey=self._authkey)',
  '"@inquirer/password": "^5.1.1"',
  'kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret',
  'SECRET_KEY=load_secret(name, default)',
  'API_TOKEN=tokens[0].value',
  'DB_PASSWORD=${DB_PASSWORD:-$FALLBACK}',
  'TOKEN="${API_TOKEN:-}" KEY=${API_KEY:-${OTHER_KEY}}',
  '{password:!0,email:!0,number:!0}',
  'Secrets: `.env`, `.env.local` and keys',
  'Secrets: **Never** commit them',
  'Password: *always* hash it',
  'Passwords: never log them',
])('leaves %s', (text) => {
  expect(redactSecrets(text)).toMatchObject({ text, count: 0 });
});

test('knows secret variables by name', () => {
  expect(['NPM_TOKEN', 'DB_PASS', 'STRIPE_KEY', 'PGPASSWORD'].every(isSecretName)).toBe(true);
  expect(['PWD', 'OLDPWD', 'PATH', 'TOKEN_URL', 'NEXT_PUBLIC_KEY', 'SSH_AUTH_SOCK'].some(isSecretName)).toBe(false);
});

test('masks each token format without a name', () => {
  const prefixes =
    `ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- sk- sk_live_ rk_test_ whsec_ AIza ya29. GOCSPX-
    xoxb- xapp- SG.${filler}. pypi-AgE npm_ hf_ gsk_ shpat_ sbp_ dop_v1_ lin_api_ hvs.`.split(/\s+/);
  const tokens = [
    ...prefixes.map((prefix) => prefix + filler),
    `ASIA${'Q7'.repeat(8)}`,
    `AGE-SECRET-KEY-1${'Q7'.repeat(29)}`,
  ];
  for (const token of tokens) expect(redactSecrets(token).text, token).toBe('[REDACTED]');
});

test('masks every generated secret', () => {
  const cases = generateCases([...PRIMARY_FORMS, ...SECOND_FORMS], 4000, 1);
  expect(cases.filter((secretCase) => isLeaked(secretCase, redactSecrets(`${secretCase.text}\n`).text))).toEqual([]);
  expect(cases.every((secretCase) => isLeaked(secretCase, secretCase.text))).toBe(true);
});

test('equal values get equal masks, and a mask that is already in the text is not reused', () => {
  expect(redactSecrets('A_PASSWORD=sword1 B_PASSWORD=sword2 C_PASSWORD=sword1').text).toBe(
    'A_PASSWORD=[REDACTED] B_PASSWORD=[REDACTED-2] C_PASSWORD=[REDACTED]',
  );
  expect(redactSecrets('A_PASSWORD=[REDACTED] B_PASSWORD=sword2').text).toBe(
    'A_PASSWORD=[REDACTED] B_PASSWORD=[REDACTED-2]',
  );
});

test('shows the names, lines and harmless values of a credential file', () => {
  const file = `# old: abc\r\n# Web server\r\nexport PORT=80\r\nEMPTY=\r\n\r\nKEY="one\r\ntwo=2"\r\n${pem('BEGIN')}\nabc=\n${pem('END')}\nZm9v==\nSORT_KEY=createdAt\nOTHER=marlin\nDB_URL=postgres://app:swordfish@db/shop\nHOOK_URL=https://ci.example/${filler}\n`;
  expect(removeMaskNumbers(maskCredentialFile(file)).replaceAll('[REDACTED]', '*')).toBe(
    `# old: *\r\n# Web server\r\nexport PORT=80\r\nEMPTY=\r\n\r\nKEY=*\r\n*\r\n${pem('BEGIN')}\n*\n${pem('END')}\n*\nSORT_KEY=createdAt\nOTHER=*\nDB_URL=postgres://app:*@db/shop\nHOOK_URL=*\n`,
  );
});

test('masks a private key in source code without moving any other character', () => {
  const source = `key = "${pem('BEGIN')}\\n" +\n  "${filler}${filler}\\n" +\n  "Zm9v\\n${pem('END')}";`;
  expect(maskPrivateKeys(source)).toBe(
    source.replace(filler + filler, '[REDACTED]'.padEnd(filler.length * 2, '*')).replace('Zm9v', '****'),
  );
});
