import { CANARY } from '../../native/mock/order-form-spec.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { launchChromium, waitFor } from './workplace.ts';

const PAGE = `<!doctype html><meta charset=utf-8><title>Form</title>
  <input aria-label=Customer oninput="document.title = this.value"><input aria-label=Quantity>
  <input aria-label=Password type=password value=${CANARY}>`;

export const launchPage = async (place, env = {}) =>
  launchChromium(place.desktop, `--app=file://${await place.write('form.html', PAGE)}`, env);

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
