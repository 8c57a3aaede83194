import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

describe.each([
  ['a comment', '<!--\n## Old\n-->'],
  ['an HTML block', '<div>\n## Old\n</div>'],
  ['a pre element', '<pre>\n\n## Old\n\n</pre>'],
  ['a fence', '- ```\n  ## Old\n  ```'],
  ['indented code', '    ## Old'],
  ['front matter', '--- \ntitle: Guide\n## Old\n--- '],
])('a heading in %s', (_name, block) => {
  const source = `${block}\n\nLive text.\n\n## Current\n\nCurrent text.\n`;

  test('is not listed by inspect', async () => {
    const project = createProject({ 'guide.md': source }, { git: false });
    const { text } = await project.call('inspect', { paths: ['guide.md#Old', 'guide.md#Current'] });
    expect(text).toContain('Current text.');
    expect(text).not.toContain('Live text.');
  });

  test('cannot be deleted as a section', async () => {
    const project = createProject({ 'guide.md': source }, { git: false });
    const deletion = project.call('change', { path: 'guide.md', symbol: 'Old', replace: '' });
    await expect(deletion).rejects.toMatchObject({ code: 'no_symbol' });
    expect(project.read('guide.md')).toBe(source);
  });
});

test.each([
  ['LF', '', '\n'],
  ['a BOM and CRLF', '\xef\xbb\xbf', '\r\n'],
])('replacing a section covers its commented heading and keeps all other bytes with %s', async (_name, bom, eol) => {
  const encode = (section) => `${bom}# Guide\ncaf\xe9  \n\n${section}\n\n## Next\nkept\n`.replaceAll('\n', eol);
  const source = Buffer.from(encode('## Setup\n<!--\n## Old\n-->\nsteps'), 'latin1');
  const project = createProject({ 'guide.md': source }, { git: false });
  await project.call('change', { path: 'guide.md', symbol: 'Setup', replace: '## Setup\nnew' });
  expect(project.read('guide.md', 'latin1')).toBe(encode('## Setup\nnew'));
});
