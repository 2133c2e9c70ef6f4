import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { CANARY } from '../../native/port/order-form-spec.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { launchChromium, waitFor } from './workplace.ts';

const PAGE = `<!doctype html><meta charset=utf-8><title>Form</title>
  <input aria-label=Customer oninput="document.title = this.value"><input aria-label=Quantity>
  <input aria-label=Password type=password value=${CANARY}>`;

/** From a server that lasts for one test: a page from a file would need `exec`. */
export async function launchPage(place, env = {}) {
  const server = createServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end(PAGE),
  );
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return launchChromium(place.desktop, `--app=http://127.0.0.1:${server.address().port}/`, env);
}

/** Opens, for one test, a form with a Customer and a Password. Gives a way to ask the application for the Customer. */
export async function borrowForm(place, toolkit) {
  const isPage = toolkit === 'chromium';
  const app = await place.borrow(isPage ? launchPage(place) : launchOrderForm(place.desktop, toolkit));
  await place.steps(waitFor('edit[name^=Customer]'));
  return async () =>
    isPage
      ? (await place.desktop.run('xdotool', 'getwindowname', String(app.window))).trim()
      : (await app.state()).customer;
}
