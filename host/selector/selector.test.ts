import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { flatten, hasCode } from '../../native/port/index.ts';
import {
  bestSelector,
  mapValues,
  nearestMatches,
  parseSelector,
  queryAll,
  quoteValue,
  wantedName,
} from './index.ts';

const node = (id, role, name, children = [], more = {}) => ({
  id,
  role,
  nativeRole: role,
  name,
  children,
  ...more,
});

const root = node('root', 'window', 'Ledger', [
  node('bar', 'tool bar', 'Main', [
    node('save', 'button', 'Save', [], { automationId: 'SaveButton', nativeRole: 'push button' }),
    node('saveAs', 'button', 'Save As…', [], { help: 'Écrire' }),
  ]),
  node('net', 'group', '', [node('netLabel', 'text', 'Net'), node('netEdit', 'edit', '')]),
  node('total', 'group', '', [
    node('totalLabel', 'text', 'Total:'),
    node('e1', 'edit', ''),
    node('e2', 'edit', ''),
  ]),
  node('dialog', 'dialog', 'Sure?', [node('yes', 'button', 'Yes'), node('odd', 'button', 'a|b] "c" \\')]),
]);
const byId = (id) => flatten(root).find((each) => each.id === id);
const ids = (text, leading = 'scope', scope = root) =>
  queryAll(scope, parseSelector(text), { leading, root }).map((match) => match.id);

describe('queries', () => {
  test.each([
    ['*', ['root']],
    ['button', []],
    ['[title~=LEDG]', ['root']],
    ['> button', []],
    ['>> button[name=Save]', ['save']],
    ['>>[role=button] [name^=save]', ['save', 'saveAs']],
    ['>> [name=save]', []],
    ['>> [role=Button]', []],
    ['>> push button', ['save']],
    [">> [role='tool bar'] > [automation_id=SaveButton]", ['save']],
    ['>> [name= Yes | "Net" ]', ['netLabel', 'yes']],
    [">> [name='Yes|Net']", ['netLabel', 'yes']],
    ['>> [name="Yes|Net"]', []],
    [String.raw`>> [name="a|b] \"c\" \\"]`, ['odd']],
    ['>> [help$=CRIRE]', ['saveAs']],
    ['>> [help^=é]', []],
    ['>> edit[id=]:nth(1)', ['e1']],
    ['> group > edit:nth(0)', ['netEdit', 'e1']],
    ['>> edit:first', ['netEdit']],
    ['>> edit:last', ['e2']],
    ['>> edit:parent', ['net', 'total', 'total']],
    ['>> edit:parent:nth(1)', ['total']],
    ['>> edit:first:ancestor(2)', ['root']],
    ['>> edit:ancestor(3)', []],
    ['>> [role=text][name^=total]:parent > [role=edit]:nth(1)', ['e2']],
    ['> group > edit:nth(1)', ['e2']],
  ])('%s', (text, expected) => expect(ids(text)).toEqual(expected));

  test('a tool searches the scope and all below it, and lists each control once', () => {
    expect(ids('button[name=Yes]', 'descendants')).toEqual(['yes']);
    expect(ids('window', 'descendants')).toEqual(['root']);
    expect(ids('edit:parent', 'descendants')).toEqual(['net', 'total']);
    expect(ids('> button', 'descendants')).toEqual([]);
  });

  test(':parent may leave the scope', () =>
    expect(ids('*:parent', 'scope', byId('yes'))).toEqual(['dialog']));

  test('climbing and descending in turn stays small', () => {
    expect(ids('> *:parent '.repeat(60)).length).toBeLessThan(5000);
  });
});

