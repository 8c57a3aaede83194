// Members that run from source in this process. It is fast enough for tests.
import { Replica } from '../../../src/sync/replica.ts';
import { type FaultInjector, type MemberRuntime, SimulatedMember } from './member.ts';

/** Until it is stopped, it replaces `fetch`, and a crash is an exception. */
export function startSourceMembers(hubUrl: string, faults: FaultInjector): MemberRuntime {
  const [{ fetch }, { record }] = [globalThis, Replica.prototype];
  globalThis.fetch = (url, request = {}) => faults.sendRequest(String(url), request);
  Replica.prototype.record = function (item) {
    if (faults.shouldCrash()) throw new Error('killed');
    record.call(this, item);
  };
  return {
    hubUrl,
    createMember: (name, directory) => new SimulatedMember(name, directory),
    stop() {
      globalThis.fetch = fetch;
      Replica.prototype.record = record;
    },
  };
}
