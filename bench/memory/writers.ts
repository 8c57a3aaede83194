// Kills concurrently writing servers at random times, then checks that every acknowledged write is on disk.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type ProcessOptions, type Program, runCommand } from '../support/program.ts';

export interface CrashTestOptions {
  readonly writers: number;
  /** The number of times that each writer is started and killed. */
  readonly killsPerWriter: number;
  /** The maximum delay, in milliseconds, from a server's first reply to its SIGKILL. */
  readonly maxKillDelayMs: number;
}

export async function runWriterCrashTest(
  [command, ...leadingArgs]: Program,
  processOptions: ProcessOptions,
  { writers, killsPerWriter, maxKillDelayMs }: CrashTestOptions,
) {
  const acknowledged = new Map<string, string>();
  const errors: string[] = [];

  async function runWriterUntilKilled(name: string): Promise<void> {
    const transport = new StdioClientTransport({ command, args: [...leadingArgs, 'mcp'], ...processOptions });
    const client = new Client({ name, version: '1' });
    await client.connect(transport);
    const { pid } = transport;
    if (!pid) throw new Error('The server did not start.');
    let killTimer: Promise<unknown> | undefined;
    for (let index = 0; ; index++) {
      const text = `Fact ${index} of ${name}`;
      const reply = await client.callTool({ name: 'remember', arguments: { facts: [{ text }] } }).catch((error) => {
        if (!killTimer || !/closed|not connected|EPIPE/i.test(String(error))) throw error;
      });
      if (!reply) return;
      const replyText = reply.content[0]?.type === 'text' ? reply.content[0].text : '';
      if (reply.isError) errors.push(replyText);
      else acknowledged.set(replyText.match(/^m_\w+/)?.[0] ?? replyText, text);
      killTimer ??= sleep(Math.random() * maxKillDelayMs).then(() => process.kill(pid, 'SIGKILL'));
    }
  }

  await Promise.all(
    Array.from({ length: writers }, async (_, writer) => {
      for (let restartIndex = 0; restartIndex < killsPerWriter; restartIndex++)
        await runWriterUntilKilled(`writer${writer}run${restartIndex}`);
    }),
  );
  const runJsonCommand = async (...args: string[]) =>
    JSON.parse(
      (await runCommand([command, ...leadingArgs], [...args, '--json'], { ...processOptions, mayFail: true })).stdout,
    );
  const listed: { id: string; text: string }[] = await runJsonCommand('memory', 'list');
  const stored = new Map(listed.map(({ id, text }) => [id, text]));
  return {
    kills: writers * killsPerWriter,
    acknowledged: acknowledged.size,
    errors,
    lost: [...acknowledged].filter(([id, text]) => stored.get(id) !== text).map(([id]) => id),
    unreadable: (await runJsonCommand('memory', 'check')).problems as string[],
    isTrailIntact: (await runJsonCommand('audit-trail', 'verify')).intact as boolean,
  };
}
