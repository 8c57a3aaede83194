import * as z from 'zod';
import { diagnoseEditors } from '../editors/index.ts';
import { formatDoctorReport } from '../formatters/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { createHostsField } from './schemas/editor-setup.ts';

const doctorOperation = defineOperation({
  name: 'doctor',
  summary: "Start each editor's ctxos server as the editor would, check its hooks and skill, and report problems.",
  input: z.object({ host: createHostsField('all that are found or set up') }),
  positional: ['host'],
  examples: ['doctor', 'doctor --host codex --json'],
  effect: 'run',
  runsWhenOff: true,
  audience: 'people',
  run: ({ host }) => diagnoseEditors(host),
  format: formatDoctorReport,
  toJson: toSameJson,
  hasFailed: ({ ok }) => !ok,
});

export const operations = [doctorOperation];
