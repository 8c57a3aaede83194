import './map.css';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ErrorBoundary } from '../components/error-boundary.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { ChainListPanel, ChainPanel } from '../map/chain-panel.tsx';
import { formatCount, type MapDrawing } from '../map/drawing.ts';
import { AddChainButton, AddStationButton } from '../map/forms.tsx';
import { StationPanel } from '../map/station-panel.tsx';
import { LEGIBLE_SCALE } from '../map/viewport.ts';
import { MetroMap } from '../metro-map.tsx';
import { buildRouteHash, runAction, useQuery, useRoute } from '../state.ts';

const SIDEBAR_WIDTH_PX = 190;
const WIDTH_STEP_PX = 20;
const CHAIN_LIST_ID = 'chains';

/** Returns the widest drawing whose labels are legible in this window, in steps so that resizing rarely refetches. */
const getMaxDrawingWidth = () =>
  Math.max(1, Math.floor((innerWidth - SIDEBAR_WIDTH_PX) / LEGIBLE_SCALE / WIDTH_STEP_PX)) * WIDTH_STEP_PX;

function useMaxDrawingWidth(): number {
  const [width, setWidth] = useState(getMaxDrawingWidth);
  useEffect(() => {
    const updateWidth = () => setWidth(getMaxDrawingWidth());
    addEventListener('resize', updateWidth);
    return () => removeEventListener('resize', updateWidth);
  }, []);
  return width;
}

const deriveMap = () => runAction('map.derive', {});

function SelectionPanel({ id, drawing }: { id: string; drawing: MapDrawing }) {
  // It stays true if the chain is removed while its panel is open.
  const isChain = useRef(false);
  isChain.current ||= drawing.chains.some((chain) => chain.id === id);
  const Panel = id === CHAIN_LIST_ID ? ChainListPanel : isChain.current ? ChainPanel : StationPanel;
  return (
    <aside class="panel" aria-label="Selection">
      <a class="close-panel" href={buildRouteHash('map')}>
        Close
      </a>
      <ErrorBoundary>
        <Panel id={id} drawing={drawing} />
      </ErrorBoundary>
    </aside>
  );
}

export function MapView() {
  const [, selectedId] = useRoute();
  const width = useMaxDrawingWidth();
  const query = useQuery('screen.map', { width }, { keepsPreviousData: true });
  const layoutWidth = useRef(width);
  if (!query.isStale) layoutWidth.current = width;
  return (
    <QueryResult query={query}>
      {(drawing) => (
        <div class="map">
          <header class="row toolbar">
            <h1>Map</h1>
            <span class="muted grow">
              {formatCount(drawing.blocks.length, 'station')} ·{' '}
              <a href={buildRouteHash('map', CHAIN_LIST_ID)}>{formatCount(drawing.chains.length, 'chain')}</a>
            </span>
            <AddStationButton drawing={drawing} />
            <AddChainButton />
            {drawing.blocks.length > 0 && <Button onClick={deriveMap}>Derive again</Button>}
          </header>
          {drawing.blocks.length > 0 ? (
            <MetroMap
              svg={drawing.svg}
              layoutWidth={layoutWidth.current}
              selectedId={selectedId}
              onSelect={(id) => location.assign(buildRouteHash('map', id))}
            />
          ) : (
            <EmptyState title="No map yet">
              <p>
                ctxos can derive one from this project's directories, manifests and imports. Your later edits are
                preserved.
              </p>
              <Button variant="primary" onClick={deriveMap}>
                Derive the map
              </Button>
            </EmptyState>
          )}
          {selectedId && <SelectionPanel key={selectedId} id={selectedId} drawing={drawing} />}
        </div>
      )}
    </QueryResult>
  );
}
