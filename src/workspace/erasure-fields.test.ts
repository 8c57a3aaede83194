import { expect, test } from 'vitest';
import { createErasure } from './erasable.ts';
import { eraseJson, eraseLines, eraseYaml, FieldEraser } from './erasure-fields.ts';

const createFields = (phrase) => new FieldEraser(createErasure([], [phrase], false));
const eraseUnlessKind = (value, keys, fields) => (keys.at(-1) === 'kind' ? value : fields.erase(value));

test('JSON keeps its keys, structural values and layout', () => {
  const fields = createFields('task');
  const json = '{"kind": "task", "task":["a \\"task\\" }", {"kind":"task"}, "\\u0074ask"]}\n<<<<<<< HEAD\n';
  expect(eraseJson(json, fields, eraseUnlessKind)).toBe(
    '{"kind": "task", "task":["a \\"[forgotten]\\" }", {"kind":"task"}, "[forgotten]"]}\n<<<<<<< HEAD\n',
  );
  expect(fields.toMatches('f')).toEqual([{ path: 'f', lines: ['a "task" }', 'task'], retained: [] }]);
});

test('YAML stays valid, and only erased scalars and comments change', () => {
  const yaml = "kind:   task # a task\r\ntask: [task, 'b']\r\nnote: >\r\n  one\r\n  task\r\nlast: 1\r\n";
  expect(eraseYaml(yaml, createFields('task'), eraseUnlessKind)).toBe(
    'kind:   task # a [forgotten]\r\ntask: ["[forgotten]", \'b\']\r\nnote: "one [forgotten]\\n"\r\nlast: 1\r\n',
  );
});

test('a wrapped phrase is erased, and a retained line is reported', () => {
  const fields = createFields('open issues');
  const getKind = (line) => (line.startsWith('#') ? 'heading' : undefined);
  expect(eraseLines('## Open issues\nTwo open\nissues\n', fields, getKind)).toBe('## Open issues\nTwo [forgotten]\n');
  expect(fields.toMatches('f')).toEqual([{ path: 'f', lines: ['Two open', 'issues'], retained: ['heading'] }]);
});
