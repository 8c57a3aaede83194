import { useEffect } from 'preact/hooks';
import { EmptyState } from '../components/empty-state.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { SplitView } from '../components/split-view.tsx';
import { buildCodeHash, isMarkdownPath } from '../links.ts';
import { Markdown } from '../markdown.tsx';
import { buildRouteHash, useQuery, useRoute, useStableSelection } from '../state.ts';
import { DocumentPage, NewDocumentButton } from './document.tsx';

const FilePage = ({ path, heading }: { path: string; heading: string | undefined }) => (
  <QueryResult query={useQuery('screen.page', { path })}>
    {({ text = '' }) => (
      <>
        <p class="muted">{path}</p>
        {isMarkdownPath(path) ? (
          <Markdown text={text} sourcePath={path} heading={heading} />
        ) : (
          <pre class="plain-text">{text}</pre>
        )}
      </>
    )}
  </QueryResult>
);

export function KnowledgeView() {
  const [documents, readmes] = [useQuery('doc.list', {}), useQuery('screen.readmes', {})];
  const [, ...routeSegments] = useRoute();
  const [firstReadme, firstDocument] = [readmes.data?.[0], documents.data?.[0]?.id];
  const defaultSegments = firstReadme ? ['file', firstReadme] : firstDocument ? ['doc', firstDocument] : undefined;
  const [kind = '', name = '', heading] =
    useStableSelection(routeSegments.length > 0 ? routeSegments : undefined, readmes.data && defaultSegments) ?? [];
  useEffect(() => {
    if (kind === 'file' && !readmes.data?.includes(name) && readmes.data && !isMarkdownPath(name))
      location.replace(buildCodeHash(name));
  }, [kind, name, readmes.data]);
  const items = [
    ...(documents.data ?? []).map(({ id, title, kind, status }) => ({
      href: buildRouteHash('knowledge', 'doc', id),
      title,
      note: `${kind} · ${status}`,
      group: 'Documents',
    })),
    ...(readmes.data ?? []).map((path) => ({
      href: buildRouteHash('knowledge', 'file', path),
      title: path,
      group: 'READMEs',
    })),
  ];
  return (
    <SplitView items={items} selectedHref={buildRouteHash('knowledge', kind, name)} header={<NewDocumentButton />}>
      <QueryResult query={documents}>{() => null}</QueryResult>
      {name && (kind === 'doc' ? <DocumentPage key={name} id={name} /> : <FilePage path={name} heading={heading} />)}
      {!name && documents.data && readmes.data && (
        <EmptyState title="No documents yet">
          <p>Proposals, decisions, rules and the project's READMEs appear here. Write one, or ask your agent to.</p>
        </EmptyState>
      )}
    </SplitView>
  );
}
