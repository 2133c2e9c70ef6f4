import { expect, onTestFinished } from 'vitest';
import { send, startSite } from '../browser/site.ts';
import { windowsTitled } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { PASSWORD } from '../teaching/rig.ts';
import { taughtTask } from '../teaching/taught-task.ts';

const BOOKS = `<?xml version="1.0"?>
<homebank v="1.4" d="050600">
<properties title="Books" curr="1"/>
<cur key="1" flags="0" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="." gchar="," frac="2" rate="0" mdate="0"/>
<account key="1" pos="1" type="1" curr="1" name="Wallet" initial="0" minimum="0" maximum="0"/>
</homebank>
`;

async function wrongMenu({ click, press }, title) {
  await click(`menu bar >> [name=${title}]`);
  await press('Escape');
}

async function choose({ click }, ...labels) {
  for (const label of labels) await click(`menu item[name^="${label}"]`);
}

taughtTask('HomeBank (GTK): a payment', {
  app: 'homebank',
  async open({ desktop, write }) {
    const app = await desktop.launch('homebank', [write('books.xhb', BOOKS)]);
    await expect.poll(() => windowsTitled(desktop, 'books.xhb - ')).toHaveLength(1);
    return { ...app, window: (await windowsTitled(desktop, 'books.xhb - '))[0] };
  },
  async show(person, { date, amount, payee }) {
    const { click, press, type, mistype, visit } = person;
    await wrongMenu(person, 'Reports');
    await visit();
    await choose(person, 'Transactions', 'Add');
    await click('edit[name=Date:]', 3);
    await type(date);
    await click('spinner[name=Amount:]');
    await press('ctrl+a');
    await type(`${amount}\t`);
    await click('edit[name=Payee:]');
    await mistype(payee);
    await click('dialog >> button[name=Add]');
    await click('dialog >> button[name=Close]');
    await press('ctrl+s');
  },
  steps: () => [
    'Choose "Transactions" > "Add..."',
    'Set edit "Date:" to "01/13/26"',
    'Set spinner "Amount:" to "-12.5"',
    'Set edit "Payee:" to "Baker"',
    'Click button "Add"',
    'Click button "Close"',
    'Press Ctrl+S',
  ],
  async saved({ read, file }, { date, amount, payee }) {
    const books = read(file('books.xhb'));
    // HomeBank counts days from the year 1.
    const day = Date.parse(`${date} UTC`) / 86_400_000 + 719_163;
    const entered = () => [...books().matchAll(/<ope date="(\d+)" amount="(.*?)".*payee="1"/g)];
    await expect
      .poll(() => entered().map((found) => found.slice(1).map(Number)))
      .toEqual([[day, Number(amount)]]);
    expect(books()).toContain(`<pay key="1" name="${payee}"`);
  },
  shown: { date: '01/13/26', amount: '-12.5', payee: 'Baker' },
  others: [
    { date: '04/15/26', amount: '-19.90', payee: 'Zoë' },
    { date: '05/02/26', amount: '-300', payee: 'Add' },
    { date: '12/31/26', amount: '-0.05', payee: 'Harbour Stores' },
  ],
});

const letters = (text, name) =>
  ['Dear Zoë', 'a: [b] "c"', 'Save'].map((words, index) => ({
    [text]: words,
    [name]: `~/letter ${index}.txt`,
  }));

taughtTask('Mousepad (GTK): a letter, saved through the file chooser', {
  app: 'mousepad',
  open: ({ desktop }) => desktop.launch('mousepad', ['--disable-server']),
  async show(person, { text, name }) {
    const { click, press, type, mistype, visit, placeOf } = person;
    await click('tab >> edit');
    await mistype(text);
    await visit();
    await wrongMenu(person, 'Search');
    await choose(person, 'File', 'Save As');
    await placeOf('dialog >> edit[name^=Name]');
    await press('ctrl+a');
    await type(name);
    await press('Return');
  },
  steps: ({ text, name }) => [
    `Set edit to "${text}"`,
    'Choose "File" > "Save As..."',
    `Set edit "Name:" to "${name}"`,
    'Press Enter',
  ],
  saved: ({ read }, { text, name }) => expect.poll(read(name)).toBe(text),
  shown: { text: 'Dear Ann', name: '~/first.txt' },
  others: letters('text', 'name'),
});

