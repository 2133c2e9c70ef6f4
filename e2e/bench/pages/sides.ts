// The two sides of the benchmark. Each knows only what its own replies have shown, and pays for every one.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { findProgram } from '../../../native/linux/programs.ts';
import { testFlags } from '../../browser/chromium.ts';
import { agentOn } from '../../rig/agent.ts';
import { peerFile } from '../peers/install.mjs';

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

class Side {
  replies = [];

  async call(tool, args = {}) {
    const { text } = await this.send(tool, args);
    if (process.env.DESKHAND_BENCH_SHOW) console.log(`>> ${tool} ${JSON.stringify(args)}\n${text}`);
    this.replies.push(text);
    return text;
  }

  get bytes() {
    return Buffer.byteLength(this.replies.join(''));
  }

  /** From the latest reply that has it. In a row, it is the first such control after the row's words. */
  refOf({ role, name, row }) {
    const label = `${this.roleOf(role)} "${escaped(name)}"`;
    const pattern = new RegExp(`(e\\d+) ${label}|${label}[^\\n|]*?\\[ref=(\\w+)\\]`);
    for (const reply of this.replies.toReversed()) {
      const from = row ? reply.lastIndexOf(row) : 0;
      const ref = from >= 0 && pattern.exec(reply.slice(from))?.slice(1).join('');
      if (ref) return ref;
    }
  }

  async work({ long, stages, ending }) {
    if (!long) await this.snapshot();
    for (const steps of stages) {
      const unseen = () => steps.filter((step) => !this.refOf(step));
      if (unseen().length) await this.search(unseen().map(({ name, row }) => row ?? name));
      for (const step of unseen()) await this.lookCloser(step);
      await this.act(steps.map((step) => ({ ...step, ref: this.refOf(step) })));
    }
    if (!this.replies.at(-1).includes(ending)) await this.awaitWords(ending);
    if (!this.replies.at(-1).includes(ending)) throw new Error(`It never saw "${ending}".`);
  }
}

const ourRoles = {
  textbox: 'edit',
  combobox: 'combo box',
  checkbox: 'check box',
  link: 'hyperlink',
  menuitem: 'menu item',
};

export class Deskhand extends Side {
  constructor(agent, window) {
    super();
    this.send = (tool, args) => agent.ok(tool, { window, ...args });
  }

  roleOf = (role) => ourRoles[role] ?? role;
  open = (url) => this.send('browser', { action: 'navigate', url });
  snapshot = () => this.call('snapshot', { view: 'compact' });
  plainSnapshot = () => this.call('snapshot');
  lookCloser = () => this.snapshot();
  awaitWords = (text) => this.call('wait_for', { text });
  click = (ref) => this.call('click', { ref });

  async search(texts) {
    for (const text of texts) await this.call('find', { text });
  }

  act(actions) {
    const steps = actions.map(({ ref, value }) => ({
      tool: value === undefined ? 'click' : 'set_value',
      ref,
      value,
    }));
    const [{ tool, ...only }] = steps;
    return steps.length > 1 ? this.call('batch', { steps }) : this.call(tool, only);
  }
}

/** It is never made to read the snapshot files that its actions link to: a search is smaller. */
export class Playwright extends Side {
  static async start({ env, home }) {
    const config = path.join(home, 'playwright-mcp.json');
    const launchOptions = { executablePath: findProgram('chromium', env), headless: false, args: testFlags };
    writeFileSync(
      config,
      JSON.stringify({ browser: { browserName: 'chromium', isolated: true, launchOptions } }),
    );
    const client = new Client({ name: 'Benchmark', version: '1.0.0' });
    const args = [peerFile('@playwright/mcp', 'cli.js'), '--config', config];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: home }));
    const { ok: send, close } = agentOn(client);
    return Object.assign(new Playwright(), { send, close: () => send('browser_close').finally(close) });
  }

  roleOf = (role) => role;
  open = (url) => this.send('browser_navigate', { url });
  snapshot = () => this.call('browser_snapshot');
  plainSnapshot = this.snapshot;
  search = (texts) =>
    this.call('browser_find', { regex: texts.map((text) => `\\b${escaped(text)}\\b`).join('|') });
  awaitWords = (text) => this.call('browser_find', { text });
  click = (target) => this.call('browser_click', { target });

  /** The row around what its search found, and failing that the page. */
  lookCloser({ row }) {
    const found = this.replies.at(-1);
    const target =
      row && [...found.slice(0, found.lastIndexOf(row)).matchAll(/- row .*?\[ref=(\w+)\]/g)].at(-1)?.[1];
    return this.call('browser_snapshot', { target });
  }

  async act(actions) {
    const fields = actions
      .filter(({ value }) => value !== undefined)
      .map(({ ref, name, role, value }) => ({ target: ref, name, type: role, value: String(value) }));
    if (fields.length) await this.call('browser_fill_form', { fields });
    for (const { ref, value } of actions) if (value === undefined) await this.click(ref);
  }
}
