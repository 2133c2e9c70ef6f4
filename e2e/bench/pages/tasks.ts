// Pages of a small back office, and tasks on them. A task's stages name controls as a person would be told them.
import { send } from '../../browser/site.ts';

const each = (items, make) => items.map(make).join('');
const numbers = (count) => Array.from({ length: count }, (_, at) => at);
const [firsts, lasts] = [
  'Ann Ben Cleo Dev Eva Finn Gus Hana Ivo Jo',
  'Berg Cole Diaz Eng Fox Gray Holt Ito',
].map((names) => names.split(' '));
const person = (at) => `${firsts[at % 10]} ${lasts[Math.floor(at / 10) % 8]}`;

/** `report` tells the server, and then the person. */
const page = (title, body) => `<style>body{font:14px sans-serif;margin:0}header,footer,main{padding:8px 16px}
  nav ul{display:flex;gap:16px;list-style:none;padding:0}.field{margin:6px 0}.field label{display:inline-block;width:110px}
  .line{display:flex;gap:16px;padding:2px}.line span{width:140px}[role=menu]{position:absolute;background:#fff;border:1px solid}</style>
  <script>const report = (value, words) => ${send('value')}.then(() => (note.textContent = words))</script>
  <header><nav aria-label=Main><ul>${each(
    ['Home', 'Orders', 'Customers', 'Stock', 'Help'],
    (name) => `<li><a href="/${name}">${name}</a></li>`,
  )}</ul></nav></header><main><h1>${title}</h1><div role=status id=note></div>${body}</main>
  <footer><p>Back office, <b>version 4</b></p></footer>`;

const field = (label, control = '<input>') =>
  `<div class=field><label for="${label}">${label}</label>${control.replace(/(?=[ >])/, ` id="${label}" name="${label}"`)}</div>`;
const select = (...options) => `<select>${each(options, (name) => `<option>${name}</option>`)}</select>`;
const form = (fields, button, words) =>
  `<form onsubmit="report(Object.fromEntries(new FormData(this)), '${words}'); this.closest('dialog')?.close(); return false">
  ${fields.join('')}<button>${button}</button></form>`;
const table = (headers, rows) =>
  `<table><thead><tr>${each(headers, (name) => `<th>${name}</th>`)}</tr></thead><tbody>${each(
    rows,
    (cells) => `<tr>${each(cells, (cell) => `<td>${cell}</td>`)}</tr>`,
  )}</tbody></table>`;
const orders = (count, buttons) =>
  table(
    ['Order', 'Customer', 'Total', 'State', 'Actions'],
    numbers(count).map((at) => [
      `A-${1000 + at}`,
      person(at),
      `${17 + at * 3}.50`,
      'Open',
      buttons(`A-${1000 + at}`),
    ]),
  );
const approve = (id) => `<button onclick="report('${id}', 'Approved ${id}')">Approve</button>`;
const menu = (name, items) => `<button aria-haspopup=menu aria-expanded=false
  onclick="this.ariaExpanded = !(this.nextElementSibling.hidden ^= 1)">${name}</button><div role=menu hidden>${items}</div>`;
const item = (name) =>
  `<div role=menuitem tabindex=-1 onclick="this.parentNode.hidden = true; report('${name}', 'Started: ${name}')">${name}</div>`;

const fill = (name, value, role = 'textbox') => ({ role, name, value });
const click = (name, role = 'button', row?) => ({ role, name, row });

/** Each answer from the route `news` is put at the top of the page. */
export const links = (count, news) =>
  `<p id=note>Ready</p><script>const left = new AbortController(); onpagehide = () => left.abort(); (async () => { for (;;) {
    note.textContent = await (await fetch('${news}?' + Math.random(), { signal: left.signal })).text(); ${send(0)} } })()</script>${each(numbers(count), (at) => `<a href="#${at}" onclick="box.checked ^= 1; ${send(at)}; return false">Link ${at + 1}</a><br>`)}
  <input type=checkbox id=box aria-label=Clicked>`;

