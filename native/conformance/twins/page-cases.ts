// The jobs of the twin test in pages. A scene of one name holds the same control in each library.
import type { ControlKind } from '../../faithful/control-kinds.ts';
import type { Model, Person, ToolCall, TwinCase } from './twin-case.ts';

const LARGE = 'Large (*.big *.huge)';

const named = (role: string, name = 'Control') => `[role="${role}"][name="${name}"]`;
const click = (selector: string, more = {}): ToolCall => ['click', { selector, ...more }];
const set = (selector: string, value: unknown): ToolCall => ['set_value', { selector, value }];

function clicking(scene: string, kind: ControlKind, role: string, leaves: Model, name = 'Control'): TwinCase {
  return {
    name: `click: ${scene}`,
    scene,
    cell: [kind, 'click'],
    person: (person) => person.click(name),
    calls: [click(named(role, name))],
    leaves,
  };
}

function ticking(scene: string, kind: ControlKind, leaves: Model): TwinCase[] {
  const clicked = clicking(scene, kind, kind, leaves);
  return [
    clicked,
    { ...clicked, name: `set: ${scene}`, cell: [kind, 'set_value'], calls: [set(named(kind), 'true')] },
  ];
}

/** The field is the next stop after "Save". */
const tabIn = (person: Person) => person.press('tab', 'tab');

function setting(
  scene: string,
  [kind, role]: [ControlKind | undefined, string],
  value: string,
  leaves: Model,
  enter?: (person: Person) => Promise<void>,
): TwinCase {
  return {
    name: `set: ${scene}`,
    scene,
    cell: kind && [kind, 'set_value'],
    async person(person) {
      await tabIn(person);
      if (enter) return enter(person);
      await person.press('ctrl+a');
      await person.type(value);
    },
    calls: [set(named(role), value)],
    saves: true,
    leaves,
  };
}

function typing(
  scene: string,
  kind: ControlKind,
  text: string,
  leaves: Model,
  selector = named('edit'),
): TwinCase {
  return {
    name: `type: ${scene}`,
    scene,
    cell: [kind, 'type'],
    person: (person) => tabIn(person).then(() => person.type(text)),
    calls: [['type', { selector, text }]],
    saves: true,
    leaves,
  };
}

function menu(scene: string, button: 'left' | 'right'): TwinCase {
  return {
    name: `choose: ${scene}`,
    scene,
    cell: button === 'left' ? ['menu item', 'click'] : undefined,
    person: (person) => person.click('Control', { button }).then(() => person.click('Rename')),
    calls: [click(named('button'), { button }), click(named('menu item', 'Rename'))],
    leaves: { click: 'Rename' },
  };
}

/** In a list that the page draws itself. */
function choosing(scene: string, opener: string, options: string[], leaves: Model, asked: object): TwinCase {
  return {
    name: `set: ${scene}`,
    scene,
    async person(person) {
      for (const option of options) {
        if (option === options[0] || opener.includes('Mui')) await person.click(opener);
        if (scene.startsWith('long')) await person.press('ctrl+a').then(() => person.type(option));
        await person.click(option);
      }
    },
    calls: [['set_value', { selector: '[role="combo box"][name^=Control]', ...asked }]],
    leaves,
  };
}

const oneLine: [ControlKind, string] = ['one-line text', 'edit'];
const multiLine: [ControlKind, string] = ['multi-line text', 'edit'];
const twoRight = (person: Person) => person.press('right', 'right');
const menus = [menu('menu', 'left'), menu('context menu', 'right')];

const textCases = [
  setting('text', oneLine, 'new', { change: 'new', blur: 'new', keyup: 'new' }),
  typing('empty text', 'one-line text', 'B47', { change: 'B47', keyup: 'B47' }),
  setting('multi-line', multiLine, 'one\ntwo', { change: 'one\ntwo' }),
];

export const htmlCases: TwinCase[] = [
  clicking('button', 'button', 'button', { click: 1 }),
  clicking('toggle button', 'toggle button', 'button', { on: true }),
  clicking('link', 'link', 'hyperlink', { click: 1 }),
  clicking('details', 'button', 'button', { toggle: true }),
  clicking('hover icon', 'button', 'button', { click: 1 }),
  ...ticking('check box', 'check box', { change: true }),
  clicking('switch', 'check box', 'check box', { change: true }),
  ...ticking('radio', 'radio button', { change: true }),
  ...textCases,
  setting('search', oneLine, 'new', { change: 'new' }),
  setting('email', oneLine, 'ann@example.org', { change: 'ann@example.org' }),
  setting('editable', multiLine, 'new', { blur: 'new' }),
  setting('masked', oneLine, '5551234', { blur: '555-1234' }),
  { ...typing('masked', 'one-line text', '5551234', { blur: '555-1234' }) },
  typing('code', 'one-line text', '8052', { input: '8052' }, named('edit', 'Digit 1')),
  setting('number', ['number box', 'spinner'], '42', { change: '42' }),
  setting('date', ['date box', 'edit'], '2012-10-16', { change: '2012-10-16' }, (person) =>
    person.type('10162012'),
  ),
  setting('time', ['date box', 'edit'], '13:45', { change: '13:45' }, (person) => person.type('0145P')),
  setting('slider', ['slider', 'slider'], '7', { change: '7' }, twoRight),
  setting('drop-down', ['drop-down', 'combo box'], 'Large', { change: LARGE }, (person) => person.type('L')),
  setting('editable drop-down', [undefined, 'combo box'], 'Tiny', { change: 'Tiny' }),
  setting('list', ['list', 'list'], 'Medium', { change: 'Medium' }, (person) => person.click('Medium')),
  {
    name: 'set: list of several',
    scene: 'list of several',
    cell: ['list', 'set_value'],
    person: (person) => person.click('Cold').then(() => person.click('Fragile', { holding: 'ctrl' })),
    calls: [['set_value', { selector: named('list'), values: ['Cold', 'Fragile'] }]],
    leaves: { change: ['Cold', 'Fragile'] },
  },
  clicking('list', 'row', 'list item', { change: 'Medium' }, 'Medium'),
  clicking('rows', 'row', 'list item', { click: 'Pilot' }, 'Pilot'),
  clicking('tree', 'row', 'tree item', { click: 'Pilot' }, 'Pilot'),
  clicking('tabs', 'tab', 'tab item', { click: 'Pilot' }, 'Pilot'),
  ...menus,
  {
    name: 'drag: cards',
    scene: 'cards',
    person: (person) => person.drag('Card 2', 'Tray'),
    calls: [['drag', { selector: named('button', 'Card 2'), to_selector: named('button', 'Tray') }]],
    leaves: { drop: 'Card 2' },
  },
];

