import type { MeasuredServer } from '../support/program.ts';

/** Calls `verify`, waits until `command` has ended, and returns every reply. */
export async function runVerifyToEnd(server: MeasuredServer, command: string): Promise<string> {
  const replies: string[] = [];
  for (let input: object | undefined = { command }; input;) {
    const { text }: { text: string } = await server.call('verify', input);
    replies.push(text);
    const handle = /^RUNNING (r\d+)/.exec(text)?.[1];
    input = handle ? { handle } : undefined;
  }
  return replies.join('\n');
}
