import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Engine } from '../../host/engine.ts';
import { callTool, openAgent } from '../../host/mcp/agent.ts';
import { createOperator } from '../../host/operator/index.ts';
import { MockDesktop } from '../../native/mock/index.ts';

export const apps = ['orders', 'ledger'];
/** Only workflows work this one. */
export const RUN_APP = 'invoices';

/** The real host on the mock desktop, with a count of what reaches each application. */
export class World {
  home = mkdtempSync(path.join(tmpdir(), 'deskhand-test-'));
  desktop = new MockDesktop();
  forms = Object.fromEntries(
    [...apps, RUN_APP].map((app) => [app, this.desktop.openOrderForm({ app, rows: 1 })]),
  );
  #driverCalls = new Map();
  engine;
  operator;

  constructor() {
    const driverFor = this.desktop.driverFor.bind(this.desktop);
    this.desktop.driverFor = (window, signal) => {
      const { app } = window.process;
      this.#driverCalls.set(app, (this.#driverCalls.get(app) ?? 0) + 1);
      return driverFor(window, signal);
    };
    // Each key shows, so that no call waits to see whether anything follows.
    let keys = 0;
    this.desktop.afterChunk = () => {
      const form = Object.values(this.forms).find(({ info }) => info.active);
      form?.control('Notes').buffer.replace(String(++keys));
      form?.changed('value');
    };
    this.#start();
  }

  #start() {
    this.engine = new Engine({ home: this.home, desktop: this.desktop, promptWaitMs: 0 });
    this.engine.authority.protection.addConsole([1]);
    this.operator = createOperator(this.engine);
  }

  async restart() {
    await this.engine.close();
    this.#start();
  }

  async close() {
    await this.engine.close();
    rmSync(this.home, { recursive: true, force: true });
  }

  connect = (client) => openAgent(this.engine, { client, toolSet: 'deskhand', env: {} });

  reached(app) {
    const { state } = this.forms[app];
    // Giving the person back their window and pointer, which may come late, is not an agent's input.
    const log = this.forms[app].log.filter(
      ({ kind, event }) => kind !== 'operation' && event?.type !== 'move',
    );
    return {
      asked: this.#driverCalls.get(app) ?? 0,
      sent: log.length,
      raw: log.filter(({ kind }) => kind === 'input').length,
      orders: state.orders.length,
    };
  }

  /** A call that is held up by a pause is given up, as an agent's would be in the end. */
  async call(agent, tool, args) {
    const giveUp = new AbortController();
    const onLog = (line) => line.startsWith('paused') && void nextTurn().then(() => giveUp.abort());
    const { text, isError } = await callTool(agent, tool, args, { signal: giveUp.signal, onLog });
    return { text, code: isError ? /^\w+/.exec(text)[0] : undefined };
  }

  viewOf = ({ session }) => this.operator.state.sessions.find(({ sessionId }) => sessionId === session.id);

  promptOf = ({ session }, kind) =>
    this.operator.state.prompts.findLast(
      (prompt) => prompt.from.sessionId === session.id && prompt.kind === kind,
    );

  answer = (prompt, decision) => this.operator.call('answerPrompt', { id: prompt.id, decision });
}
