import { useState } from 'preact/hooks';
import type { OperationData } from '../../src/operations/types.ts';
import { FileContent } from '../code/file-content.tsx';
import { Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { Tag } from '../components/tag.tsx';
import { buildCodeHash, buildDocumentHash, buildMemoryHash } from '../links.ts';
import { buildRouteHash, runAction, useRemovableQuery, useStableSelection } from '../state.ts';
import type { MapDrawing } from './drawing.ts';
import { AddLinkButton, EditStationForm, JoinChainButton, RemoveButton } from './forms.tsx';
import { PanelSection } from './panel-section.tsx';

type Station = OperationData<'screen.station'>;
type Source = Station['sources'][number];

const formatSource = ({ path, symbol }: Source) => (symbol ? `${path}#${symbol}` : path);

/** Shows one of the station's sources, at first the one that is named after it, and lists the others. */
function StationSources({ station: { name, sources } }: { station: Station }) {
  const labels = sources.map(formatSource);
  // Overloads share a label.
  const keys = sources.map((source, index) =>
    source.symbol ? `${labels[index]} ${index - labels.indexOf(formatSource(source))}` : source.path,
  );
  const [chosenKey, setChosenKey] = useState<string>();
  const namesakeIndex = sources.findIndex(({ path }) => path.split('/').at(-1)?.split('.')[0] === name);
  const selectedKey = useStableSelection(chosenKey, keys[Math.max(0, namesakeIndex)]);
  const source = sources[keys.indexOf(selectedKey ?? '')] ?? sources[0];
  if (!source) return null;
  const { path, firstLine, lastLine } = source;
  return (
    <>
      <section class="panel-section" aria-label="Source">
        <header class="row">
          <h3 class="grow">Source</h3>
          <a href={buildCodeHash(path, firstLine, lastLine)}>
            <code>{formatSource(source)}</code>
          </a>
        </header>
        <FileContent key={path} path={path} excerpt={firstLine && lastLine ? { firstLine, lastLine } : undefined} />
      </section>
      <PanelSection title="Files" items={sources.length > 1 ? [...keys.entries()] : []} getKey={([, key]) => key}>
        {([index, key]) => (
          <button
            type="button"
            class="source"
            aria-pressed={sources[index] === source}
            onClick={() => setChosenKey(key)}
          >
            <code>{labels[index]}</code>
          </button>
        )}
      </PanelSection>
    </>
  );
}

function StationLinks({ station, drawing }: { station: Station; drawing: MapDrawing }) {
  const action = drawing.blocks.length > 1 && <AddLinkButton station={station} drawing={drawing} />;
  return (
    <PanelSection title="Links" items={station.links} getKey={({ id }) => id} action={action}>
      {({ type, isOutgoing, block, name }) => {
        const [from, to] = isOutgoing ? [station.id, block] : [block, station.id];
        const otherStation = <a href={buildRouteHash('map', block)}>{name}</a>;
        return (
          <>
            <span class="grow">
              {isOutgoing ? 'This' : otherStation} <span class="muted">{type.replace('-', ' ')}</span>{' '}
              {isOutgoing ? otherStation : 'this'}
            </span>
            <Button
              label={`Remove the ${type} link ${isOutgoing ? 'to' : 'from'} ${name}`}
              onClick={() => runAction('link.remove', { from, to, type }, 'Removed the link.')}
            >
              ×
            </Button>
          </>
        );
      }}
    </PanelSection>
  );
}

const StationRecords = ({ station: { memories, documents, tasks } }: { station: Station }) => (
  <>
    <PanelSection title="Memories" items={memories} getKey={({ id }) => id} pageSize={5}>
      {({ id, text, isStale }) => (
        <>
          {id ? <a href={buildMemoryHash(id)}>{text}</a> : text}
          {isStale && <Tag>re-verify</Tag>}
        </>
      )}
    </PanelSection>
    <PanelSection title="Rules and documents" items={documents} getKey={({ id }) => id} pageSize={5}>
      {({ id, kind, title }) => (
        <>
          <Tag>{kind}</Tag>
          <a href={buildDocumentHash(id)}>{title}</a>
        </>
      )}
    </PanelSection>
    <PanelSection title="Tasks" items={tasks} getKey={({ id }) => id} pageSize={5}>
      {({ plan, status, title }) => (
        <>
          <Tag>{status}</Tag>
          <a href={buildRouteHash('plans', plan)}>{title}</a>
        </>
      )}
    </PanelSection>
  </>
);

export function StationPanel({ id, drawing }: { id: string; drawing: MapDrawing }) {
  const { query, runRemoval } = useRemovableQuery('screen.station', { block: id });
  const isRemoved = query.error !== undefined && !drawing.blocks.some((block) => block.id === id);
  return (
    <QueryResult query={isRemoved ? { ...query, error: 'This is no longer on the map.' } : query}>
      {(station) => (
        <>
          <header class="row">
            <h2>{station.name}</h2>
            <DialogButton label="Edit" title="Edit station">
              {(close) => <EditStationForm station={station} onClose={close} />}
            </DialogButton>
            <RemoveButton
              name={station.name}
              consequence="The station and its links leave the map, and deriving again does not restore them. No source file changes."
              onRemove={() => runRemoval(() => runAction('block.remove', { block: id }))}
            />
          </header>
          {station.summary && <p>{station.summary}</p>}
          {station.lost.length > 0 && (
            <p class="error">No longer in the code: {station.lost.join(', ')}. Choose Edit to anchor it again.</p>
          )}
          <StationRecords station={station} />
          <StationSources station={station} />
          <PanelSection
            title="Chains"
            items={station.chains}
            getKey={(chain) => chain.id}
            action={<JoinChainButton station={station} drawing={drawing} />}
          >
            {(chain) => <a href={buildRouteHash('map', chain.id)}>{chain.name}</a>}
          </PanelSection>
          <StationLinks station={station} drawing={drawing} />
        </>
      )}
    </QueryResult>
  );
}
