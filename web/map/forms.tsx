// The dialogs that edit the map.
import type { OperationData, OperationInput } from '../../src/operations/types.ts';
import { ConfirmButton } from '../components/confirm-button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EditForm } from '../components/edit-form.tsx';
import { ActionForm, Field, type FormValues, splitLines } from '../components/form.tsx';
import { buildRouteHash, runAction } from '../state.ts';
import { listStationOptions, type MapChain, type MapDrawing } from './drawing.ts';

type Station = OperationData<'screen.station'>;
type LinkType = NonNullable<OperationInput<'link.add'>['type']>;

const LINK_TYPES: readonly LinkType[] = [
  'depends-on',
  'calls',
  'imports',
  'implements',
  'tests',
  'reads',
  'writes',
  'emits',
];

/** Selects the record that `response` created, and returns whether there is one. */
function selectCreatedRecord(response: { data: { id: string } } | undefined): boolean {
  if (response) location.assign(buildRouteHash('map', response.data.id));
  return response !== undefined;
}

const StationFields = ({ values = {} }: { values?: FormValues }) => (
  <>
    <Field name="name" label="Name" initialValue={values.name} isRequired />
    <Field name="summary" label="Description" initialValue={values.summary} hint="Its purpose, in one line." />
    <Field
      name="anchors"
      label="Anchors"
      initialValue={values.anchors}
      rows={4}
      isRequired
      hint="One a line: files, symbols such as src/cache.ts#Cache.get, and at most one directory."
    />
  </>
);

export function AddStationButton({ drawing }: { drawing: MapDrawing }) {
  async function addStation({ name = '', summary, anchors = '', chain }: FormValues) {
    const input = {
      name,
      summary: summary || undefined,
      anchors: splitLines(anchors) ?? [],
      chain: chain || undefined,
    };
    return selectCreatedRecord(await runAction('block.add', input, `Added ${name}.`));
  }
  const chainOptions = drawing.chains.map(({ id, name }) => [id, name] as const);
  return (
    <DialogButton label="Add station">
      {(close) => (
        <ActionForm layout="stack" submitLabel="Add" onSubmit={addStation} onSuccess={close} onCancel={close}>
          <StationFields />
          <Field name="chain" label="Chain" options={[['', 'None'], ...chainOptions]} />
        </ActionForm>
      )}
    </DialogButton>
  );
}

export function EditStationForm({ station, onClose }: { station: Station; onClose(): void }) {
  const values = { name: station.name, summary: station.summary ?? '', anchors: station.anchors.join('\n') };
  function saveStation({ anchors, ...changes }: Partial<typeof values>) {
    const input = { block: station.id, ...changes, anchors: splitLines(anchors) };
    return runAction('block.edit', input, 'Saved the station.');
  }
  return (
    <EditForm values={values} onSave={saveStation} onClose={onClose}>
      <StationFields values={values} />
    </EditForm>
  );
}

export function AddLinkButton({ station, drawing }: { station: Station; drawing: MapDrawing }) {
  const addLink = ({ to = '', type }: FormValues) =>
    runAction('link.add', { from: station.id, to, type: type as LinkType }, 'Added the link.');
  return (
    <DialogButton label="Add link" title={`Link from ${station.name}`}>
      {(close) => (
        <ActionForm layout="stack" submitLabel="Add" onSubmit={addLink} onSuccess={close} onCancel={close}>
          <Field name="type" label="Relation" options={LINK_TYPES} />
          <Field name="to" label="To station" options={listStationOptions(drawing, [station.id])} isRequired />
        </ActionForm>
      )}
    </DialogButton>
  );
}

export function JoinChainButton({ station, drawing }: { station: Station; drawing: MapDrawing }) {
  const joinChain = ({ chain, newChain }: FormValues) =>
    runAction('block.edit', { block: station.id, chain: newChain || chain }, `Added ${station.name} to the chain.`);
  const options = drawing.chains.flatMap(({ id, name, blocks }) =>
    blocks.includes(station.id) ? [] : [[id, name] as const],
  );
  return (
    <DialogButton label="Add to chain" title={`Add ${station.name} to a chain`}>
      {(close) => (
        <ActionForm layout="stack" submitLabel="Add" onSubmit={joinChain} onSuccess={close} onCancel={close}>
          {options.length > 0 && <Field name="chain" label="Existing chain" options={options} />}
          <Field name="newChain" label={options.length > 0 ? 'Or a new chain' : 'New chain'} isRequired={!options[0]} />
        </ActionForm>
      )}
    </DialogButton>
  );
}

export function AddChainButton() {
  const addChain = async ({ name = '' }: FormValues) =>
    selectCreatedRecord(await runAction('chain.add', { name }, `Added ${name}.`));
  return (
    <DialogButton label="Add chain">
      {(close) => (
        <ActionForm layout="stack" submitLabel="Add" onSubmit={addChain} onSuccess={close} onCancel={close}>
          <Field name="name" label="Name" isRequired hint="It is drawn once it has a station." />
        </ActionForm>
      )}
    </DialogButton>
  );
}

export function EditChainForm({ chain, onClose }: { chain: MapChain; onClose(): void }) {
  const values = { name: chain.name, color: chain.color?.toLowerCase() ?? '#717a86' };
  const saveChain = (changes: Partial<typeof values>) =>
    runAction('chain.edit', { chain: chain.id, ...changes }, 'Saved the chain.');
  return (
    <EditForm values={values} onSave={saveChain} onClose={onClose}>
      <Field name="name" label="Name" initialValue={values.name} isRequired />
      <Field name="color" label="Color" initialValue={values.color} type="color" />
    </EditForm>
  );
}

interface RemoveButtonProps {
  name: string;
  consequence: string;
  onRemove(): Promise<unknown>;
}

/** Asks for confirmation, removes the selected record, and closes its panel. */
export function RemoveButton({ name, consequence, onRemove }: RemoveButtonProps) {
  async function removeRecord() {
    if (await onRemove()) location.assign(buildRouteHash('map'));
  }
  return (
    <ConfirmButton label="Remove" confirmLabel={`Remove ${name}`} onConfirm={removeRecord}>
      {consequence}
    </ConfirmButton>
  );
}
