import { expect } from 'vitest';
import { createProject } from './project.ts';

export const CART_SOURCE = `export function computeTotal(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function countItems(items) {
  return items.length;
}
`;

const SHOP_FILES = {
  'src/cart/cart.js': CART_SOURCE,
  'src/billing/invoice.js': `import { computeTotal } from '../cart/cart.js';

export function createInvoice(items) {
  return { amount: computeTotal(items) };
}
`,
  'src/billing/tax.js': 'export function computeTax(amount) {\n  return amount * 0.2;\n}\n',
};

/** Shares no identifier with the default files, so `explore` returns it alone for `logWarning`. */
export const UNRELATED_FILES = { 'lib/logger.js': 'export const logWarning = (message) => console.warn(message);\n' };

/** A command that passes in every project. */
export const PASSING_COMMAND = 'git --version';
/** A command that fails until `QUANTITY_EDIT` is applied. */
export const QUANTITY_CHECK = 'git grep -q quantity -- src';
export const QUANTITY_EDIT = { path: 'src/cart/cart.js', find: 'item.price', replace: 'item.price * item.quantity' };

/** A temporary git project whose operations are called by their public names. */
export function createMapProject(files = SHOP_FILES) {
  const project = createProject(files);
  const execute = async (name, input = {}, caller = {}) => project.call(name, input, caller);
  return Object.assign(project, {
    execute,
    /** The result's `text`. */
    getText: async (name, input, caller) => (await execute(name, input, caller)).text,
    /** The result's `data`, as `--json` serializes it. */
    getData: async (name, input, caller) => JSON.parse(JSON.stringify((await execute(name, input, caller)).data)),
    /** Asserts that the call rejects with `code`, and with a message that contains `messagePart`. */
    expectError: (name, input, code, messagePart) =>
      expect(execute(name, input)).rejects.toMatchObject({ code, message: expect.stringContaining(messagePart) }),
  });
}

/** Adds the blocks Cart (a file), Invoice (a symbol) and Tax (a file), and returns their ids. */
export async function addShopBlocks(project) {
  const addBlock = async (name, anchor) => (await project.getData('block.add', { name, anchors: [anchor] })).id;
  return {
    cart: await addBlock('Cart', 'src/cart/cart.js'),
    invoice: await addBlock('Invoice', 'src/billing/invoice.js#createInvoice'),
    tax: await addBlock('Tax', 'src/billing/tax.js'),
  };
}
