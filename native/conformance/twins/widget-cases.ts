// The jobs for the controls of desktop toolkits. A toolkit's fixture has the scenes of those that it can show.
import type { ControlKind } from '../../faithful/control-kinds.ts';
import type { Model, Person, ToolCall, TwinCase } from './twin-case.ts';

const field = (role: string) => `[role=${role}][name=Field]`;
const set = (selector: string, value: string, more = {}): ToolCall => [
  'set_value',
  { selector, value, ...more },
];
const click = (selector: string, more = {}): ToolCall => ['click', { selector, ...more }];
const item = (name: string) => `[role$=item][name=${name}]`;
const LONG_TEXT = 'A line that is long enough to go in through the text interface, and not by its keys';

async function retype(person: Person, text: string): Promise<void> {
  await person.click('Field');
  await person.press('ctrl+a');
  await person.type(text);
}

/** A whole edit of a field, which the application takes as it is left. */
function edit(scene: string, kind: ControlKind, role: string, text: string, kept: unknown = text): TwinCase {
  return {
    name: `${scene}: set ${JSON.stringify(text.slice(0, 12))}`,
    scene,
    cell: [kind, 'set_value'],
    person: (person) => retype(person, text),
    calls: [set(field(role), text)],
    saves: true,
    leaves: { kept },
  };
}

/** A box of a date or a time moves on from each part as it is filled. */
function overtyping(scene: string, text: string): TwinCase {
  async function person(someone: Person): Promise<void> {
    await someone.click('Other');
    await someone.press('tab');
    await someone.type(text.replace(/\D/g, ''));
  }
  return { ...edit(scene, 'number box', 'spinner', text), person, leaves: { editingFinished: text } };
}

function typing(scene: string, kind: ControlKind): TwinCase {
  return {
    name: `${scene}: type`,
    scene,
    cell: [kind, 'type'],
    person: (person) => retype(person, 'B47'),
    calls: [['type', { selector: field('edit'), text: 'B47', replace: true }]],
    saves: true,
    leaves: { kept: 'B47' },
  };
}

function clicking(
  scene: string,
  kind: ControlKind | undefined,
  selector: string,
  leaves: Model,
  part = 'Field',
): TwinCase {
  const person = (someone: Person) => someone.click(part);
  return {
    name: `${scene}: click`,
    scene,
    cell: kind && [kind, 'click'],
    person,
    calls: [click(selector)],
    leaves,
  };
}

function ticking(scene: string, kind: ControlKind, selector = '[name=Field]:first'): TwinCase[] {
  const byClick = clicking(scene, kind, selector, { kept: true });
  return [
    byClick,
    { ...byClick, name: `${scene}: set`, cell: [kind, 'set_value'], calls: [set(selector, 'true')] },
  ];
}

/** In an open list, the person goes down to the option with the arrow key. */
function choosing(scene: string, asked: string, kept: string, rowsDown: number): TwinCase {
  return {
    name: `${scene}: choose ${asked}`,
    scene,
    cell: ['drop-down', 'set_value'],
    async person(person) {
      await person.click(scene === 'editable dropdown' ? 'Arrow' : 'Field');
      await person.see('Options');
      await person.press(...Array.from({ length: rowsDown }, () => 'down'), 'enter');
    },
    calls: [set('combo box', asked)],
    leaves: { kept },
  };
}

function commanding(scene: string, command: string): TwinCase {
  const inBar = scene === 'menu';
  return {
    name: `${scene}: ${command}`,
    scene,
    async person(person) {
      await (inBar ? person.click('File') : person.click('Field', { button: 'right' }));
      await person.click(command);
    },
    calls: inBar
      ? [['menu', { path: ['File', command] }]]
      : [click(field('button'), { button: 'right' }), click(item(command))],
    leaves: { [command]: true },
  };
}

