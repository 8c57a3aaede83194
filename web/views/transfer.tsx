import { useState } from 'preact/hooks';
import type { OperationResult } from '../../src/operations/operation.ts';
import type { OperationInput } from '../../src/operations/types.ts';
import { downloadExport, importFile } from '../api.ts';
import { ConfirmButton } from '../components/confirm-button.tsx';
import { ActionForm, Checkbox, Field, type FormValues } from '../components/form.tsx';
import { PagedList } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { useFormOptions } from '../form-options.ts';
import { formatDateTime } from '../format.ts';
import { removeCliHints } from '../messages.ts';
import { getErrorMessage, refetchQueries, runAction, useQuery } from '../state.ts';

const EXPORT_FORMATS = {
  bundle: { label: 'Bundle: signed, and readable without ctxos', file: 'context.zip' },
  agents: { label: 'AGENTS.md', file: 'AGENTS.md' },
  claude: { label: 'CLAUDE.md', file: 'CLAUDE.md' },
  cursor: { label: 'Cursor rule', file: 'ctxos.mdc' },
  text: { label: 'Text to paste into a chat', file: 'context.txt' },
};

const formatSize = (bytes: number) => (bytes >= 2 ** 30 ? `${bytes / 2 ** 30} GB` : `${bytes / 2 ** 20} MB`);
const toFailure = (error: unknown): OperationResult => ({ text: getErrorMessage(error), failed: true });

const Report = ({ result }: { result: OperationResult }) => (
  <p class={result.failed ? 'card plain-text error' : 'card plain-text'} role={result.failed ? 'alert' : 'status'}>
    {removeCliHints(result.text)}
  </p>
);

function ImportForm({ maxUploadBytes }: { maxUploadBytes: number }) {
  const [results, setResults] = useState<OperationResult[]>([]);
  async function importFiles({ isPersonal, isTrusted }: FormValues, formData: FormData) {
    const fileResults: OperationResult[] = [];
    setResults([]);
    for (const file of formData.getAll('files') as File[]) {
      const { text, failed } =
        file.size > maxUploadBytes
          ? toFailure(`Not imported: the file is larger than ${formatSize(maxUploadBytes)}.`)
          : await importFile(file, { scope: isPersonal ? 'personal' : 'base', trust: Boolean(isTrusted) }).catch(
              toFailure,
            );
      fileResults.push({ text: `${file.name}\n${text}`, failed });
      setResults([...fileResults]);
    }
    await refetchQueries();
    return fileResults.every(({ failed }) => !failed);
  }
  return (
    <>
      <ActionForm layout="stack" submitLabel="Import" onSubmit={importFiles}>
        <div class="field">
          <label for="import-files">Files to import</label>
          <input id="import-files" type="file" name="files" multiple required />
          <small>
            Up to {formatSize(maxUploadBytes)} each. Zip a directory first. A rule file replaces the rules of an earlier
            one with the same name.
          </small>
        </div>
        <Checkbox name="isPersonal" label="Personal: use it in all my bases" />
        <Checkbox name="isTrusted" label="I trust this bundle, so its memories need no review" />
      </ActionForm>
      {results.map((result, index) => (
        <Report key={index} result={result} />
      ))}
    </>
  );
}

function ExportForm({ maxBundleBytes }: { maxBundleBytes: number }) {
  const [result, setResult] = useState<OperationResult>();
  async function exportFile(values: FormValues) {
    const format = values.format as keyof typeof EXPORT_FORMATS;
    const options: OperationInput<'export'> = {
      scope: values.hasPersonal ? ['base', 'personal'] : ['base'],
      sensitivity: values.hasSensitive ? ['public', 'internal', 'sensitive'] : undefined,
      ...(format === 'bundle'
        ? { pending: Boolean(values.hasPending), chats: Boolean(values.hasChats) }
        : { to: format }),
    };
    setResult(await downloadExport({ ...options, file: EXPORT_FORMATS[format].file }).catch(toFailure));
  }
  return (
    <>
      <ActionForm layout="stack" submitLabel="Export" onSubmit={exportFile}>
        <Field
          name="format"
          label="Format"
          options={Object.entries(EXPORT_FORMATS).map(([format, { label }]) => [format, label] as const)}
          hint={`A bundle holds up to ${formatSize(maxBundleBytes)}.`}
        />
        <Checkbox name="hasPersonal" label="Include personal memories" />
        <Checkbox name="hasSensitive" label="Include sensitive memories" />
        <Checkbox name="hasPending" label="Include memories that await review (bundle only)" />
        <Checkbox name="hasChats" label="Include imported chats (bundle only)" />
      </ActionForm>
      {result && <Report result={result} />}
    </>
  );
}

const ImportHistory = () => (
  <QueryResult query={useQuery('import.list', {})}>
    {(imports) => (
      <>
        {imports.length > 0 && <h2>Earlier imports</h2>}
        <PagedList items={imports} getKey={({ id }) => id} pageSize={10}>
          {({ id, at, path, turns, memories }) => (
            <article class="card row actions" aria-label={id}>
              <strong class="grow" title={path}>
                {path.split(/[\\/]/).at(-1)}
              </strong>
              <small>
                Memories: {memories} · Turns: {turns} · {formatDateTime(at)}
              </small>
              <ConfirmButton label="Undo" confirmLabel="Undo import" onConfirm={() => runAction('import.undo', { id })}>
                This removes what the import added, except what was edited later.
              </ConfirmButton>
            </article>
          )}
        </PagedList>
      </>
    )}
  </QueryResult>
);

export const TransferPage = () => (
  <QueryResult query={useFormOptions()}>
    {({ maxUploadBytes, maxBundleBytes }) => (
      <>
        <h2>Import</h2>
        <p class="muted">
          A ChatGPT or Claude export, an agent's transcripts, rule files, notes or a ctxos bundle. Nothing from a chat
          is used as an instruction until you approve it.
        </p>
        <ImportForm maxUploadBytes={maxUploadBytes} />
        <ImportHistory />
        <h2>Export</h2>
        <ExportForm maxBundleBytes={maxBundleBytes} />
      </>
    )}
  </QueryResult>
);