const libraryCases = (opener: string): TwinCase[] => [
  clicking('button', 'button', 'button', { change: 1 }),
  ...ticking('check box', 'check box', { change: true }),
  clicking('switch', 'check box', 'check box', { change: true }),
  ...ticking('radio', 'radio button', { change: 'Control' }),
  ...textCases,
  choosing('drop-down', opener, [LARGE], { change: LARGE }, { value: 'Large' }),
  choosing('long drop-down', opener, ['Crate 150'], { change: 'Crate 150' }, { value: 'Crate 150' }),
  choosing('drop-down of several', opener, ['Cold'], { change: ['Cold'] }, { value: 'Cold' }),
  {
    ...choosing(
      'drop-down of several',
      opener,
      ['Cold', 'Dry'],
      { change: ['Cold', 'Dry'] },
      { values: ['Cold', 'Dry'] },
    ),
    name: 'set: two in a drop-down of several',
  },
  clicking('tabs', 'tab', 'tab item', { change: 'Pilot' }, 'Pilot'),
  ...menus,
];

export const antCases: TwinCase[] = [
  ...libraryCases('css .ant-select'),
  typing('code', 'one-line text', '8052', { change: '8052' }, 'edit[name~="1 of 4"]'),
  setting('number', ['number box', 'spinner'], '42', { change: 42 }),
  setting('date', [undefined, 'edit'], '2012-10-16', { change: '2012-10-16' }, (person) =>
    person.type('2012-10-16\t'),
  ),
  setting('time', [undefined, 'edit'], '13:45', { change: '13:45' }, (person) => person.type('13:45\t')),
  setting('slider', [undefined, 'slider'], '7', { change: 7, complete: 7 }, twoRight),
  setting('editable drop-down', [undefined, 'combo box'], 'Tiny', { change: 'Tiny' }),
  clicking('tree', 'row', 'tree item', { change: 'Pilot' }, 'Pilot'),
  {
    name: "set: a row's check box",
    scene: 'tree with check boxes',
    person: (person) => person.click('css .ant-tree-treenode:last-child .ant-tree-checkbox'),
    calls: [set('[role="tree item"][name$=Pilot]', 'true')],
    leaves: { change: ['Pilot'] },
  },
];

export const muiCases: TwinCase[] = [
  ...libraryCases('css .MuiInputBase-root'),
  clicking('toggle button', 'toggle button', 'button', { change: true }),
  setting('number', ['number box', 'spinner'], '42', { change: '42' }),
  setting('slider', ['slider', 'slider'], '7', { change: 7, complete: 7 }, twoRight),
];

const editCell = async (person: Person) => {
  await person.click('Bay 2', { count: 2 });
  await person.press('ctrl+a');
  await person.type('Dock\n');
};

export const editorCases: TwinCase[] = [
  {
    name: 'set: a cell',
    scene: 'grid',
    person: editCell,
    calls: [set(named('data item', 'Bay 2'), 'Dock')],
    leaves: { change: { name: 'Crate 2', bay: 'Dock' } },
  },
  {
    name: 'set: a cell by row and column',
    scene: 'grid',
    person: editCell,
    calls: [['set_value', { selector: '[role="data grid"]', row: 2, column: 'Bay', value: 'Dock' }]],
    leaves: { change: { name: 'Crate 2', bay: 'Dock' } },
  },
  clicking('grid with rows to choose', 'cell', 'data item', { selected: ['Crate 3'] }, 'Crate 3'),
  {
    ...clicking('grid', 'column header', 'header item', { sort: 'desc' }, 'Name'),
    person: (person) =>
      person
        .click('Name')
        .then(() => person.see('css [aria-sort=ascending]'))
        .then(() => person.click('Name')),
    calls: [click(named('header item', 'Name')), click(named('header item', 'Name'))],
  },
  setting('rich text', multiLine, 'one\ntwo', { change: 'one\ntwo\n' }),
  typing('empty rich text', 'multi-line text', 'one\ntwo', { change: 'one\ntwo\n' }),
  {
    name: 'select: a word',
    scene: 'sentence',
    person: (person) =>
      tabIn(person).then(() => person.press('home', ...Array<string>(4).fill('shift+right'))),
    calls: [click(named('edit'), { select_text: 'Ship' })],
    leaves: { selected: 'Ship' },
  },
];
