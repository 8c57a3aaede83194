import './code.css';
import { FileContent } from '../code/file-content.tsx';
import { ActionForm } from '../components/form.tsx';
import { buildCodeHash, isMarkdownPath, parseLineRange, parseSymbol } from '../links.ts';
import { buildRouteHash, useRoute } from '../state.ts';

function Breadcrumbs({ path }: { path: string }) {
  const names = ['Code', ...path.split('/').filter((name) => name && name !== '.')];
  return (
    <h1 class="breadcrumbs">
      {names.slice(0, -1).map((name, index) => (
        <span key={index}>
          <a href={buildCodeHash(names.slice(1, index + 1).join('/') || '.')}>{name}</a>
          {' / '}
        </span>
      ))}
      {names.at(-1)}
    </h1>
  );
}

export function CodeView() {
  const [, routePath, fragment] = useRoute();
  const path = routePath || '.';
  async function goToLine(lines = '') {
    location.assign(buildRouteHash('code', path, `L${lines.replace('-', '-L')}`));
    return true;
  }
  return (
    <div class="page code-view">
      <header class="row">
        <Breadcrumbs path={path} />
        {isMarkdownPath(path) && <a href={buildRouteHash('knowledge', 'file', path)}>Preview</a>}
        <ActionForm submitLabel="Go" onSubmit={({ lines }) => goToLine(lines)}>
          <input
            name="lines"
            aria-label="Go to line"
            placeholder="Line or 10-20"
            pattern="\d+(-\d+)?"
            autocomplete="off"
            size={12}
            required
          />
        </ActionForm>
      </header>
      <FileContent key={path} path={path} selection={parseLineRange(fragment)} symbol={parseSymbol(fragment)} />
    </div>
  );
}
