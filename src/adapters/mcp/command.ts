import * as z from 'zod';
import { defineOperation, tools } from '../../operations/index.ts';
import type { OperationContext } from '../../workspace/index.ts';

async function runDryRun(context: OperationContext) {
  const [{ checkWorkspace }, { PROMPTS }] = await Promise.all([
    import('../../session/workspace-setup.ts'),
    import('./prompts.ts'),
  ]);
  const capabilities = { tools: tools.map(({ name }) => name), prompts: PROMPTS.map(({ name }) => name) };
  return { check: await checkWorkspace(context), capabilities };
}

const mcpOperation = defineOperation({
  name: 'mcp',
  summary: 'Serve MCP on stdio.',
  input: z.object({ dryRun: z.boolean().optional().describe('Load the workspace, report on it and exit') }),
  examples: ['mcp', 'mcp --root ~/code/shop --dry-run'],
  effect: 'read',
  runsWhenOff: true,
  audience: 'terminal',
  async run({ dryRun }, context) {
    if (dryRun) return runDryRun(context);
    await (await import('./server.ts')).serveMcp(context.cwd, context.cwd !== process.cwd());
    return undefined;
  },
  format(report) {
    if (!report) return '';
    const lines = Object.entries(report.capabilities).map(([kind, names]) => `${kind}: ${names.join(', ')}`);
    return [report.check.text, ...lines].join('\n');
  },
  toJson: (report) => report && { ...report.check.data, ...report.capabilities },
  hasFailed: (report) => report?.check.failed === true,
});

export const operations = [mcpOperation];
