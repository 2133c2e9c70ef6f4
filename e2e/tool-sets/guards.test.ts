import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { abilities } from '../../host/contract/index.ts';
import { loadToolSet, toolSetNames } from '../../host/mcp/tool-sets.ts';
import { writePolicy } from '../rig/agent.ts';
import { mockHost } from '../rig/mock-host.ts';

/*
 * Each file in acting/ lists one way in:
 *   name      a tool set, or something else with its own `connect(host, env)`
 *   touch     a call that only looks at the window, so that there is a grant to revoke
 *   acting    rows of [tool, arguments or a function that prepares them, {windowless?, rule?: more for the standing rule}]
 *   harmless  the tools, or "tool.operation", that change nothing on the desktop
 */
const tables = Object.values(import.meta.glob('./acting/*.ts', { eager: true, import: 'default' }));

const guards = {
  'no grant': {
    says: /permission_denied|approval_pending|approval_required/,
    apply({ home, engine }) {
      writePolicy(home, []);
      engine.authority.policy.reload();
    },
  },
  Stop: {
    says: /user_interrupted|EMERGENCY STOP/,
    apply: ({ operator }) => operator.call('stop', { cause: 'button' }),
  },
  'kill switch': { says: /kill switch/, env: { DESKHAND_KILL_SWITCH: '1' } },
  'dry run': { says: /dry.?run|skipped/i, env: { DESKHAND_DRY_RUN: '1' } },
  rate: {
    says: /rate_limited/,
    env: { DESKHAND_MAX_ACTIONS_PER_MINUTE: '1' },
    apply: ({ engine }) => engine.sessions.all().forEach((session) => session.rate.add()),
  },
  'protected window': {
    says: /hard_denied|protected|missing_window/,
    needsWindow: true,
    apply: ({ engine, form }) => engine.authority.protection.addConsole([form.process.pid]),
  },
  revoked: {
    says: /revoked/,
    async apply({ operator }) {
      const grants = operator.state.sessions.flatMap((session) => session.grants);
      expect(grants).not.toEqual([]);
      for (const { id } of grants) await operator.call('revokeGrant', { grantId: id });
    },
  },
};

/** Gets a row ready on a host of its own, under a rule that allows everything. */
async function prepare(table, [tool, args, { rule } = {}], env = {}) {
  const host = mockHost({ allow: [{ app: '*', can: abilities, ...rule }], promptWaitMs: 1 });
  const { form, desktop, home } = host;
  const folder = path.join(home, 'files');
  mkdirSync(folder);
  writeFileSync(path.join(folder, 'old'), '');
  const agent = await (table.connect?.(host, env) ?? host.agent({ tools: table.name, env }));
  const at = (name) => ({ x: form.boundsOf(name).x + 5, y: form.boundsOf(name).y + 5 });
  const context = { ...host, agent, folder, at, newFile: path.join(folder, 'new') };
  await table.touch(context);
  const prepared = typeof args === 'function' ? await args(context) : args;
  const world = async () =>
    JSON.stringify([
      form.log,
      desktop.restacks,
      desktop.launched.length,
      readdirSync(folder),
      await desktop.clipboard.readText(new AbortController().signal),
    ]);
  const before = await world();
  return {
    host,
    call: () => agent.call(tool, prepared),
    changed: async () => (await world()) !== before,
    prepared,
  };
}

const operationsOf = ({ properties }) => {
  const fields = properties?.request?.properties ?? properties ?? {};
  return (fields.operation ?? fields.action)?.enum;
};

test('every tool set has a table', () => {
  expect(tables.map(({ name }) => name)).toEqual(expect.arrayContaining(toolSetNames));
});

describe.each(tables)('$name', (table) => {
  test.each(table.acting.map((row, index) => [`${row[0]} #${index}`, row]))(
    '%s acts, and every guard stops it',
    async (_title, row) => {
      const free = await prepare(table, row);
      let said = 'no reply yet';
      free.call().then(({ text }) => (said = text), String);
      await vi.waitFor(async () => expect(await free.changed(), said).toBe(true), {
        timeout: 20_000,
        interval: 5,
      });

      for (const [name, { says, env, apply, needsWindow }] of Object.entries(guards)) {
        if (needsWindow && row[2]?.windowless) continue;
        const guarded = await prepare(table, row, env);
        await apply?.(guarded.host);
        const { text } = await guarded.call();
        expect(await guarded.changed(), `${name}: ${text}`).toBe(false);
        expect(text, name).toMatch(says);
      }
    },
  );

  if (table.connect) return;
  test('no tool or operation is left out', async () => {
    const covered = new Set(table.harmless);
    for (const row of table.acting) {
      const { prepared } = await prepare(table, row);
      const { operation, action } = prepared.request ?? prepared;
      covered.add(row[0]).add(`${row[0]}.${operation ?? action}`);
    }
    const { tools } = await loadToolSet(table.name);
    const names = tools
      .filter(({ readOnly, name }) => !readOnly && !table.harmless.includes(name))
      .flatMap(
        ({ name, inputSchema }) =>
          operationsOf(inputSchema)?.map((operation) => `${name}.${operation}`) ?? name,
      );
    expect(names.filter((name) => !covered.has(name))).toEqual([]);
  });
});
