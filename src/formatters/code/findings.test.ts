import { expect, test } from 'vitest';
import { formatFindingLine } from './findings.ts';

test('a name that spans lines is listed on one line', () => {
  const name = 'class Store\r\n#if LEGACY\n    : public Base';
  const declaration = { name, qualifiedName: name, kind: 'class' };
  const finding = { file: { path: 'store.h', declarations: [declaration] }, declaration, first: 3, last: 9 };
  expect(formatFindingLine(finding, 2)).toBe('store.h:3-9 class Store #if LEGACY : public Base [S2]');
});
