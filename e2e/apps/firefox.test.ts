import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { launchFirefox } from '../twins/page-fixtures.ts';
import { workplace } from './workplace.ts';

const FORM = `<!doctype html><meta charset=utf-8><title>Booking</title><form method=post>
  <p><label>Name <input name=name></label> <label>Guests <input name=guests type=number value=1></label>
  <p><label>Day <input name=day type=date></label> <label>Hour <input name=hour type=time></label>
  <p><label>Room <select name=room><option>Attic<option>Garden room (ground floor)</select></label>
  <p><label>Meals <select name=meals multiple><option>Breakfast<option>Lunch<option>Dinner</select></label>
  <p><label><input name=cot type=checkbox> Cot</label>
  <p style="margin-top:900px"><label>Wishes <textarea name=wishes></textarea></label> <button>Book</button></form>`;

const received = [];
const server = createServer(async (request, response) => {
  if (request.method === 'POST') received.push([...new URLSearchParams(await text(request))]);
  response.writeHead(200, { 'content-type': 'text/html' }).end(FORM);
});
afterAll(() => void server.close().closeAllConnections());

const place = workplace(async ({ desktop }) => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return launchFirefox(desktop, `http://127.0.0.1:${server.address().port}/`);
});

test('Firefox: a form is filled by plain calls, and the server gets every field', async () => {
  await place.ok('wait_for', { selector: 'edit[name=Name]', timeout_ms: 30_000 });
  for (const [selector, value] of [
    ['edit[name=Name]', 'Zoë Brandt'],
    ['spinner[name=Guests]', '3'],
    ['edit[name=Day]', '2031-02-28'],
    ['edit[name=Hour]', '00:05'],
    ['combo box[name=Room]', 'Garden room'],
    ['list[name=Meals]', ['Breakfast', 'Dinner']],
    ['edit[name=Wishes]', 'Quiet\nNo feathers'],
  ])
    await place.confirmed('set_value', { selector, [Array.isArray(value) ? 'values' : 'value']: value });
  await place.confirmed('click', { selector: 'check box[name=Cot]' });
  await place.ok('click', { selector: 'button[name=Book]' });
  await expect
    .poll(() => received.flat().map((pair) => pair.join('=')))
    .toEqual([
      'name=Zoë Brandt',
      'guests=3',
      'day=2031-02-28',
      'hour=00:05',
      'room=Garden room (ground floor)',
      'meals=Breakfast',
      'meals=Dinner',
      'cot=on',
      'wishes=Quiet\r\nNo feathers',
    ]);
});
