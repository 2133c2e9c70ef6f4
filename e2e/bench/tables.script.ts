// `npm run bench:tables`: how the time of ExtractTable grows with its rows, in GTK, Qt and AG Grid. ROWS=500 is quicker.
import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { expect, test } from '@playwright/test';
import { serveHost } from '../rig/agent.ts';
import { extract, launchStock, runOn } from '../tables/rig.ts';
import { stockHeaders, stockRows } from '../tables/stock-rows.ts';
import { openPage } from '../twins/page-fixtures.ts';

const ROWS = Number(process.env.ROWS ?? 10_000);
const MOST_GROWTH = 12;

test('ten times the rows take at most twelve times as long', async () => {
  test.setTimeout(60 * 60_000);
  const page = await openPage('cdp', 'tables');
  const host = await serveHost({
    env: page.desktop.env,
    home: page.home,
    allow: [{ app: '*', can: ['see', 'act'] }],
  });
  const inToolkit = (toolkit) => async (count) => {
    const app = await launchStock(page.desktop, toolkit, stockRows(count), ['stock']);
    return { process: `stock-${toolkit}`, selector: '>> [name=Stock]', close: app.close };
  };
  const tables = {
    async 'AG Grid'(count) {
      await page.fixture.show(`grid of ${count}`);
      return { process: 'chromium', selector: '>> [role=data grid]', close() {} };
    },
    GTK: inToolkit('gtk'),
    Qt: inToolkit('qt'),
  };

  /** By the run's own log, so that starting the command does not count. */
  async function secondsFor(open, count) {
    const { process, selector, close } = await open(count);
    const { outputs, error, log } = await runOn(host, { process }, [extract(selector)]);
    await close();
    expect(error).toBeUndefined();
    expect(outputs.rows).toEqual({ headers: stockHeaders, rows: stockRows(count) });
    const timeOf = (words) =>
      Date.parse(new RegExp(`^\\[(\\S+)\\].*${words}`, 'm').exec(readFileSync(log, 'utf8'))[1]);
    return (timeOf('extract\\[') - timeOf('action: ExtractTable')) / 1000;
  }
  try {
    const results = [];
    for (const [table, open] of Object.entries(tables)) {
      await secondsFor(open, 50);
      const [few, many] = [await secondsFor(open, ROWS / 10), await secondsFor(open, ROWS)];
      results.push({
        table,
        [`${ROWS / 10} rows, s`]: few,
        [`${ROWS} rows, s`]: many,
        growth: Number((many / few).toFixed(1)),
      });
    }
    console.table(results);
    console.log(`load: ${loadavg()[0].toFixed(1)}`);
    expect(results.filter(({ growth }) => growth > MOST_GROWTH)).toEqual([]);
  } finally {
    await host.close();
    await page.close();
  }
});