taughtTask('FeatherPad (Qt): a letter, saved by a shortcut', {
  app: 'featherpad',
  open: ({ desktop }) => desktop.launch('featherpad', ['--standalone']),
  async show(person, { text, file_name: name }) {
    const { click, press, type, mistype, visit, placeOf } = person;
    await wrongMenu(person, 'Options');
    await press('Escape');
    await click('edit');
    await mistype(text);
    await visit();
    await press('ctrl+s');
    await placeOf('dialog >> edit[name$="ame:"]');
    await press('ctrl+a');
    await type(name);
    await click('dialog >> button[name=Save]');
  },
  steps: ({ text, file_name: name }) => [
    `Set edit to "${text}"`,
    'Press Ctrl+S',
    `Set edit "File name:" to "${name}"`,
    'Click button "Save"',
  ],
  saved: ({ read }, { text, file_name: name }) => expect.poll(read(name)).toBe(`${text}\n`),
  shown: { text: 'Dear Ann', file_name: '~/first.txt' },
  others: letters('text', 'file_name'),
});

taughtTask('An order form (Qt): fields, a tick, an option and a row', {
  app: 'order-form-qt',
  open: ({ desktop }) => launchOrderForm(desktop, 'qt'),
  async show(person, { customer, quantity, size, product }) {
    const { click, type, mistype, visit, lesson } = person;
    await mistype(customer);
    await type(`\t${quantity}`);
    await wrongMenu(person, 'Help');
    await click('[name="Gift wrap"]');
    await visit();
    await click('[role="combo box"]');
    await click(`[name=${size}]`);
    await click(`[name="${product}"]`);
    await click('[name=Coupon]');
    lesson.say('drop');
    await choose(person, 'File', 'Export', 'As CSV');
    await click('[name=Submit]');
    await lesson.point('show');
    await click('[name^=Submitted]');
    await lesson.point('read');
    await click('[name^=Submitted]');
  },
  steps: () => [
    'Set edit "Customer" to "Acme Ltd"',
    'Set edit "Quantity" to "12"',
    'Tick check box "Gift wrap"',
    'Set combo box "Size" to "Large"',
    'Click data item "Item 3"',
    'Choose "File" > "Export" > "As CSV"',
    'Click button "Submit"',
    'Check that it shows "Submitted 1"',
    'Read out text "Submitted 1"',
  ],
  async saved({ app }, { customer, quantity, gift_wrap: wrap, size, product }) {
    const state = { orders: [{ customer, quantity }], giftWrap: wrap === 'true', size, product };
    await expect.poll(app.state).toMatchObject({ ...state, coupon: customer !== 'Acme Ltd' });
  },
  shown: { customer: 'Acme Ltd', quantity: '12', gift_wrap: 'true', size: 'Large', product: 'Item 3' },
  others: [
    { customer: 'Zoë 山田', quantity: '007', gift_wrap: 'false', size: 'Medium', product: 'Item 150' },
    { customer: 'Submit', quantity: '1', gift_wrap: 'true', size: 'Small', product: 'Item 1' },
    { customer: 'Baker', quantity: '300', gift_wrap: '', size: 'Large', product: 'Item 30' },
  ],
});

taughtTask('An order form with no tree: steps by text or place, and a password that is not kept', {
  app: 'order-form-gtk',
  open: ({ desktop }) => launchOrderForm(desktop, 'gtk', { env: { NO_AT_BRIDGE: '1' } }),
  async show({ clickIn, press, type, mistype, visit }, { text, hidden_text: password }) {
    await mistype(text);
    await visit();
    await type(`\t\t${password}`);
    await clickIn(60, 12);
    await press('Escape');
    await clickIn(60, 158);
    await clickIn(45, 277);
  },
  steps: () =>
    [
      'Type "Acme Ltd"',
      'Press Tab',
      'Press Tab',
      'Type a text that did not show, and is not kept',
      'Click text "Gift wrap"',
      'Click text "Submit"',
    ].map((step) => `${step} (fragile)`),
  saved: ({ app }, { text: customer, hidden_text: password }) =>
    expect
      .poll(app.state)
      .toMatchObject({ orders: [{ customer }], giftWrap: true, passwordLength: password.length }),
  shown: { text: 'Acme Ltd', hidden_text: PASSWORD },
  others: ['Zoë', 'Baker', 'Harbour Stores'].map((text) => ({ text, hidden_text: `${text} 123` })),
});

