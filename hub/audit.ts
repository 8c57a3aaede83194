// The audit log: users, events and item keys. It never contains item bodies.
import type { HubStorage } from './storage.ts';

export interface Actor {
  readonly project: string;
  readonly person: string;
}

export function createAuditRow({ project, person }: Actor, event: string, detail: string) {
  return { project, person, event, detail, id: crypto.randomUUID(), at: new Date().toISOString(), seq: 0, count: 0 };
}

export const buildAuditInsert = ({ sql }: HubStorage, actor: Actor, event: string, detail: string) =>
  sql.insertInto('audit').values(createAuditRow(actor, event, detail));

export function listAuditEntries(storage: HubStorage, project: string, before = '9999') {
  const entries = storage.sql.selectFrom('audit').select(['at', 'person as user', 'event', 'detail']);
  return storage.run(entries.where('project', '=', project).where('at', '<', before).orderBy('at', 'desc').limit(100));
}
