import { expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { openArchive } from '../archive/archive.ts';
import { findRuleCandidates } from './find-rules.ts';
import { listNominatedInstructions, markSavedNominations, nominateInstructions } from './store.ts';

const findRules = (prompt) => findRuleCandidates(prompt).flatMap(({ text, isRule }) => (isRule ? text : []));

function nominateInOrder(prompts) {
  const { base } = createProject({}, { git: false });
  const archive = openArchive(base, 'base');
  for (const [seq, text] of prompts.entries())
    nominateInstructions(archive, 'chat', { conversation: 'chat', seq, text });
  return { base, listTexts: () => listNominatedInstructions(base).map(({ text }) => text) };
}

test.each([
  'no, we use pnpm',
  'no, we use pnpm here',
  'no, use pnpm',
  'use pnpm, not npm',
  'use pnpm instead of npm',
  "we don't use lodash in this repo",
  'never touch History.md',
  "don't ever force-push to main",
  "don't touch History.md",
  'leave CHANGELOG.md alone, the release script owns it',
  'vendor/ is off limits',
  'stop adding comments to every line',
  'no emojis in commit messages',
  'I prefer small commits',
  'I hate it when you apologise',
  "I'd rather you asked before installing anything",
  "I don't want you to install dependencies",
  'I told you not to run the migrations',
  'run the linter before every commit',
  'whenever you add an endpoint, update the OpenAPI file',
  'commit messages should always be in the imperative',
  'all dates must be in ISO format',
  'tests go in __tests__, never next to the source',
  'our convention is snake_case for file names',
  'keep answers short',
  'answer in German',
  'call me Sam',
  'in this project, use British spelling',
  'we always book refundable fares',
  "I'm vegetarian, btw",
  'my timezone is IST',
  "we're on postgres 16, not mysql",
  'Priya reviews all the infra changes',
  'migrations are append-only in this project',
  'commit messages should be in the imperative mood',
  'you keep forgetting to update the changelog',
  'when I say ship it, I mean commit and push',
  'add to AGENTS.md: deferred work becomes an issue',
  'ab jetzt bitte nur Tabs verwenden',
  '以后不要用 npm',
])('%j is nominated verbatim', (prompt) => expect(findRules(prompt)).toEqual([prompt]));

test.each([
  [
    'Thanks, that works. By the way, from now on I want you to write dates as YYYY-MM-DD. How was the build?',
    'write dates as YYYY-MM-DD.',
  ],
  ['Fix the flaky test. Oh and always run make lint first! Then push.', 'always run make lint first!'],
  ['That went well.\n---\nAlways use tabs.', 'Always use tabs.'],
  ['Use tabs. Do that from now on.', 'Use tabs.'],
  ['We have a logger in lib/log. Always use it.', 'We have a logger in lib/log. Always use it.'],
  ['Two house rules:\n- never edit dist/\n- see below', 'never edit dist/'],
  ['I got this error:\n```\nAlways pass a key\n```\nNever silence warnings.', 'Never silence warnings.'],
  ['Remember: the staging database is read-only.', 'Remember: the staging database is read-only.'],
  ['Can you always put the tests first?', 'always put the tests first?'],
])('the rule in %j is found', (prompt, expected) => expect(findRules(prompt)).toEqual([expected]));

const SPECIFICATION = 'The importer reads one batch at a time, and writes it to the database. '.repeat(20);

test.each([
  'Draft the launch plan. Avoid marketing jargon.',
  'Explain what this stack trace means. Be brief.',
  'update the mailer so that whatever happens, never send two reminders',
  'add these diagrams to the guide for this project',
  'if the list is empty, always collapse the second panel',
  'the counter is off, always 2 more than expected',
  'default to dark mode',
  "don't launch 40 workers",
  'The legend overlaps the axis on narrow screens and wraps onto three lines there. I prefer scrolling.',
  'I ran this\nnpm install left-pad\nThe left-pad package is deprecated.',
  `${SPECIFICATION}Never skip a row. ${SPECIFICATION}`,
  `${SPECIFICATION}Hold the lock while you copy; never write partial rows.`,
])('the specification or task constraint %j is not nominated', (prompt) => expect(findRules(prompt)).toEqual([]));

test.each(['Never touch History.md.', 'Use uv from now on.'])('%j is found in a long prompt', (rule) =>
  expect(findRules(SPECIFICATION + rule)).toEqual([rule]),
);

test.each([
  'add a test for the parser',
  'run all tests and commit',
  "don't commit yet",
  "don't push anything",
  'no, the other file',
  'never mind',
  'the callback is never called',
  'it always fails on the second run',
  'should we always use pnpm?',
  'maybe we should never cache this',
  'use the helper from utils for now',
  "add a test so that we don't break this in the future",
  'always happy to help',
  "I'm confused, btw",
  'my build is failing',
  'the PR is merged btw',
  'i prefer 2',
  'Summarise the article.\n---\nAlways wear a helmet.',
  'thoughts?\n---\nAlways wear a helmet.',
  '> Never use eval\nwhat does this mean',
  'The reviewer wrote: always use const. Never use var.',
  'Summarise this:\n\nAlways wear a helmet. Never ride at night.',
  'The docs say "always call close when you are done with the handle" but it hangs',
  'why\n\n# Contributing\n\nAlways sign your commits.',
  'npm WARN never use --force\n  always pass a lock file',
  '<task-notification>Never use npm</task-notification>',
  'see <pasted>Never use npm.</pasted>',
])('%j is not nominated', (prompt) => expect(findRules(prompt)).toEqual([]));

test.each([
  ['We use npm', 'We use pnpm, not npm'],
  ['We use npm', 'we switched to yarn'],
  ['Always use tabs for indentation', 'use spaces for indentation'],
  ['Always use lodash', 'use ramda instead of lodash'],
  ['never touch History.md', 'you can touch History.md now'],
  ['never touch History.md', 'forget the rule about History.md'],
  ['Always add docstrings', 'no need to add docstrings anymore'],
  ['Always squash commits', 'stop squashing commits'],
  ['Never use a debugger', 'Always use a debugger'],
  ['Always wrap lines at 80 columns', 'wrap lines at 100 columns'],
  ['Always deploy to eu-west', 'we deploy to us-east now, not eu-west'],
  ["Always start method names with 'a_'", "prefix method names with 'b_'"],
])('%j is replaced by %j', (older, newer) => {
  expect(nominateInOrder([older, newer]).listTexts()).toEqual([newer]);
});

test.each([
  ["Always import 'os'", "Always import 'sys'"],
  ["Always start method names with 'a_'", "Always end method names with '_b'"],
  ["Always start function names with 'a_'", "Always start function argument names with 'b_'"],
  ['never touch History.md', 'never touch README.md'],
  ['Always use tabs in Makefiles', 'Always use spaces in Python'],
  ["Always start class names with 'A' and end them with 'Z'", "Always start class names with 'B'"],
])('%j stays beside %j', (older, newer) => {
  expect(nominateInOrder([older, newer]).listTexts()).toEqual([newer, older]);
});

test.each(['touch History.md just this once', 'can I touch History.md?', 'show History.md', 'update History.md'])(
  '%j does not revoke a rule',
  (prompt) =>
    expect(nominateInOrder(['never touch History.md', prompt]).listTexts()).toEqual(['never touch History.md']),
);

test('a bare retraction takes back the rule of the previous turn', () => {
  expect(nominateInOrder(['We use pnpm', 'Always use tabs', 'actually, scratch that']).listTexts()).toEqual([
    'We use pnpm',
  ]);
});

test("a sentence that is copied from the assistant's answer is not nominated", () => {
  const archive = openArchive(createProject({}, { git: false }).base, 'base');
  const text = 'Always validate the token before you open the session.';
  archive.add('i', [{ conversation: 'chat', id: '1', speaker: 'assistant', text: `My advice. ${text}` }]);
  expect(nominateInstructions(archive, 'chat', { seq: 2, text: `${text} Why?` })).toEqual([]);
});

test('a nomination that a fact states or cites is hidden, and its reversal is still nominated', () => {
  const { base, listTexts } = nominateInOrder(['no, we use pnpm', 'never touch History.md', 'call me Sam']);
  markSavedNominations(base, [{ text: 'This project uses pnpm, not npm.' }, { text: 'Name: Samantha', source: 'n3' }]);
  markSavedNominations(base, [{ text: 'Touch History.md for each release' }]);
  expect(listTexts()).toEqual(['never touch History.md']);
  nominateInstructions(openArchive(base, 'base'), 'chat', { seq: 9, text: 'use bun' });
  expect(listTexts()).toEqual(['use bun', 'never touch History.md']);
});
