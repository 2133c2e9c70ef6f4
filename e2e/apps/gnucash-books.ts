// A GnuCash book for a small business, and what has been saved in one.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const guid = (index) => String(index + 1).padStart(32, '0');
const accounts = [
  ['Root Account', 'ROOT'],
  ['Receivable', 'RECEIVABLE', 0],
  ['Income', 'INCOME', 0],
  ['Sales', 'INCOME', 2],
  ['Services', 'INCOME', 2],
].map(
  ([name, type, parent], index) => `<gnc:account version="2.0.0">
  <act:name>${name}</act:name><act:id type="guid">${guid(index)}</act:id><act:type>${type}</act:type>
  <act:commodity><cmdty:space>CURRENCY</cmdty:space><cmdty:id>USD</cmdty:id></act:commodity>
  <act:commodity-scu>100</act:commodity-scu>
  ${parent === undefined ? '' : `<act:parent type="guid">${guid(parent)}</act:parent>`}
</gnc:account>`,
);

/** A customer who has 30 days to pay. */
export const SLOW_PAYER = `<gnc:GncBillTerm version="2.0.0">
  <billterm:guid type="guid">${guid(10)}</billterm:guid><billterm:name>Net 30</billterm:name><billterm:desc/>
  <billterm:refcount>1</billterm:refcount><billterm:invisible>0</billterm:invisible>
  <billterm:days><bt-days:due-days>30</bt-days:due-days></billterm:days>
</gnc:GncBillTerm>
<gnc:GncCustomer version="2.0.0">
  <cust:guid type="guid">${guid(11)}</cust:guid><cust:name>Slow</cust:name><cust:id>900</cust:id>
  <cust:addr version="2.0.0"/><cust:shipaddr version="2.0.0"/><cust:terms type="guid">${guid(10)}</cust:terms>
  <cust:taxincluded>USEGLOBAL</cust:taxincluded><cust:active>1</cust:active>
  <cust:discount>0/1</cust:discount><cust:credit>0/1</cust:credit>
  <cust:currency><cmdty:space>CURRENCY</cmdty:space><cmdty:id>USD</cmdty:id></cust:currency><cust:use-tt>0</cust:use-tt>
</gnc:GncCustomer>`;

/** A book with accounts, and nothing else but `more`. */
export const bookWith = (more = '') => `<?xml version="1.0" encoding="utf-8"?>
<gnc-v2 ${['gnc', 'book', 'act', 'cmdty', 'cust', 'billterm', 'bt-days'].map((name) => `xmlns:${name}="http://www.gnucash.org/XML/${name}"`).join(' ')}>
<gnc:book version="2.0.0">
<book:id type="guid">${'f'.repeat(32)}</book:id>
${accounts.join('\n')}
${more}
</gnc:book>
</gnc-v2>
`;

const entities = { amp: '&', lt: '<', gt: '>' };
const elementsIn = (xml, tag) =>
  [...xml.matchAll(new RegExp(`<${tag}(?: [^>]*)?>([^]*?)</${tag}>`, 'g'))].map(([, inner]) => inner);
const textIn = (xml, ...tags) =>
  tags
    .reduce((outer, tag) => elementsIn(outer, tag)[0] ?? '', xml)
    .replace(/&(amp|lt|gt);/g, (_, name) => entities[name]);
const amountOf = (fraction) => fraction.split('/').reduce((over, under) => over / under);

/** Its customers' names, and its invoices by number. `strayLines` belong to no invoice. */
export function savedIn(file) {
  const bytes = readFileSync(file);
  const xml = String(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes);
  const byId = (tag, id, read) => new Map(elementsIn(xml, tag).map((one) => [textIn(one, id), read(one)]));
  const customers = byId('gnc:GncCustomer', 'cust:guid', (one) => textIn(one, 'cust:name'));
  const names = byId('gnc:account', 'act:id', (one) => textIn(one, 'act:name'));
  const postings = byId('gnc:transaction', 'trn:id', (one) => ({
    date: textIn(one, 'trn:date-posted', 'ts:date').slice(0, 10),
    due: textIn(one, 'trn:slots', 'ts:date').slice(0, 10),
    memo: textIn(one, 'split:memo'),
    total: amountOf(
      textIn(elementsIn(one, 'trn:split').find((split) => split.includes(guid(1))) ?? '', 'split:value'),
    ),
  }));
  const entries = elementsIn(xml, 'gnc:GncEntry').sort((a, b) =>
    textIn(a, 'entry:entered').localeCompare(textIn(b, 'entry:entered')),
  );
  const invoices = elementsIn(xml, 'gnc:GncInvoice').map((one) => ({
    invoice: textIn(one, 'invoice:id'),
    customer: customers.get(textIn(one, 'invoice:owner', 'owner:id')),
    ...postings.get(textIn(one, 'invoice:posttxn')),
    lines: entries
      .filter((entry) => textIn(entry, 'entry:invoice') === textIn(one, 'invoice:guid'))
      .map((entry) => ({
        description: textIn(entry, 'entry:description'),
        account: `Income:${names.get(textIn(entry, 'entry:i-acct'))}`,
        quantity: amountOf(textIn(entry, 'entry:qty')),
        price: amountOf(textIn(entry, 'entry:i-price')),
      })),
  }));
  return {
    customers: [...customers.values()].sort(),
    invoices: invoices.sort((a, b) => a.invoice.localeCompare(b.invoice)),
    postings: postings.size,
    strayLines: entries.filter((entry) => !textIn(entry, 'entry:invoice')).length,
  };
}
