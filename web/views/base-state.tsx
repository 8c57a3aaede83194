import type { OperationInput } from '../../src/operations/types.ts';
import { MAX_TOKEN_BUDGET } from '../api.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EditForm } from '../components/edit-form.tsx';
import { Field } from '../components/form.tsx';
import { PagedList, usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { formatDateTime } from '../format.ts';
import { Markdown } from '../markdown.tsx';
import { runAction, useQuery } from '../state.ts';

type Section = OperationInput<'state.history'>['section'];

const SECTION_TITLES: Record<Section, string> = {
  persona: 'Persona',
  focus: 'Current focus',
  next: 'Next steps',
  threads: 'Threads',
  questions: 'Open questions',
  environment: 'Environment',
};
const STATE_SECTIONS = ['focus', 'next', 'threads', 'questions', 'environment'] as const;

function SectionHistory({ root, section, onClose }: { root: string; section: Section; onClose(): void }) {
  async function restoreVersion(number: number) {
    if (await runAction('state.restore', { root, section, number }, 'Restored.')) onClose();
  }
  return (
    <QueryResult query={useQuery('state.history', { root, section })}>
      {(versions) => (
        <>
          {versions.length === 0 && <p class="muted">No text of this section has been replaced yet.</p>}
          <PagedList items={versions} getKey={({ replacedAt, text }) => replacedAt + text} pageSize={5}>
            {({ version, replacedAt, text }) => (
              <article class="card">
                <p class="plain-text">{text}</p>
                <footer class="row">
                  <small class="grow">Replaced {formatDateTime(replacedAt)}</small>
                  <Button onClick={() => restoreVersion(version)}>Restore</Button>
                </footer>
              </article>
            )}
          </PagedList>
        </>
      )}
    </QueryResult>
  );
}

function SectionCard({ root, section, text = '' }: { root: string; section: Section; text: string | undefined }) {
  const title = SECTION_TITLES[section];
  function saveSection({ text: newText = '' }) {
    const update = section === 'persona' ? { persona: newText } : { state: { [section]: newText } };
    return runAction('remember', { root, ...(newText.trim() ? update : { clear: [section] }) }, 'Saved.');
  }
  return (
    <section class="card" aria-label={title}>
      <header class="row actions state-header">
        <h3 class="grow">{title}</h3>
        <DialogButton label="Edit" title={`Edit ${title.toLowerCase()}`}>
          {(closeDialog) => (
            <EditForm values={{ text }} onSave={saveSection} onClose={closeDialog}>
              <Field
                name="text"
                label="Text"
                initialValue={text}
                rows={10}
                hint="Markdown. History keeps the text that you replace."
              />
            </EditForm>
          )}
        </DialogButton>
        <DialogButton label="History" title={`History of ${title.toLowerCase()}`}>
          {(closeDialog) => (
            <ActionGroup>
              <SectionHistory root={root} section={section} onClose={closeDialog} />
            </ActionGroup>
          )}
        </DialogButton>
      </header>
      {text && <Markdown text={text} />}
    </section>
  );
}

const ReadOnlyCard = ({ title, text }: { title: string; text: string }) => (
  <section class="card" aria-label={title}>
    <h3>{title}</h3>
    <Markdown text={text} />
  </section>
);

function Journal({ root }: { root: string }) {
  const paging = usePaging(10);
  return (
    <QueryResult
      query={useQuery(
        'screen.journal',
        { root, offset: paging.offset, limit: paging.limit },
        { keepsPreviousData: true },
      )}
    >
      {({ entries, total }) => (
        <>
          {total === 0 && <p class="muted">Shipped work is journalled here.</p>}
          <PagedList
            items={entries.map(({ text }, index) => ({ text, key: String(total - paging.offset - index) }))}
            getKey={({ key }) => key}
            server={{ paging, total }}
          >
            {({ text }) => (
              <div class="card journal-entry">
                <Markdown text={text} />
              </div>
            )}
          </PagedList>
        </>
      )}
    </QueryResult>
  );
}

/** The persona, state and journal of the base at `root`. */
export const BaseState = ({ root }: { root: string }) => (
  <>
    <h2>Identity</h2>
    <QueryResult query={useQuery('state.show', { root, section: 'persona', budget: MAX_TOKEN_BUDGET })}>
      {({ persona, other }) => (
        <>
          <SectionCard root={root} section="persona" text={persona} />
          {other && <ReadOnlyCard title="Also in the store's README.md" text={other} />}
        </>
      )}
    </QueryResult>
    <h2>State</h2>
    <QueryResult query={useQuery('state.show', { root, budget: MAX_TOKEN_BUDGET })}>
      {(state) => (
        <>
          {state.other && <ReadOnlyCard title="Written by hand in STATE.md" text={state.other} />}
          {STATE_SECTIONS.map((section) => (
            <SectionCard key={section} root={root} section={section} text={state[section]} />
          ))}
          <PagedList items={state.teammates ?? []} getKey={({ name }) => name} pageSize={5}>
            {({ name, focus, next }) => <ReadOnlyCard title={`Teammate: ${name}`} text={`${focus}\n\n${next}`} />}
          </PagedList>
        </>
      )}
    </QueryResult>
    <h2>Journal</h2>
    <Journal root={root} />
  </>
);
