import { CtxosError } from '../platform/index.ts';
import { formatCount, redactSecrets } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { assertCoreFileAccess } from './core-files.ts';
import { formatOffsetTimestamp } from './freshness.ts';
import type { SectionKey } from './read-versions.ts';
import { listReplacedTexts } from './replaced-text-backup.ts';
import { readStatePage } from './state-page.ts';
import { writeStateUpdate } from './state-update.ts';

export interface SectionVersion {
  /** 1 is the text that was replaced last. */
  readonly version: number;
  readonly replacedAt: string;
  readonly text: string;
}

export async function listSectionVersions(context: OperationContext, section: SectionKey): Promise<SectionVersion[]> {
  await assertCoreFileAccess(context, section === 'persona' ? 'README.md' : 'STATE.md', 'read');
  return listReplacedTexts(context.base, section).map(({ time, text }, index) => ({
    version: index + 1,
    replacedAt: formatOffsetTimestamp(time),
    text: redactSecrets(text).text,
  }));
}

/** Writes an earlier version of `section`. The text that it replaces becomes version 1. */
export async function restoreSectionVersion(
  context: OperationContext,
  { section, version }: { readonly section: SectionKey; readonly version: number },
): Promise<SectionVersion> {
  const versions = await listSectionVersions(context, section);
  const restored = versions[version - 1];
  if (!restored)
    throw new CtxosError(
      'not_found',
      `${section} has no version ${version}: it has ${formatCount(versions.length, 'earlier version')}. state.history lists them.`,
    );
  // The read records the current version, so that the write does not conflict with it.
  await readStatePage(context, { section, from: 1, budget: 1000 });
  const { text } = restored;
  await writeStateUpdate(section === 'persona' ? { persona: text } : { state: { [section]: text } }, context);
  return restored;
}
