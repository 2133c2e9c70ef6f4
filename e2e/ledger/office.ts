import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Engine } from '../../host/engine.ts';
import { createOperator } from '../../host/operator/index.ts';
import { startOrder } from '../../host/workflow/command-line-run.ts';
import { MockDesktop } from '../../native/mock/index.ts';
import { writePolicy } from '../rig/agent.ts';
import { at, formWorkflow, step } from '../rig/workflows.ts';

/** The real host, and a form that notes every press of Submit and turns down an amount of "bad". */
export class Office {
  folder = mkdtempSync(path.join(tmpdir(), 'deskhand-test-'));
  home = path.join(this.folder, 'home');
  workflow = path.join(this.folder, 'entry.json');
  desktop = new MockDesktop();
  form = this.desktop.openOrderForm({ rows: 1 });
  header = 'no,customer,amount';
  presses = [];
  engine;
  operator;
  #edits = 0;

  constructor() {
    writePolicy(this.home, [{ app: 'order-form', can: ['see', 'act'], actions_per_minute: 100_000 }]);
    this.editWorkflow();
    this.form.control('Submit').onInvoke = () => {
      const { customer } = this.form.state;
      this.presses.push(customer);
      if (customer.endsWith('bad')) this.form.openDialog('Error', 'That is not a number.', { OK() {} });
    };
    this.#open();
  }

  editWorkflow() {
    const steps = [
      step({ type: 'SetValue', ...at('Customer'), value: '{param.customer} {param.amount}' }),
      step({ type: 'Invoke', ...at('Submit') }, { once: true }),
    ];
    const params = [{ name: 'customer' }, { name: 'amount' }];
    const more = {
      params,
      description: `edit ${this.#edits++}`,
      defaults: { timeout: '20s', retry: 'none' },
    };
    writeFileSync(this.workflow, JSON.stringify(formWorkflow(steps, more)));
  }

  async start(name, lines, more) {
    const file = path.join(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, [this.header, ...lines].join('\n'));
    const each = { file, key: 'no', results: `${file}.results.csv`, ...more };
    const order = {
      file: this.workflow,
      params: {},
      env: {},
      cwd: this.folder,
      client: 'cli',
      unattended: true,
      each,
    };
    return (await startOrder(this.engine, order, () => {})).done;
  }

  /**
   * Stops, or kills, the host at the `count`-th thing that it asks of the application. A kill keeps the home as it is
   * at that instant, and lets nothing further reach the application. The function that it gives ends the episode.
   */
  interrupt(how, count) {
    const { desktop, engine, home } = this;
    const { driverFor } = desktop;
    const asLeft = `${home}.killed`;
    let isKilled = false;
    const tick = () => {
      if (--count !== 0) return;
      if (how === 'kill') cpSync(home, asLeft, { recursive: true });
      isKilled = how === 'kill';
      engine.authority.stop.pull('button');
    };
    desktop.driverFor = (...asked) => (tick(), driverFor.apply(desktop, asked));
    const unsubscribe = desktop.subscribe(({ type }) => type === 'controls' && tick());
    return async () => {
      desktop.driverFor = driverFor;
      unsubscribe();
      if (isKilled) {
        await engine.close();
        rmSync(home, { recursive: true });
        cpSync(asLeft, home, { recursive: true });
        rmSync(asLeft, { recursive: true });
        this.#open();
      }
      await this.operator.call('resume', {});
      // As the person would, before they go on.
      for (const dialog of count <= 0 ? this.form.owned : []) dialog.close();
      return isKilled;
    };
  }

  async close() {
    await this.engine.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  #open() {
    this.engine = new Engine({ home: this.home, desktop: this.desktop });
    this.operator = createOperator(this.engine);
  }
}
