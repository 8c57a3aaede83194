// Finds passwords in short options and positional arguments, whose meaning depends on the program.
import { defineKeywordPattern, type KeywordIndex } from './keyword-index.ts';
import { completeLiteral, readArgument } from './literals.ts';
import { getLinePrefix, matchAt, type Secret } from './secret.ts';
import { isSecretValue } from './values.ts';

/** Pairs of programs and the text that precedes a password in their arguments. */
const PASSWORD_ARGUMENTS: readonly (readonly [programs: string, prefix: RegExp])[] = [
  ['mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za unrar', / -p(?=\S)/g],
  ['sshpass', /(?<=^(?: -\w)*) -p ?/g],
  ['mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh twine', / -p +/g],
  ['login', /(?<!mysql\w*(?: \S+){0,8}) -p +/g],
  ['redis-cli valkey-cli', / (?:-a|AUTH|auth) +/g],
  ['sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool', / -P ?/g],
  ['ldapsearch ldapadd ldapmodify ldapwhoami ldapdelete', / -w +/g],
  ['ssh-keygen', / -[NP] +/g],
  ['openssl', / (?:-k +|["']?pass:)/g],
  ['curl http https xh', / (?:-[A-Za-z]{0,4}[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{1,100}:/g],
  ['smbclient rpcclient', / (?:-U ?|--user=)["']?[^\s%]{1,100}%/g],
  ['sqlplus expdp impdp', / ["']?\w{1,60}\//g],
  ['htpasswd', /^ -\w*(?:nb|bn)\w* \S+ |^ -(?!\w*n)\w*b\w* \S+ \S+ /g],
  ['ConvertTo-SecureString', /^ (?:-String )?(?=["'])/g],
  ['vault', /^ (?:login|operator unseal) (?:-[a-z-]+(?:=\S+)? )*(?=\S{16})(?![a-z-]+=)/g],
  ['user-secrets', /^ set [^\s-]\S{0,100} /g],
  ['rabbitmqctl', / (?:add_user|change_password) \S+ /g],
  ['secret', /(?<=^ (?:generic|set) .*) (?:--from-literal[= ]["']?[\w.-]{1,100}=|--body[= ]|-b )/g],
];
const prefixesByProgram = new Map(
  PASSWORD_ARGUMENTS.flatMap(([programs, prefix]) => programs.split(' ').map((name) => [name, prefix] as const)),
);
const PROGRAM = defineKeywordPattern(
  new RegExp(
    String.raw`\b(?:${[...prefixesByProgram.keys()].join('|')})(?=(?:\.exe)? )|\| ?(?:sudo -S|chpasswd|\w+ (?:registry )?login)\b`,
    'y',
  ),
  [...prefixesByProgram.keys(), '|'],
);
const ARGUMENTS = /(?:\\\r?\n|(?! (?:&&|\|\|?) )[^\n]){1,500}/y;
const PIPED_PASSWORD = /\b(?:echo(?: -n)?|printf(?: '%s')?) (?=\S+ ?$|["'].*["'] ?$)/;

function readPassword(text: string, offset: number, contextStart: number, name: string): Secret[] {
  const literal = readArgument(text, offset, getLinePrefix(text, offset));
  const value = text.slice(literal.start, literal.end);
  if (/^--?[a-z][a-z-]*$|^\d+:\d+$/.test(value) || !isSecretValue(value, 'password', 'setting', literal.isQuoted))
    return [];
  return [{ ...completeLiteral(text, literal), kind: 'password', name, contextStart }];
}

export function findCommandLineSecrets(text: string, keywords: KeywordIndex): Secret[] {
  const secrets: Secret[] = [];
  const scannedOffsets = new Map<string, number>();
  for (const { 0: program, index } of keywords.findMatches(PROGRAM)) {
    const prefixPattern = prefixesByProgram.get(program);
    if (!prefixPattern) {
      const linePrefix = getLinePrefix(text, index);
      const echo = PIPED_PASSWORD.exec(linePrefix);
      const echoStart = index - linePrefix.length + (echo?.index ?? 0);
      if (echo) secrets.push(...readPassword(text, echoStart + echo[0].length, echoStart, 'standard input'));
      continue;
    }
    const argumentsStart = index + program.length;
    if (argumentsStart < (scannedOffsets.get(program) ?? 0)) continue;
    const argumentText = matchAt(ARGUMENTS, text, argumentsStart)?.[0] ?? '';
    // A repeated program name does not rescan the first half of these arguments.
    scannedOffsets.set(program, argumentsStart + (argumentText.length >= 500 ? 250 : 0));
    for (const prefix of argumentText.matchAll(prefixPattern))
      secrets.push(...readPassword(text, argumentsStart + prefix.index + prefix[0].length, index, program));
  }
  return secrets;
}