describe('parsing', () => {
  test.each([
    [' ', /column 1: it is empty/],
    ['>> [name=Save', /column 4: .*never closed/],
    ['[name]', /column 6: .*operators/],
    ['[nme=x]', /column 2: "nme" is not an attribute/],
    ['*:nth(-1)', /column 6: :nth needs a whole number/],
    ['button >', /column 9: a step needs/],
    ['>>> button', /column 3: a step needs/],
    ['[name=x]:visible', /column 9: only :nth/],
    ['[role=dialog] button', /column 15: ">" or ">>" must come before "button"/],
  ])('refuses %j', (text, message) => expect(() => parseSelector(text)).toThrow(message));

  test('wantedName is the last step’s one exact name', () => {
    const names = ['[name=a] > [name="C:\\Users"]', '[name=a] > *', '[name~=a]', '[name=a|b]'];
    expect(names.map((text) => wantedName(parseSelector(text)))).toEqual([
      'C:\\Users',
      undefined,
      undefined,
      undefined,
    ]);
  });

  const pieces = [...'[]>|"\'\\=~*:() a', 'name', 'role', ':nth(', '1', ':parent', '\n', '😀'];
  const tricky = fc.oneof(fc.string({ unit: fc.constantFrom(...pieces) }), fc.string({ unit: 'binary' }));

  test('any text parses or is refused with a column', () => {
    fc.assert(
      fc.property(tricky, (text) => {
        try {
          return parseSelector(text).steps.length > 0;
        } catch (error) {
          return hasCode(error, 'invalid_request') && /column \d+/.test(error.message);
        }
      }),
    );
  });

  test('any text can be quoted, and bound without changing the structure', () => {
    fc.assert(
      fc.property(tricky, (text) => {
        expect(wantedName(parseSelector(`[name=${quoteValue(text)}]`))).toBe(text);
        const bound = mapValues(parseSelector('> *:last:parent >> [name=x]:nth(2):ancestor(2)'), () => text);
        expect(wantedName(bound)).toBe(text);
        expect(parseSelector(bound.text).steps).toEqual(bound.steps);
      }),
    );
  });
});

describe(':row', () => {
  const cells = (name, mark) => [
    node(name, 'data item', name, [node(`${name} text`, 'text', name)], mark),
    node(`${name} cell`, 'data item', '', [node(`edit ${name}`, 'button', 'Edit')], mark),
  ];
  const tables = {
    'a toolkit’s cells': [...cells('Ann', { cell: { row: 0 } }), ...cells('Bo', { cell: { row: 1 } })],
    'a page’s cells': [...cells('Ann', { inRow: 7 }), ...cells('Bo', { inRow: 8 })],
    'rows of their own': ['Ann', 'Bo'].map((name) =>
      node('row', 'group', '', cells(name), { nativeRole: 'row' }),
    ),
  };
  test.each(Object.keys(tables))('leads to what stands beside a text, in %s', (kind) => {
    const selector = parseSelector('>> [name=Bo]:row >> button');
    const found = queryAll(node('table', 'table', '', tables[kind]), selector, { leading: 'scope' });
    expect(found.map(({ id }) => id)).toEqual(['edit Bo']);
  });

  test('cannot end a selector', () => expect(() => parseSelector('[name=Bo]:row')).toThrow(/must follow/));
});

describe('bestSelector', () => {
  test.each([
    ['save', '>> [role=button][id=SaveButton]'],
    ['saveAs', '>> [role=button][name="Save As…"]'],
    ['yes', '>> [role=dialog][name="Sure?"] >> [role=button][name=Yes]'],
    ['netEdit', '>> [role=text][name=Net]:parent > [role=edit]'],
    ['e2', '>> [role=text][name="Total:"]:parent > [role=edit]:nth(1)'],
  ])('%s', (id, expected) => expect(bestSelector(root, byId(id))).toBe(expected));

  test.each(['ag-36-input', 'mui-3', 'rc_select_0', ':rb:', '«rc»', '_r_d_'])(
    'a page’s id %s is not relied on',
    (automationId) => {
      const field = node('web:page:1', 'edit', 'Name', [], { automationId });
      expect(bestSelector(node('root', 'window', '', [field]), field)).toBe('>> [role=edit][name=Name]');
    },
  );

  test('fits its control alone in any tree, in both modes', () => {
    const { tree } = fc.letrec((tie) => ({
      tree: fc.record({
        id: fc.constantFrom('own', 'web:page'),
        role: fc.constantFrom('group', 'button', 'dialog'),
        nativeRole: fc.constantFrom('group', 'button', 'other'),
        name: fc.constantFrom('', '', 'a', ' a', 'b|a', '"]'),
        automationId: fc.constantFrom(undefined, undefined, 'x', 'id12345678'),
        children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 4 })),
      }),
    }));
    fc.assert(
      fc.property(tree, (top) => {
        for (const each of flatten(top)) {
          const selector = parseSelector(bestSelector(top, each));
          for (const leading of ['scope', 'descendants']) {
            expect(queryAll(top, selector, { leading }).map((match) => match === each)).toEqual([true]);
          }
        }
      }),
    );
  });
});

test('nearestMatches puts the likeliest control first', () => {
  const nearest = (text) => nearestMatches(root, parseSelector(text)).map((match) => match.id);
  expect(nearest('button[name="save as"]')[0]).toBe('saveAs');
  expect(nearest('edit[name=Totl]')[0]).toBe('totalLabel');
  expect(nearest('Yes')).toEqual(['yes']);
  expect(nearest('[name=zzzzzz]')).toEqual([]);
});
