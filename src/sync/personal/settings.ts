// Syncs a store's policy between a person's machines, so that a memory never arrives without its access rules.
import { join } from 'node:path';
import { MANIFEST_FILE, POLICY_DOCUMENT_FILE } from '../../memory/index.ts';
import { ensurePrivateDirectory, getHomePath, writeAtomic } from '../../platform/index.ts';
import { mergeText } from '../../session/index.ts';
import { readText } from '../../text/index.ts';
import { type Base, getStorePath, hasStore, loadProvenance, writeStoreFile } from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';

const SETTING_KEYS = [MANIFEST_FILE, POLICY_DOCUMENT_FILE].map((name) => `setting/${name}`);
const keyToName = (key: string) => key.slice('setting/'.length);

/** Without `base`, it syncs the vault's policy. */
export function createSettingCollection(base: Base | undefined): SyncCollection {
  const readSetting = (name: string) =>
    base ? (hasStore(base) ? readText(getStorePath(base, name)) : undefined) : readText(getHomePath('vault', name));
  /** A policy that came with a clone is left to git. */
  const filterOwnKeys = async (keys: readonly string[]) => {
    const provenance = base && (await loadProvenance(base));
    return keys.filter((key) => SETTING_KEYS.includes(key) && provenance?.getOrigin(keyToName(key)) !== 'repository');
  };
  return {
    name: 'setting',
    async read() {
      const entries = (await filterOwnKeys(SETTING_KEYS)).map(
        (key) => [key, readSetting(keyToName(key)) ?? ''] as const,
      );
      return new Map(entries.filter(([, text]) => text.trim()));
    },
    validate(key) {
      if (!SETTING_KEYS.includes(key)) throw new Error(`${key} is not a setting.`);
    },
    async update(keys, resolveValue) {
      for (const key of keys.length > 0 ? await filterOwnKeys(keys) : []) {
        const [name, ours] = [keyToName(key), readSetting(keyToName(key))];
        const value = resolveValue(key, ours?.trim() ? ours : undefined);
        if (!value || value === ours) continue;
        if (base) writeStoreFile(base, name, value);
        else writeAtomic(join(ensurePrivateDirectory(getHomePath('vault')), name), value);
      }
    },
    merge: (_key, ancestor, ours, theirs) => mergeText(ancestor ?? '', ours, theirs, { isList: false }),
  };
}
