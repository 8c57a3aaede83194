import * as z from 'zod';

const createMarkdownField = (description: string) => z.string().max(20_000).optional().describe(description);

/** The fields of `remember` that write the core files. */
export const stateUpdateFields = {
  state: z
    .strictObject({
      focus: createMarkdownField('What is being worked on now'),
      next: createMarkdownField('The next steps, in order'),
      threads: createMarkdownField('Other work in progress'),
      questions: createMarkdownField('Open questions'),
      environment: createMarkdownField('Running services, flags and other reminders'),
    })
    .optional()
    .describe('Sections of STATE.md to replace, each as Markdown. Omitted and empty sections are unchanged'),
  journal: createMarkdownField('An entry for JOURNAL.md: what happened, and why'),
  persona: createMarkdownField("The base's identity, scope and voice, which every new agent adopts"),
  clear: z
    .array(z.enum(['persona', 'focus', 'next', 'threads', 'questions', 'environment']))
    .optional()
    .describe('The persona or the sections of STATE.md to empty'),
  offload: z.boolean().optional().describe('Declares that, with this call, the whole state is current'),
};

export type StateUpdateInput = z.output<z.ZodObject<typeof stateUpdateFields>> & {
  facts?: readonly unknown[] | undefined;
};
