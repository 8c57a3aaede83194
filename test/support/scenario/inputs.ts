import { join } from 'node:path';
import { createTempDirectory } from '../project.ts';

export const FILES = {
  'README.md': '# Shop\n\nSells books.\n',
  'AGENTS.md': '# Rules\n\n- Always run the tests in `test/missing.js` before a commit.\n- Prices are integer cents.\n',
  'CLAUDE.md': '# Rules\n\n- Prices are integer cents.\n',
  'logo.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>',
  'package.json': '{"name":"shop","type":"module"}\n',
  'src/cart/cart.js': `import { addTax } from '../tax/tax.js';

export function computeTotal(prices) {
  return addTax(prices.reduce((sum, price) => sum + price, 0));
}
`,
  'src/tax/tax.js': 'export function addTax(cents) {\n  return cents * 2;\n}\n',
  'src/mail/mail.js': "export function sendMail() {\n  return 'sent';\n}\n",
  'src/mail/queue.js': 'export function getQueueLength() {\n  return 0;\n}\n',
  'test/cart.test.js':
    "import { computeTotal } from '../src/cart/cart.js';\n\ntest('computeTotal', () => computeTotal([1]));\n",
  'server.js': `import { createServer } from 'node:net';

createServer().listen(0, '127.0.0.1', () => console.log('listening'));
`,
};
export const CHAT = [
  {
    conversation: 'c',
    id: 1,
    speaker: 'user',
    text: 'The warehouse closes at six on Fridays.',
    time: '2026-01-05T10:00:00Z',
  },
  {
    conversation: 'c',
    id: 2,
    speaker: 'assistant',
    text: 'Noted: the warehouse closes at six.',
    time: '2026-01-05T10:01:00Z',
  },
];
export const [PASSING_COMMAND, FAILING_COMMAND] = ['node -e "console.log(1)"', 'node -e "process.exit(1)"'];

export const createPath = (name) => join(createTempDirectory(), name);