/** With `long`, the task says that the page is long, so each side begins with its search and not with a snapshot. */
export const tasks = {
  'Fill in a form': {
    page: page(
      'New customer',
      form(
        [
          ...['Name', 'Email', 'Street', 'City', 'Postcode'].map((label) => field(label)),
          field('Country', select('Austria', 'Belgium', 'Denmark', 'France', 'Germany', 'Spain')),
          field('Newsletter', '<input type=checkbox>'),
        ],
        'Save',
        'Customer saved',
      ),
    ),
    stages: [
      [
        fill('Name', 'Zoë Berg'),
        fill('Email', 'zoe@example.com'),
        fill('City', 'Lyon'),
        fill('Country', 'France', 'combobox'),
        fill('Newsletter', true, 'checkbox'),
        click('Save'),
      ],
    ],
    ending: 'Customer saved',
    received: [
      {
        Name: 'Zoë Berg',
        Email: 'zoe@example.com',
        Street: '',
        City: 'Lyon',
        Postcode: '',
        Country: 'France',
        Newsletter: 'on',
      },
    ],
  },
  'A form of two steps': {
    page: page(
      'Book a delivery',
      `<div id=one>${field('Order')}${field('Weight')}<button onclick="one.hidden = true; two.hidden = false">Next</button></div>
      <div id=two hidden>${field('Carrier', select('Post', 'Courier', 'Freight'))}${field('Remark')}
      <button onclick="report([Order, Weight, Carrier, Remark].map((one) => one.value), 'Delivery booked')">Book</button></div>`,
    ),
    stages: [
      [fill('Order', 'A-1003'), fill('Weight', '12'), click('Next')],
      [fill('Carrier', 'Courier', 'combobox'), fill('Remark', 'Back door'), click('Book')],
    ],
    ending: 'Delivery booked',
    received: [['A-1003', '12', 'Courier', 'Back door']],
  },
  'Approve two rows of a table': {
    page: page('Orders', orders(20, approve)),
    stages: [[click('Approve', 'button', 'A-1004'), click('Approve', 'button', 'A-1013')]],
    ending: 'Approved A-1013',
    received: ['A-1004', 'A-1013'],
  },
  'Edit a row in a dialog': {
    page: page(
      'Orders',
      orders(12, (id) => `<button onclick="Id.value = '${id}'; box.showModal()">Edit</button>`) +
        `<dialog id=box aria-label="Edit order">${form(
          ['<input type=hidden id=Id name=Id>', field('Amount'), field('Terms', select('Cash', '30 days'))],
          'Apply',
          'Order changed',
        )}</dialog>`,
    ),
    stages: [
      [click('Edit', 'button', 'A-1007')],
      [fill('Amount', '99.00'), fill('Terms', '30 days', 'combobox'), click('Apply')],
    ],
    ending: 'Order changed',
    received: [{ Id: 'A-1007', Amount: '99.00', Terms: '30 days' }],
  },
  'Remove a line, and confirm': {
    page: page(
      'Team',
      each(
        numbers(10),
        (at) => `<div class=line><span>${person(at)}</span><span>Desk ${at + 1}</span>
        <button onclick="window.line = this.parentNode; box.showModal()">Remove</button></div>`,
      ) +
        `<dialog id=box aria-label=Confirm><p>Take this person off the team?</p><button onclick="box.close()">No</button>
        <button onclick="box.close(); line.remove(); report(line.firstChild.textContent, 'Taken off the team')">Yes</button></dialog>`,
    ),
    stages: [[click('Remove', 'button', 'Gus Berg')], [click('Yes')]],
    ending: 'Taken off the team',
    received: ['Gus Berg'],
  },
  'Choose from a menu': {
    page: page(
      'Reports',
      menu('File', each(['Print', 'Export as CSV', 'Export as PDF', 'Archive'], item)) +
        menu('View', each(['Compact', 'Wide'], item)) +
        table(
          ['Month', 'Orders', 'Total'],
          numbers(6).map((at) => [`2030-0${at + 1}`, 40 + at, `${900 + at * 7}.00`]),
        ),
    ),
    stages: [[click('File')], [click('Export as CSV', 'menuitem')]],
    ending: 'Started: Export as CSV',
    received: ['Export as CSV'],
  },
  'A row of a table of 400': {
    long: true,
    page: page('Orders', orders(400, approve)),
    stages: [[click('Approve', 'button', 'A-1321')]],
    ending: 'Approved A-1321',
    received: ['A-1321'],
  },
  'A link in a list of 600': {
    long: true,
    page: page(
      'Stock',
      `<ul>${each(numbers(600), (at) => `<li><a href="#" onclick="report(${at}, 'Reserved one'); return false">Part ${7000 + at}</a></li>`)}</ul>`,
    ),
    stages: [[click('Part 7480', 'link')]],
    ending: 'Reserved one',
    received: [480],
  },
};
