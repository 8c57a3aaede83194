import { useRef } from 'preact/hooks';
import { callAction } from '../api.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { ActionForm, Field, type FormValues } from '../components/form.tsx';
import { buildRouteHash, runAction } from '../state.ts';
import { formatCount, listStationOptions, type MapChain, type MapDrawing } from './drawing.ts';
import { EditChainForm, RemoveButton } from './forms.tsx';
import { PanelSection } from './panel-section.tsx';

const STATIONS_PER_PAGE = 25;

/** Applies `update` to the chain's current stations, which can be newer than those on the page. */
async function updateStations(chainId: string, update: (ids: string[]) => string[]) {
  const { chains } = (await callAction('map.show', { links: 'none' })).data;
  const blocks = update(chains.find(({ id }) => id === chainId)?.blocks ?? []);
  return runAction('chain.edit', { chain: chainId, blocks }, '');
}

function moveStation(ids: string[], id: string, distance: number): string[] {
  const index = ids.indexOf(id);
  return index < 0 ? ids : ids.toSpliced(index, 1).toSpliced(Math.max(0, index + distance), 0, id);
}

function InsertStationButton({ chain, drawing }: { chain: MapChain; drawing: MapDrawing }) {
  const insertStation = ({ block = '' }: FormValues) =>
    runAction('block.edit', { block, chain: chain.id }, `Added the station to ${chain.name}.`);
  return (
    <DialogButton label="Add a station" title={`Add a station to ${chain.name}`}>
      {(close) => (
        <ActionForm layout="stack" submitLabel="Add" onSubmit={insertStation} onSuccess={close} onCancel={close}>
          <Field name="block" label="Station" options={listStationOptions(drawing, chain.blocks)} isRequired />
        </ActionForm>
      )}
    </DialogButton>
  );
}

export function ChainPanel({ id: chainId, drawing }: { id: string; drawing: MapDrawing }) {
  // A chain that someone else removes stays on the page, with any open dialog.
  const lastChain = useRef<MapChain | undefined>(undefined);
  const currentChain = drawing.chains.find(({ id }) => id === chainId);
  lastChain.current = currentChain ?? lastChain.current;
  const chain = lastChain.current;
  const nameById = new Map(drawing.blocks.map(({ id, name }) => [id, name]));
  return (
    <>
      {!currentChain && <p class="error">This is no longer on the map.</p>}
      {chain && (
        <ActionGroup>
          <header class="row">
            <h2>{chain.name}</h2>
            <DialogButton label="Edit" title="Edit chain">
              {(close) => <EditChainForm chain={chain} onClose={close} />}
            </DialogButton>
            <RemoveButton
              name={chain.name}
              consequence="The chain leaves the map, and deriving again does not restore it. Its stations stay."
              onRemove={() => runAction('chain.remove', { chain: chainId })}
            />
          </header>
          <PanelSection
            title="Stations, in order"
            items={chain.blocks}
            getKey={(id) => id}
            pageSize={STATIONS_PER_PAGE}
            action={<InsertStationButton chain={chain} drawing={drawing} />}
          >
            {(id) => (
              <>
                <a class="grow" href={buildRouteHash('map', id)}>
                  {nameById.get(id)}
                </a>
                <Button
                  label={`Move ${nameById.get(id)} earlier`}
                  isDisabled={id === chain.blocks[0]}
                  onClick={() => updateStations(chainId, (ids) => moveStation(ids, id, -1))}
                >
                  ↑
                </Button>
                <Button
                  label={`Move ${nameById.get(id)} later`}
                  isDisabled={id === chain.blocks.at(-1)}
                  onClick={() => updateStations(chainId, (ids) => moveStation(ids, id, 1))}
                >
                  ↓
                </Button>
                <Button
                  label={`Remove ${nameById.get(id)} from the chain`}
                  onClick={() => updateStations(chainId, (ids) => ids.filter((other) => other !== id))}
                >
                  ×
                </Button>
              </>
            )}
          </PanelSection>
        </ActionGroup>
      )}
    </>
  );
}

export const ChainListPanel = ({ drawing }: { drawing: MapDrawing }) => (
  <>
    <header class="row">
      <h2>Chains</h2>
    </header>
    <PanelSection title="All chains" items={drawing.chains} getKey={({ id }) => id} pageSize={STATIONS_PER_PAGE}>
      {({ id, name, blocks }) => (
        <>
          <a class="grow" href={buildRouteHash('map', id)}>
            {name}
          </a>
          <small>{formatCount(blocks.length, 'station')}</small>
        </>
      )}
    </PanelSection>
  </>
);
