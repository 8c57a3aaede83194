// node bench/memory/archive.ts [--memory-peers DIRECTORY] [--built] [--import-only]
// A 600 MB import, and recall among 100,000 records. DIRECTORY is where @modelcontextprotocol/server-memory and
// @ai-devkit/memory are installed.
import { appendFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type MeasuredServer, runCommand, startServer } from '../support/program.ts';
import { computeMedian, computeP95, describeHardware, formatMarkdownTable, formatNumber } from '../support/report.ts';
import { createEmptyRepository, generateWords } from '../support/stores.ts';
import { countTokens } from '../support/tokens.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, createTempDirectory, installCtxos } from '../support/workspace.ts';

const [RECORD_COUNT, QUERY_COUNT, EXPORT_BYTES] = [100_000, 200, 600e6];
const MESSAGE_CHARACTERS = 15_000;
const { values } = parseArgs({
  options: { built: { type: 'boolean' }, 'import-only': { type: 'boolean' }, 'memory-peers': { type: 'string' } },
});
const program = values.built ? BUILT_CTXOS : installCtxos().program;
const createProcessOptions = () => ({ cwd: createEmptyRepository(), env: createIsolatedEnvironment() });
const records = Array.from({ length: RECORD_COUNT }, (_, index) => generateWords(12 + (index % 20)));
const queries = Array.from({ length: QUERY_COUNT }, () => generateWords(4));

async function measureSearches(name: string, server: MeasuredServer, tool: string): Promise<(string | number)[]> {
  for (const query of queries.slice(0, 5)) await server.call(tool, { query });
  const [cpuBefore, replies] = [server.meter.sample().cpuMs, [] as { text: string; wallMs: number }[]];
  for (const query of queries) replies.push(await server.call(tool, { query }));
  const { cpuMs, peakMb } = server.meter.sample();
  await server.close();
  const durationsMs = replies.map(({ wallMs }) => wallMs);
  return [
    name,
    computeMedian(durationsMs),
    computeP95(durationsMs),
    (cpuMs - cpuBefore) / QUERY_COUNT,
    peakMb,
    computeMedian(replies.map(({ text }) => countTokens(text))),
  ];
}

async function measureCtxos() {
  const [processOptions, file] = [createProcessOptions(), join(createTempDirectory('chats'), 'chats.jsonl')];
  const formatTurn = (text: string, id: number) =>
    JSON.stringify({
      conversation: `chat${Math.floor(id / 40)}`,
      id: `${id}`,
      speaker: id % 2 ? 'assistant' : 'user',
      text,
    });
  writeFileSync(file, records.map(formatTurn).join('\n'));
  await runCommand(program, ['import', file], processOptions);
  return measureSearches('ctxos', await startServer(program, ['mcp'], processOptions), 'recall');
}

async function measureReferenceServer(binDirectory: string) {
  const file = join(createTempDirectory('graph'), 'memory.jsonl');
  const formatEntity = (text: string, index: number) =>
    JSON.stringify({ type: 'entity', name: `n${index}`, entityType: 'note', observations: [text] });
  writeFileSync(file, records.map(formatEntity).join('\n'));
  const processOptions = { cwd: createEmptyRepository(), env: createIsolatedEnvironment({ MEMORY_FILE_PATH: file }) };
  return measureSearches(
    'server-memory',
    await startServer([join(binDirectory, 'mcp-server-memory')], [], processOptions),
    'search_nodes',
  );
}

async function measureDevkit(binDirectory: string) {
  const processOptions = createProcessOptions();
  // Its server starts only when invoked by its real path, not through a symbolic link.
  const startDevkit = () => startServer([realpathSync(join(binDirectory, 'ai-devkit-memory'))], [], processOptions);
  const loader = await startDevkit();
  for (const [index, text] of records.entries())
    await loader.call('memory_storeKnowledge', { title: `Note number ${index}`, content: text });
  await loader.close();
  return measureSearches('@ai-devkit/memory', await startDevkit(), 'memory_searchKnowledge');
}

let identifierCount = 36 ** 4;

/** Unique identifiers fill the word caches, and a non-ASCII character doubles the size of the string. */
function generateLongMessage(): string {
  let text = '';
  while (text.length < MESSAGE_CHARACTERS)
    text += `${generateWords(100)} — identifier${(++identifierCount).toString(36)}.\n`;
  return text;
}

/** Generates an export of `EXPORT_BYTES` in ChatGPT's format, with messages of about 15 KB, and measures its import. */
async function measureLargeImport(): Promise<string> {
  const file = join(createTempDirectory('export'), 'conversations.json');
  writeFileSync(file, '[');
  for (let chatIndex = 0; statSync(file).size < EXPORT_BYTES; chatIndex++) {
    const nodes = Array.from({ length: 40 }, (_, index) => {
      const content = { content_type: 'text', parts: [generateLongMessage()] };
      const message = {
        id: `n${index}`,
        author: { role: index % 2 ? 'assistant' : 'user' },
        create_time: 1.7e9 + chatIndex,
        content,
      };
      return [`n${index}`, { id: `n${index}`, parent: index > 0 ? `n${index - 1}` : null, message }];
    });
    const conversation = {
      id: `chat${chatIndex}`,
      title: generateWords(3),
      current_node: 'n39',
      mapping: Object.fromEntries(nodes),
    };
    appendFileSync(file, (chatIndex > 0 ? ',' : '') + JSON.stringify(conversation));
  }
  appendFileSync(file, ']');
  const { wallMs, peakMb, stdout } = await runCommand(program, ['import', file], createProcessOptions());
  return `A ${formatNumber(statSync(file).size / 1e6)} MB export: ${formatNumber(wallMs / 1000)} s, peak ${formatNumber(peakMb)} MB. ${stdout.split('\n')[0]}`;
}

const binDirectory = values['memory-peers'] && resolve(values['memory-peers'], 'node_modules/.bin');
if (values['import-only']) {
  console.log(`${describeHardware()}\n\n${await measureLargeImport()}`);
  process.exit();
}
const rows = [
  await measureCtxos(),
  ...(binDirectory ? [await measureReferenceServer(binDirectory), await measureDevkit(binDirectory)] : []),
];
const header = [
  `${formatNumber(RECORD_COUNT)} records`,
  'median ms',
  'p95 ms',
  'CPU ms a search',
  'peak MB',
  'reply tokens',
];
console.log(`${describeHardware()}\n\n${formatMarkdownTable(header, rows)}\n\n${await measureLargeImport()}`);