let site;
taughtTask('A page (React): an order', {
  app: 'chromium',
  async url() {
    site = await startSite();
    onTestFinished(site.close);
    return `${site.origin}/form`;
  },
  async show({ click, clickAt, placeOf, press, type, mistype, visit, lesson }, { name, code, notes }) {
    await click('edit[name=Name]');
    await mistype(name);
    await click('button[name=Chromium]');
    await placeOf('menu item');
    await press('Escape');
    await click('edit[name=Password]');
    await type(`${PASSWORD}\t`);
    // A run would wait there for the person.
    await expect.poll(lesson.steps).toContain('Wait for you to fill in edit "Password"');
    lesson.say('drop');
    await type(code);
    await visit();
    // The browser tells nobody where the options of a page's drop-down are. "Large" is the second.
    const { x, y } = await placeOf('[role="combo box"][name=Size]');
    await clickAt({ x, y });
    await clickAt({ x, y: y + 45 });
    await click('[role="check box"][name=Gift]');
    await click('edit[name=Day]');
    await press('Left', 'Left', 'Left');
    await type('01312030');
    await click('edit[name=Notes]');
    await type(notes);
    await click('button[name=Order]');
  },
  steps: () => [
    `Go to "${site.origin}/form"`,
    'Set edit "Name" to "Ann Berg"',
    'Set edit "Code" to "4711"',
    'Set combo box "Size" to "Large"',
    'Tick check box "Gift"',
    'Set edit "Day" to "2030-01-31"',
    'Set edit "Notes" to "By the door"',
    'Click button "Order"',
  ],
  async saved(_, values) {
    await expect.poll(() => site.sent).toMatchObject([{ ...values, gift: values.gift === 'true' }]);
    site.sent.length = 0;
  },
  shown: {
    name: 'Ann Berg',
    code: '4711',
    size: 'Large',
    gift: 'true',
    day: '2030-01-31',
    notes: 'By the door',
  },
  others: [
    { name: 'Zoë', code: '007', size: 'Small', gift: 'false', day: '2031-12-01', notes: 'Ring twice' },
    { name: 'Order', code: '1', size: 'Large', gift: 'true', day: '2029-02-28', notes: 'a\nb' },
    { name: 'Bo', code: '22', size: 'Small', gift: 'true', day: '2030-06-15', notes: '<b>' },
  ],
});

const UPLOAD = `<label>Photo <input type=file id=photo></label>
  <button onclick="const who = prompt('Who?'); photo.files[0].text().then((text) => ${send('{ who, text }')})">Send</button>`;

taughtTask("A page: a file from the browser's chooser, and an answer to the page's own question", {
  app: 'chromium',
  async url({ write }) {
    site = await startSite();
    onTestFinished(site.close);
    for (const name of ['Ann', 'Bo', 'Cy', 'Di']) write(`${name}.txt`, `A picture of ${name}`);
    return site.origin + site.add(UPLOAD);
  },
  async show({ click, clickAt, matching, untilCount, press, type }, { photo, answer }) {
    await click('button[name^=Photo]');
    await untilCount('dialog', 1);
    await press('ctrl+l');
    await type(photo);
    // The chooser has no tree. "Open" is in its corner.
    const [{ bounds }] = await matching('dialog');
    await clickAt({ x: bounds.x + bounds.width - 50, y: bounds.y + bounds.height - 24 });
    await untilCount('dialog', 0);
    await click('button[name=Send]');
    await untilCount('dialog', 1);
    await type(answer);
    await press('Return');
  },
  steps: () => [
    expect.stringContaining(`Go to "${site.origin}/`),
    'Click button "Photo"',
    'Press Ctrl+L',
    expect.stringMatching(/^Type /),
    expect.stringMatching(/^Click .*\(fragile\)/),
    'Click button "Send"',
    "Accept the page's dialog",
  ],
  async saved(_, { answer }) {
    await expect.poll(() => site.sent).toEqual([{ who: answer, text: `A picture of ${answer}` }]);
    site.sent.length = 0;
  },
  shown: { photo: '~/Ann.txt', answer: 'Ann' },
  others: ['Bo', 'Cy', 'Di'].map((answer) => ({ photo: `~/${answer}.txt`, answer })),
});
