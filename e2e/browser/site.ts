import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';

export const send = (value) => `fetch('/sent', { method: 'POST', body: JSON.stringify(${value}) })`;

/** One loopback server under two names, which a browser keeps in separate processes. */
export async function startSite() {
  const { outputFiles } = await build({
    entryPoints: [path.join(import.meta.dirname, '../fixtures/web-order-form.jsx')],
    bundle: true,
    minify: true,
    write: false,
    jsx: 'automatic',
  });
  const sent = [];
  const requested = [];
  /** The requests that came under the other name. */
  const elsewhere = [];
  const held = [];
  const server = createServer(async (request, response) => {
    const route = request.url.split('?')[0];
    requested.push(route);
    if (request.headers.host.startsWith('localhost')) elsewhere.push(`${request.method} ${route}`);
    if (typeof pages[route] === 'function') return pages[route](request, response);
    if (route === '/sent') sent.push(JSON.parse(await text(request)));
    if (route === '/held') return held.push(response);
    if (route === '/form.js') return response.end(outputFiles[0].text);
    if (route === '/away') return response.writeHead(302, { location: `${other}/private` }).end();
    if (route === '/report')
      return response
        .writeHead(200, { 'content-disposition': 'attachment; filename=report.txt' })
        .end('figures');
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(`<!doctype html><title>Page ${route.slice(1)}</title>${pages[route] ?? ''}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const [origin, other] = [`http://127.0.0.1:${port}`, `http://localhost:${port}`];
  const pages = {
    '/form': `<div id=form></div><script src=/form.js></script>
      <iframe title=Delivery src="${other}/delivery" style="margin:40px;border:9px solid"></iframe>`,
    '/delivery': `<body bgcolor=#ff0000><label>Street <input id=street></label>
      <button onclick="${send('{ street: street.value }')}">Deliver</button>`,
    '/private': `<body bgcolor=#ff0000><h1>Private words</h1><button onclick="${send("'private'")}">Spend</button>`,
    '/exits': `<a href=/away>Leave</a>`,
    '/dialogs': `<button onclick="alert('Saved'); ${send("'alerted'")}">Greet</button>
      <button onclick="${send("prompt('Who?')")}">Ask</button>`,
    '/links': Array.from({ length: 5000 }, (_, n) => `<a href=/link?${n}>Link ${n + 1}</a><br>`).join(''),
    '/files': `<input id=picker type=file hidden onchange="this.files[0].text().then((text) => ${send('text')})">
      <button onclick="picker.click()">Attach</button><a href=/report>Report</a>`,
    '/keys': `<script>onkeydown = onkeyup = (event) => ${send("event.type + ' ' + event.key")}</script>`,
    '/chords': `<script>const keys = []; onkeydown = ({ key, code }) => keys.push(key + ' ' + code) === 6 && ${send('keys')}</script>`,
    '/nested': `<iframe src="${other}/whisper"></iframe>`,
    '/whisper': `<iframe></iframe><script>fetch('/held').then(() => frames[0].alert('Private words'))</script>`,
    '/pointer': `<button ondblclick="${send("'double'")}" oncontextmenu="${send("'right'")}; return false">Pad</button>
      <button draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</button>
      <button style="margin:150px" ondragover="return false" ondrop="${send("event.dataTransfer.getData('text/plain')")}">Tray</button>`,
    '/busy': `<script>fetch('/held')</script>`,
    '/target': `<div style="height:900px"></div><button onclick="${send("'hit'")}" aria-label=Dot
      style="margin:50px 300px;width:8px;height:8px;padding:0;border:0;background:#00ff00"></button>
      <p style="position:relative"><button onclick="${send("'under'")}">Under</button>
      <span style="position:absolute;inset:0" onclick="${send("'cover'")}"></span></p>`,
  };
  return {
    origin,
    other,
    sent,
    requested,
    elsewhere,
    held,
    /** Adds a page, as markup or as a handler, and gives its route. */
    add(page) {
      const route = `/${Object.keys(pages).length}`;
      pages[route] = page;
      return route;
    },
    close: () => server.close().closeAllConnections(),
  };
}
