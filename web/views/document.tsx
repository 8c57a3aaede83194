import type { OperationData, OperationInput } from '../../src/operations/types.ts';
import { MAX_TOKEN_BUDGET } from '../api.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { ConfirmButton } from '../components/confirm-button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EditForm } from '../components/edit-form.tsx';
import { ActionForm, Field, type FormValues, splitLines } from '../components/form.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { Tag } from '../components/tag.tsx';
import { useFormOptions } from '../form-options.ts';
import { Markdown } from '../markdown.tsx';
import { buildRouteHash, type RemovalRunner, resetView, runAction, useQuery, useRemovableQuery } from '../state.ts';

type DocumentChanges = Omit<OperationInput<'doc.edit'>, 'doc'>;
type DocumentStatus = NonNullable<DocumentChanges['status']>;

/** The buttons that settle a document, by its current status. */
const TRANSITIONS: Record<string, Record<string, DocumentStatus>> = {
  draft: { Accept: 'accepted', Reject: 'rejected' },
  accepted: { 'Mark done': 'done', 'Mark superseded': 'superseded' },
};
const DEFAULT_TRANSITIONS: Record<string, DocumentStatus> = { Reopen: 'draft' };

const toDocumentChanges = ({ scope, ...fields }: FormValues): DocumentChanges => ({
  ...fields,
  about: splitLines(scope),
});

function DocumentFields({ values: { title, kind = 'proposal', body, scope } }: { values: FormValues }) {
  const kinds = useFormOptions().data?.documentKinds ?? [];
  return (
    <>
      <Field name="title" label="Title" initialValue={title} isRequired />
      <Field
        name="kind"
        label="Kind"
        initialValue={kind}
        options={[...new Set([kind, ...kinds])]}
        hint="Agents get an accepted rule or decision with the code that it applies to."
      />
      <Field name="body" label="Body" initialValue={body} rows={12} hint="Markdown. Ctrl+Enter saves." />
      <Field
        name="scope"
        label="Applies to"
        initialValue={scope}
        rows={2}
        hint="Files, symbols, directories or globs, one a line. A rule with none applies to all code."
      />
    </>
  );
}

export function NewDocumentButton() {
  async function addDocument(values: FormValues) {
    const reply = await runAction('doc.add', toDocumentChanges(values) as OperationInput<'doc.add'>, 'Saved.');
    if (reply) location.assign(buildRouteHash('knowledge', 'doc', reply.data.id));
    return reply;
  }
  return (
    <DialogButton label="New document" variant="primary">
      {(closeDialog) => (
        <ActionForm
          layout="stack"
          submitLabel="Save"
          onSubmit={addDocument}
          onSuccess={closeDialog}
          onCancel={closeDialog}
        >
          <DocumentFields values={{}} />
        </ActionForm>
      )}
    </DialogButton>
  );
}

/** A link in `text` can be relative to the document at `path` or to the base's root. */
function DocumentBody({ text, path }: { text: string; path: string }) {
  const { data, error } = useQuery('screen.page', { path: path.slice(0, path.lastIndexOf('/')) });
  return data || error ? <Markdown text={text} sourcePath={path} siblingNames={data?.entries ?? []} /> : null;
}

function DocumentDetails({
  document: { id, title, kind, status, about, body, file },
  runRemoval,
}: {
  document: OperationData<'doc.show'>;
  runRemoval: RemovalRunner;
}) {
  const values = { title, kind, body, scope: about.join('\n') };
  const editDocument = (changes: DocumentChanges) => runAction('doc.edit', { doc: id, ...changes }, 'Saved.');
  async function removeDocument() {
    const reply = await runRemoval(() => runAction('doc.remove', { doc: id }, 'Deleted.'));
    if (reply) resetView('knowledge');
    return reply;
  }
  return (
    <>
      <h1>{title}</h1>
      <div class="row">
        <Tag>{kind}</Tag>
        <Tag>{status}</Tag>
        {about.map((target) => (
          <code key={target}>{target}</code>
        ))}
        <span class="grow" />
        <div class="actions">
          <ActionGroup>
            {Object.entries(TRANSITIONS[status] ?? DEFAULT_TRANSITIONS).map(([label, nextStatus], index) => (
              <Button key={index} onClick={() => editDocument({ status: nextStatus })}>
                {label}
              </Button>
            ))}
          </ActionGroup>
          <DialogButton label="Edit" title="Edit document">
            {(closeDialog) => (
              <EditForm
                values={values}
                onSave={(changes) => editDocument(toDocumentChanges(changes))}
                onClose={closeDialog}
              >
                <DocumentFields values={values} />
              </EditForm>
            )}
          </DialogButton>
          <ConfirmButton label="Delete" confirmLabel="Delete document" onConfirm={removeDocument}>
            This deletes <code>{file}</code>.
          </ConfirmButton>
        </div>
      </div>
      <DocumentBody text={body} path={file} />
    </>
  );
}

export function DocumentPage({ id }: { id: string }) {
  const { query, runRemoval } = useRemovableQuery('doc.show', { doc: id, budget: MAX_TOKEN_BUDGET });
  return (
    <QueryResult query={query}>
      {(document) => <DocumentDetails document={document} runRemoval={runRemoval} />}
    </QueryResult>
  );
}
