import { type BaseListing, type BaseRemoval, formatMeshFreshness, type TrustedStore } from '../session/index.ts';
import { formatCount } from '../text/index.ts';

export function formatBaseListing({ activeBases, inactiveBases }: BaseListing): string {
  const lines = [
    ...activeBases.flatMap((node) => [
      `${node.root} (${formatMeshFreshness(node)})`,
      node.persona && `  ${node.origin === 'own' ? '' : '(untrusted) '}${node.persona}`,
      node.scope && `  scope: ${node.scope}`,
      node.references.length > 0 && `  links to: ${node.references.join(', ')}`,
    ]),
    ...inactiveBases.map(({ root, status }) => `${root} (${status})`),
  ];
  return lines.filter(Boolean).join('\n') || 'No bases yet. A directory is registered at its first task or write.';
}

export function formatBaseRemoval({ root, purged, rootExists }: BaseRemoval): string {
  const dataNote = `Its data in the ctxos home directory ${purged ? 'was deleted' : 'remains; --purge deletes it'}.`;
  const registrationNote = rootExists ? ' It is registered again on next use, unless you run `ctxos off` there.' : '';
  return `Removed ${root}. ${dataNote}${registrationNote}`;
}

export function formatTrustedFiles({ files, otherFileCount }: TrustedStore): string {
  const otherFiles =
    otherFileCount > 0 ? [formatCount(otherFileCount, 'memory or document', 'memories and documents')] : [];
  return `Trusted as your own text: ${[...files, ...otherFiles].join(', ') || 'no core files exist yet'}.`;
}

export function formatDisabledDirectory(root: string): string {
  return `ctxos is off in ${root} and its subdirectories. Run \`ctxos on\` to enable it.`;
}

export function formatEnabledDirectory(root: string): string {
  return `ctxos is on in ${root}.`;
}
