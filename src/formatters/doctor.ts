import type { DoctorReport, EditorDiagnosis } from '../editors/index.ts';
import { formatRelativeTime } from '../session/index.ts';

function formatHeadline({ title, name, installed, server, problems }: EditorDiagnosis): string {
  if (problems.length > 0) return `FAIL ${title}`;
  if (!installed) return `--   ${title}: not set up. Run \`ctxos install --host ${name}\`.`;
  return `ok   ${title}: ctxos ${server?.version} responds with ${server?.tools} tools`;
}

function formatHookRuns({ hooks }: EditorDiagnosis): string[] {
  if (hooks.length === 0) return [];
  if (hooks.every(({ lastFiredAt }) => !lastFiredAt))
    return ['No hook has fired yet. Restart the editor and start a chat.'];
  const runs = hooks.map(
    ({ event, lastFiredAt }) => `${event} ${lastFiredAt ? formatRelativeTime(Date.parse(lastFiredAt)) : 'never'}`,
  );
  return [`Hooks last fired: ${runs.join(', ')}.`];
}

export function formatDoctorReport({ editors, warnings }: DoctorReport): string {
  return [
    ...editors.flatMap((diagnosis) => [
      formatHeadline(diagnosis),
      ...[...diagnosis.problems, ...diagnosis.warnings, ...formatHookRuns(diagnosis)].map((line) => `     ${line}`),
    ]),
    ...(editors.length === 0 ? ['No editor was found. To set one up, run `ctxos install --host NAME`.'] : []),
    ...warnings,
  ].join('\n');
}
