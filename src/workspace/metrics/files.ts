export const FEEDBACK_LOG_FILE = 'feedback_log.md';
export const SCORECARD_FILE = 'eval_scorecard.md';

export const FEEDBACK_LOG_TEMPLATE = `# Feedback log

<!-- ctxos feedback log, format 1 -->

One line for each time that memory failed its user, oldest first. Add one with \`ctxos feedback add\`, or by hand.

`;

export const SCORECARD_TEMPLATE = `# Scorecard

\`ctxos scorecard --save\` writes the figures from recorded use below.
`;
