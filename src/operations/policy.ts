import * as z from 'zod';
import { formatPolicyReport } from '../formatters/index.ts';
import {
  getPolicyReport,
  grantSchema,
  MEMORY_SCOPES,
  OWNERSHIPS,
  type PolicyReport,
  REVIEW_RULES,
  setAccessRule,
  setPolicyRules,
} from '../memory/index.ts';
import { defineOperation } from './operation.ts';

const policyScopeSchema = z
  .enum(MEMORY_SCOPES)
  .default('base')
  .describe('`personal` for the policy of the personal store');

const toPolicyJson = ({ policy }: PolicyReport) => policy;

const policyShowOperation = defineOperation({
  name: 'policy.show',
  summary: 'Show the memory policy: ownership, review, retention and access.',
  input: z.object({ scope: policyScopeSchema }),
  examples: ['policy show'],
  effect: 'read',
  run: ({ scope }, context) => getPolicyReport(context, scope),
  format: formatPolicyReport,
  toJson: toPolicyJson,
});

const policySetOperation = defineOperation({
  name: 'policy.set',
  summary: "Change the ownership or a type's rules, or declare a type.",
  input: z.object({
    ownership: z.enum(OWNERSHIPS).optional().describe('Who owns the memory, and so when it is used and shared'),
    mesh: z.boolean().optional().describe("Whether recall in the user's other bases may search this one"),
    type: z.string().optional().describe('The type that retention, review and weight apply to'),
    retention: z
      .union([z.literal('forever'), z.coerce.number().positive()])
      .optional()
      .describe('Days from the last write or confirmation, or `forever`'),
    review: z.enum(REVIEW_RULES).optional().describe('`later`: usable while pending; `first`: unusable until approved'),
    weight: z.number().min(0).max(10).optional().describe('Its weight in retrieval; 1 is neutral'),
    scope: policyScopeSchema,
  }),
  examples: ['policy set --ownership team', 'policy set --type execution --retention 30', 'policy set --type incident'],
  effect: 'write',
  audience: 'people',
  run: (input, context) => setPolicyRules(context, input),
  format: formatPolicyReport,
  toJson: toPolicyJson,
});

const GRANT_KEYWORDS: Record<string, boolean> = { all: true, true: true, none: false, false: false };

function parseGrant(input: unknown): unknown {
  if (typeof input !== 'string') return input;
  try {
    return Object.hasOwn(GRANT_KEYWORDS, input) ? GRANT_KEYWORDS[input] : JSON.parse(input);
  } catch {
    return input;
  }
}

const grantFieldSchema = z
  .preprocess(
    parseGrant,
    z.union(grantSchema.options, 'expected all, none, or JSON with types, scopes or sensitivities'),
  )
  .optional();

const policyAccessOperation = defineOperation({
  name: 'policy.access',
  summary: 'Set what one MCP client may read and write.',
  input: z.object({
    client: z.string().min(1).describe('The name that the editor reports; * matches anything. See `audit-trail list`'),
    read: grantFieldSchema.describe('`all`, `none`, or JSON with lists of `types`, `scopes` and `sensitivities`'),
    write: grantFieldSchema.describe('The same, for writing'),
    remove: z.boolean().optional().describe("Remove the client's rule"),
    scope: policyScopeSchema,
  }),
  positional: ['client'],
  examples: [`policy access 'cursor*' --read '{"sensitivities":["public","internal"]}' --write none`],
  effect: 'write',
  audience: 'people',
  run: (input, context) => setAccessRule(context, input),
  format: formatPolicyReport,
  toJson: toPolicyJson,
});

export const operations = [policyShowOperation, policySetOperation, policyAccessOperation];
