import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';

const rows = Array.from({ length: 12 }, (_, n) => `<tr><td><a href="#${n}">Item ${n + 1}</a><td>${n * 7}`);
const page = `<!doctype html><meta charset=utf-8><title>Order Page</title><h1>Order</h1>
<p><label>Customer <input onchange="state.customer = this.value; report()"></label>
<label>Quantity <input value=1></label>
<p><label><input type=checkbox> Gift wrap</label> <label><input type=radio name=by checked> Standard</label>
<label><input type=radio name=by> Express</label> <select aria-label=Size><option>Small<option>Large</select>
<p><textarea aria-label=Notes cols=60 oninput="state.notes = this.value; report()"></textarea>
<p><button onclick="result.textContent = 'Submitted ' + state.orders.push({}); report()">Submit</button>
<p id=result>Ready<table><tr><th>Product<th>Stock${rows.join('')}</table>
<script>
  const state = { orders: [], notes: '' };
  let sent, sending;
  async function report() {
    if (sending || sent === JSON.stringify(state)) return;
    sending = true;
    await fetch('/', { method: 'POST', body: (sent = JSON.stringify(state)) });
    sending = false;
    report();
  }
  report();
</script>`;

/** An order form in Chromium, which posts its state to a server on loopback. */
export async function launchOrderPage(desktop) {
  let state;
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') state = JSON.parse(await text(request));
    response.setHeader('content-type', 'text/html').end(request.method === 'POST' ? '' : page);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address();
  const app = await desktop.launch('chromium', [
    ...['--no-sandbox', '--no-first-run', '--test-type', '--disable-background-networking'],
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--force-renderer-accessibility',
    '--window-size=900,700',
    `--user-data-dir=${path.join(desktop.home, randomUUID())}`,
    `--app=http://127.0.0.1:${port}/`,
  ]);
  return { ...app, state: async () => state, close: () => app.close().finally(() => server.close()) };
}
