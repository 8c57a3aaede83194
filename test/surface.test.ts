import { expect, test } from 'vitest';
import { loadAllCommands } from '../src/adapters/cli/commands.ts';
import { formatCommandName, formatOption, formatUsage } from '../src/adapters/cli/help.ts';
import { listFields } from '../src/operations/arguments.ts';
import { createProject } from './support/project.ts';

const INTRODUCTION = `# Reference

This page is generated from the commands' declarations. Every command also takes \`--root DIR\`, \`--json\`, and \`--input\`
with all its arguments as one JSON object.

The first eight are the MCP tools. An agent reaches the others through \`ops\`, as \`noun.verb\` with arguments in camel
case, unless they are marked as being for people (the CLI and the app) or for the terminal (the CLI alone).`;

const AUDIENCE_NOTES = { people: ' For people.', terminal: ' For the terminal.' };

function formatReferenceEntry(command) {
  const options = listFields(command).map(
    (field) => `- \`${formatOption(field)}\`${field.description ? `: ${field.description}` : ''}`,
  );
  const summary = `\`${formatUsage(command)}\`: ${command.summary}${AUDIENCE_NOTES[command.audience] ?? ''}`;
  return [`## ${formatCommandName(command)}`, summary, options.join('\n')].filter(Boolean).join('\n\n');
}

test('the names of commands and options are those of the reference', async () => {
  const entries = (await loadAllCommands()).map(formatReferenceEntry);
  await expect(`${[INTRODUCTION, ...entries].join('\n\n')}\n`).toMatchFileSnapshot('../docs/reference.md');
});

test('the tools that a client sees are the pinned ones', async () => {
  const { client } = await createProject().mcp();
  const toolListing = { instructions: client.getInstructions(), ...(await client.listTools()) };
  await expect(`${JSON.stringify(toolListing, null, 2)}\n`).toMatchFileSnapshot('fixtures/tools.json');
});
