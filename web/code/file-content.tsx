import { PagedList } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { buildCodeHash, type LineRange } from '../links.ts';
import { useQuery } from '../state.ts';
import { CodeViewer } from './code-viewer.tsx';

const ENTRIES_PER_PAGE = 120;
const isImagePath = (path: string) => /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(path);

interface FileContentProps {
  path: string;
  selection?: LineRange | undefined;
  /** The qualified name of a declaration whose line is selected if `selection` is undefined. */
  symbol?: string | undefined;
  excerpt?: LineRange | undefined;
}

const ImageContent = ({ path }: { path: string }) => (
  <QueryResult query={useQuery('screen.image', { path })}>
    {(dataUrl) => <img class="file-image" src={dataUrl} alt={path} />}
  </QueryResult>
);

function DirectoryContent({ path, entries, directories }: { path: string; entries: string[]; directories: string[] }) {
  const directoryNames = new Set(directories);
  const prefix = path === '.' ? '' : `${path.replace(/\/$/, '')}/`;
  return (
    <div class="directory">
      {entries.length === 0 && <p class="muted">This directory is empty.</p>}
      <PagedList
        items={[...directories, ...entries.filter((name) => !directoryNames.has(name))]}
        getKey={(name) => name}
        pageSize={ENTRIES_PER_PAGE}
      >
        {(name) => (
          <a href={buildCodeHash(prefix + name)}>{directoryNames.has(name) ? <strong>{name}/</strong> : name}</a>
        )}
      </PagedList>
    </div>
  );
}

const toLineRange = (line: number | undefined) => (line ? { firstLine: line, lastLine: line } : undefined);

const PageContent = ({ path, symbol, selection, excerpt }: FileContentProps) => (
  <QueryResult query={useQuery('screen.page', { path, symbol })}>
    {(page) =>
      page.entries ? (
        <DirectoryContent path={path} {...page} />
      ) : (
        <CodeViewer
          path={path}
          text={page.text}
          selection={selection ?? toLineRange(page.symbolLine)}
          excerpt={excerpt}
        />
      )
    }
  </QueryResult>
);

/** Shows the directory, image or source file at `path`. */
export const FileContent = (props: FileContentProps) =>
  isImagePath(props.path) && !props.selection ? <ImageContent path={props.path} /> : <PageContent {...props} />;