const fieldCases: TwinCase[] = [
  edit('text', 'one-line text', 'edit', 'New text'),
  edit('text', 'one-line text', 'edit', LONG_TEXT),
  typing('text', 'one-line text'),
  edit('masked', 'one-line text', 'edit', '5551234567', '(555) 123-4567'),
  { ...edit('completing', 'one-line text', 'edit', 'Bob'), name: 'completing: a text with no suggestion' },
  {
    ...edit('completing', 'one-line text', 'edit', 'Ann'),
    async person(person) {
      await retype(person, 'Ann');
      await person.see('Options');
      // Escape may be let go before the list has closed, and the field then hears no key's release.
      await person.press('escape', 'end');
    },
  },
  edit('entry row', 'one-line text', 'edit', 'New text'),
  {
    name: 'code: four boxes that pass the focus on',
    scene: 'code',
    cell: ['one-line text', 'type'],
    person: (person) => person.click('Digit 1').then(() => person.type('8052')),
    calls: [['type', { selector: 'edit[name=Digit 1]', text: '8052' }]],
    leaves: { code: '8052' },
  },
  edit('notes', 'multi-line text', 'edit', 'One line\nand another (2)'),
  typing('notes', 'multi-line text'),
  edit('rich notes', 'multi-line text', 'edit', 'One line\nand another'),
  {
    name: 'notes: select a word and type over it',
    scene: 'notes',
    async person(person) {
      await person.click('Field');
      await person.press('ctrl+end', 'shift+left', 'shift+left');
      await person.type('ak');
    },
    calls: [click(field('edit'), { select_text: 'ld' }), ['type', { text: 'ak' }]],
    saves: true,
    leaves: { kept: 'oak' },
  },
  edit('number', 'number box', 'spinner', '42', 42),
  edit('decimal', 'number box', 'spinner', '12.5', 12.5),
  overtyping('date', '01/15/2026'),
  overtyping('time', '14:05'),
  {
    name: 'slider: set',
    scene: 'slider',
    cell: ['slider', 'set_value'],
    person: (person) => person.drag('2', '7'),
    calls: [set('slider', '7')],
    leaves: { kept: 7 },
  },
];

const buttonCases: TwinCase[] = [
  clicking('button', 'button', field('button'), { clicked: 1 }),
  clicking('tool button', 'button', field('button'), { clicked: 1 }),
  clicking('button row', undefined, field('button'), { activated: 1 }),
  clicking('action row', 'row', item('Field'), { activated: 1 }),
  clicking('link', undefined, '[name=Field]:first', { 'activate-link': 1 }),
  clicking('expander', undefined, field('button'), { 'notify::expanded': true }),
  ...ticking('check', 'check box'),
  ...ticking('radio', 'radio button'),
  ...ticking('toggle', 'toggle button'),
  ...ticking('tool toggle', 'toggle button'),
  ...[...ticking('switch', 'check box'), ...ticking('switch row', 'check box')].map((job) => ({
    ...job,
    cell: undefined,
  })),
  clicking('tabs', 'tab', '[role=tab item]:nth(1)', { currentChanged: 1 }, 'Audio'),
  ...['Export', 'Wrap'].map((command): TwinCase => ({
    ...commanding('menu', command),
    name: `menu: click ${command}`,
    cell: ['menu item', 'click'],
    calls: [click(item('File')), click(item(command))],
  })),
  ...['menu', 'context menu'].flatMap((scene) => [commanding(scene, 'Export'), commanding(scene, 'Wrap')]),
];

const STOCK_AFTER = [
  ['Figs', '3'],
  ['Limes', '12'],
  ['Plums', '8'],
];

