import * as z from 'zod';
import { installShortcut, removeShortcut } from '../editors/index.ts';
import { formatShortcutChange } from '../formatters/index.ts';
import { defineOperation } from './operation.ts';

const launcherOperation = defineOperation({
  name: 'launcher',
  summary: "Add a shortcut to the app, with its icon, to the system's application menu.",
  input: z.object({ remove: z.boolean().optional().describe('Remove the shortcut') }),
  examples: ['launcher', 'launcher --remove'],
  effect: 'write',
  audience: 'people',
  run: ({ remove }) => (remove ? removeShortcut() : installShortcut()),
  format: (path, { remove }) => formatShortcutChange(path, remove),
  toJson: (path) => ({ path }),
});

export const operations = [launcherOperation];
