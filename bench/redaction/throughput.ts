// node bench/redaction/throughput.ts [FILE...]
// Measures the output sanitizer on real logs, on each FILE, and on repetitive input at two sizes to show linear cost.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { OutputSanitizer } from '../../src/execution/output-sanitizer.ts';
import { describeHardware, formatMarkdownTable } from '../support/report.ts';

const CHUNK_BYTES = 65_536;
const FIXTURE_DIRECTORY = new URL('../../src/execution/diagnostics/fixtures/', import.meta.url);
// biome-ignore format: a list of short strings
const REPEATED_UNITS = [
  'password=', 'password="', 'password: |\n ', 'token', 'key ', '<password>', 'name: API_KEY\n', 'a://b:', 'a://b:c@', 'mysql -',
  'login -p ', 'Cookie: a=', 'password is ', 'a,password\n', 'kind: Secret\ndata:\n', '-----BEGIN PRIVATE KEY-----', 'eyJ', '@tcp(',
];

/** Returns megabytes per CPU second. */
function measureThroughput(unit: string, megabytes: number): number {
  const bytes = Buffer.alloc(megabytes * 1e6, unit);
  const sanitizer = new OutputSanitizer([], () => {});
  const startUsage = process.threadCpuUsage();
  for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES)
    sanitizer.write(bytes.subarray(offset, offset + CHUNK_BYTES));
  sanitizer.end();
  const { user, system } = process.threadCpuUsage(startUsage);
  return bytes.length / (user + system);
}

const logs = readdirSync(FIXTURE_DIRECTORY).map((name) => readFileSync(new URL(name, FIXTURE_DIRECTORY), 'utf8'));
const rows = [
  ['test logs', measureThroughput(logs.join(''), 10), measureThroughput(logs.join(''), 40)],
  ...process.argv
    .slice(2)
    .map((path) => [basename(path), ...[10, 40].map((size) => measureThroughput(readFileSync(path, 'utf8'), size))]),
  ...REPEATED_UNITS.map((unit) => [JSON.stringify(unit), measureThroughput(unit, 0.25), measureThroughput(unit, 1)]),
];
console.log(describeHardware());
console.log(formatMarkdownTable(['input', 'MB/s', 'MB/s at 4 times the size'], rows));