const listCases: TwinCase[] = [
  choosing('dropdown', 'Large', 'Large', 2),
  choosing('dropdown', 'STL Mesh', 'STL Mesh (*.stl *.ast)', 3),
  choosing('long dropdown', 'Port 57', 'Port 57', 56),
  choosing('combo row', 'Large', 'Large', 2),
  { ...choosing('editable dropdown', 'Large', 'Large', 2), saves: true },
  {
    ...edit('editable dropdown', 'one-line text', 'combo box', 'Huge'),
    calls: [set('combo box', 'Huge')],
  },
  clicking('list', 'row', item('Pilot'), { kept: 'Pilot' }, 'Pilot'),
  clicking('list box', 'row', item('Pilot'), { kept: 'Pilot' }, 'Pilot'),
  {
    ...clicking('list', undefined, '', { kept: 'Pilot' }, 'Pilot'),
    name: 'list: set',
    cell: ['list', 'set_value'],
    calls: [set('[name=Field]', 'Pilot')],
  },
  {
    name: 'long list: a row out of view',
    scene: 'long list',
    cell: ['list', 'set_value'],
    async person(person) {
      await person.click('Port 1');
      await person.press('end');
      await person.click('Port 58');
    },
    calls: [set('[name=Field]', 'Port 58')],
    leaves: { kept: 'Port 58' },
  },
  {
    name: 'several: values',
    scene: 'several',
    cell: ['list', 'set_value'],
    person: (person) => person.click('Mate').then(() => person.click('Purser', { holding: 'ctrl' })),
    calls: [['set_value', { selector: '[name=Field]', values: ['Mate', 'Purser'] }]],
    leaves: { itemSelectionChanged: ['Mate', 'Purser'] },
  },
  {
    name: "check tree: a row's box",
    scene: 'check tree',
    person: (person) => person.click('Pilot box'),
    calls: [set(item('Pilot'), 'true')],
    leaves: { ticked: ['Cook', 'Pilot'] },
  },
  {
    name: 'table: a cell',
    scene: 'table',
    async person(person) {
      await person.click('5');
      await person.click('5');
      await person.press('f2');
      await person.see('Editor');
      await person.press('ctrl+a');
      await person.type('12\n');
    },
    calls: [set('[name=Field]', '12', { row: 'Limes', column: 'Count' })],
    leaves: { kept: STOCK_AFTER },
  },
  { ...clicking('sorting', 'column header', '[role=header item][name=Count]', { sorted: 1 }, 'Count') },
  {
    name: 'reorder: drag and drop',
    scene: 'reorder',
    person: (person) => person.drag('Cook', 'Purser'),
    calls: [['drag', { selector: '[name=Cook]', to_selector: '[name=Purser]' }]],
    leaves: { rowsMoved: 'Mate' },
  },
];

const gtk = ['switch', 'link', 'expander', 'list box'];
const adwaita = ['entry row', 'switch row', 'combo row', 'action row', 'button row'];
const qt = ['rich notes', 'date', 'time', 'tool toggle'];
const notInGtk4 = ['tool button', 'sorting'];

/** GTK 4 tells nothing of the options of its old combo box, and GTK 4.8 not that a button stays down. */
const untoldByGtk4 = ['editable dropdown: choose Large'];

/**
 * The scenes, or single jobs, that each fixture lacks, since its toolkit has no such control. GTK 4.8's editable label
 * opens only at a double click, which `set_value` never makes.
 */
const lacking = {
  gtk3: [...adwaita, ...qt],
  gtk4: [...adwaita, ...qt, ...notInGtk4, ...untoldByGtk4, 'toggle: set', 'table'],
  adwaita: [...qt, ...notInGtk4, ...untoldByGtk4],
  qt: [...adwaita, ...gtk],
};

const inWin32 = new Set([
  'text',
  'notes',
  'slider',
  'button',
  'check',
  'radio',
  'dropdown',
  'long dropdown',
  'list',
  'long list',
]);

/** Win32's fields have no such chord. */
function withoutControlA(job: TwinCase): TwinCase {
  const respell = (chord: string) => (chord === 'ctrl+a' ? ['ctrl+home', 'ctrl+shift+end'] : [chord]);
  return {
    ...job,
    person: (person) =>
      job.person({ ...person, press: (...chords) => person.press(...chords.flatMap(respell)) }),
  };
}

export function widgetCases(fixture: keyof typeof lacking | 'win32'): TwinCase[] {
  const all = [...fieldCases, ...buttonCases, ...listCases];
  if (fixture === 'win32') return all.filter(({ scene }) => inWin32.has(scene)).map(withoutControlA);
  const lacks = new Set(lacking[fixture]);
  return all.filter(({ scene, name }) => !lacks.has(scene) && !lacks.has(name));
}
