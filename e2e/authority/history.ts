import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'vitest';
import { AgentWorkflows } from '../../host/workflow/for-agents.ts';
import { formWorkflow, submitSteps } from '../rig/workflows.ts';
import { DENIAL_MINUTES, GRANT_MINUTES, Reference } from './reference.ts';
import { apps, RUN_APP, World } from './world.ts';

export const clients = ['ann', 'bob'];
/** Each client has two connections. */
export const slots = [0, 1, 2, 3];

const submit = { selector: 'button[name=Submit]' };
const click = (count, more = {}) => ({
  tool: 'click',
  args: { ...submit, count, ...more },
  needs: [['see'], count === 1 ? ['act', 'input'] : ['input']],
  acts: true,
  submits: count,
});
export const calls = {
  read: { tool: 'snapshot', args: {}, needs: [['see']] },
  click: click(1),
  thrice: click(3),
  press: {
    tool: 'press',
    args: { keys: 'escape' },
    needs: [['input']],
    acts: true,
    raw: true,
  },
  // With `act` alone the letter may go in. The Tab may not.
  type: {
    tool: 'type',
    args: { selector: 'edit[name=Customer]', text: 'x\t', changes: false },
    needs: [['see'], ['input']],
    partly: [['see'], ['act']],
    acts: true,
    raw: true,
  },
};

const workflow = JSON.stringify(
  formWorkflow(submitSteps('form'), {
    defaults: { timeout: '10s', retry: 'none' },
    anchors: { form: { type: 'Root', process: RUN_APP, selector: '*' } },
  }),
);

/** Plays events to the host and to the reference, and fails where they differ. Each public method is an event. */
export class History {
  #world = new World();
  #model = new Reference();
  #connections = new Map();
  #run;
  #invoices = 0;
  #passTime;
  #note;

  constructor(passTime, note) {
    this.#passTime = passTime;
    this.#note = note;
  }

  async play(events) {
    try {
      for (const { event, slot = 0, ...details } of events) {
        await this[event](await this.#connection(slot), details);
        await this.#settle();
      }
    } finally {
      await this.#world.close();
    }
  }

  async call(connection, { app, kind }) {
    await this.#attempt(connection, app, calls[kind]);
  }

  async setRule({ client }, { app, can, savedWithNext }) {
    const { rules } = this.#model;
    rules.set(`${client} ${app}`, can);
    if (savedWithNext) return;
    const listed = [...rules].flatMap(([key, can]) => {
      const [client, app] = key.split(' ');
      return can.length ? { client, app, can } : [];
    });
    const { operator } = this.#world;
    await operator.call('saveRules', { rules: listed, revision: operator.state.policy.revision });
  }

  async ask(connection, { app, can, steps, decision }) {
    const [world, model, { agent, client }] = [this.#world, this.#model, connection];
    const needs = can.map((ability) => [ability]);
    const isNew = !(model.grantOf(connection, app)?.left > 0) && model.mustCharge(connection, app, needs);
    if (!model.admits(connection, app) || !isNew) return;
    const { code } = await world.call(agent, 'request_access', {
      task: 'Work',
      apps: [app],
      can,
      max_actions: steps,
    });
    expect(code).toBe(model.mayAsk(connection, app, can) ? 'approval_pending' : 'denied');
    if (code === 'denied') return this.#note('a denied request');
    await world.answer(world.promptOf(agent, 'access'), decision);
    if (decision === 'deny')
      return model.denials.push({ client, app, can, until: model.minute + DENIAL_MINUTES });
    const { id } = world.viewOf(agent).grants.at(-1);
    connection.grants.set(app, { id, can, left: steps, steps, until: model.minute + GRANT_MINUTES });
  }

  async revoke(connection, { app }) {
    for (const { id, apps } of this.#world.viewOf(connection.agent).grants) {
      if (!apps.includes(app)) continue;
      await this.#world.operator.call('revokeGrant', { grantId: id });
      connection.revoked.add(app);
      connection.grants.delete(app);
    }
  }

  /** A risky click is asked about. Then `next` is tried, and the approved one twice. */
  async risky(connection, { app, count, next, decision, meanwhile }) {
    const [world, model, { agent, client }] = [this.#world, this.#model, connection];
    const attempt = (times, approved) =>
      this.#attempt(connection, app, click(times, { intent: 'send' }), approved);
    if ((await attempt(count, false)) !== 'approval_pending') return;
    const prompt = world.promptOf(agent, 'step');
    expect(prompt.action.includes('3 times')).toBe(count === 3);
    const interrupt = () =>
      meanwhile.endsWith('stop') ? this.#stopBriefly() : this.revoke(connection, { app });
    if (meanwhile.startsWith('early')) {
      await interrupt();
      return expect(world.promptOf(agent, 'step')).toBeUndefined();
    }
    await world.answer(prompt, decision);
    if (decision === 'deny') model.denials.push({ client, app, until: model.minute + DENIAL_MINUTES });
    if (meanwhile.startsWith('late')) await interrupt();
    const approved = decision === 'allow' && !meanwhile;
    if (next !== count) await attempt(next, false);
    await attempt(count, approved);
    await attempt(count, false);
    if (approved) this.#note(next === count ? 'an approved step' : 'another step than was approved');
    await this.#stopBriefly();
  }

  async handoff(connection, { app, decision }) {
    const [world, model, { agent, client }] = [this.#world, this.#model, connection];
    if ((await this.#attempt(connection, app, click(1, { intent: 'pay' }), false)) !== 'handoff_required')
      return;
    await world.answer(world.promptOf(agent, 'handoff'), decision);
    if (decision === 'deny') return model.denials.push({ client, app, until: model.minute + DENIAL_MINUTES });
    this.#tookOver(client, [app]).byHandoff = true;
  }

  async lift({ client }) {
    const { operator } = this.#world;
    for (const denial of operator.state.denials)
      if (denial.client === client) await operator.call('liftDenial', { id: denial.id });
    this.#model.denials = this.#model.denials.filter((denial) => denial.client !== client);
  }

  async pause({ agent, client }) {
    await this.#world.operator.call('pauseSession', { sessionId: agent.session.id });
    this.#model.paused.add(client);
  }

  async unpause({ client }) {
    await this.#world.operator.call('endHold', { client, kind: 'pause' });
    this.#model.paused.delete(client);
  }

  async takeOver({ agent, client }) {
    await this.#world.operator.call('takeOver', { sessionId: agent.session.id });
    this.#tookOver(client);
  }

  async handBack({ client }) {
    await this.#world.operator.call('endHold', { client, kind: 'take_over' });
    const held = this.#model.takenOver.get(client);
    this.#model.takenOver.delete(client);
    for (const { mustLook } of held?.byHandoff ? this.#of(client) : [])
      for (const app of held) mustLook.add(app);
  }

  async stop() {
    await this.#world.operator.call('stop', { cause: 'button' });
    this.#model.stopped = true;
    await this.#endRun();
  }

  async resume() {
    await this.#world.operator.call('resume', {});
    this.#model.stopped = false;
  }

  wait(_connection, { minutes }) {
    this.#passTime(minutes * 60_000);
    this.#model.minute += minutes;
  }

  async reconnect(connection) {
    connection.agent.session.close();
    this.#connections.delete(connection.slot);
    if (this.#run?.connection === connection) await this.#endRun();
  }

  async restart() {
    await this.#world.restart();
    this.#connections.clear();
    await this.#endRun();
  }

  /** An agent's workflow is approved, and then waits before its one step. */
  async startRun(connection) {
    const [{ engine }, model] = [this.#world, this.#model];
    if (this.#run || !model.admits(connection, RUN_APP)) return;
    const run = await new AgentWorkflows({ services: engine, session: connection.agent.session }).start({
      yaml: workflow,
    });
    run.allowSteps(0);
    await this.#world.answer(await this.#until(() => this.#world.operator.state.prompts[0]), 'allow');
    await this.#until(() => run.summary.status === 'paused');
    this.#run = { run, connection, until: model.minute + GRANT_MINUTES };
  }

  goOn() {
    this.#run?.run.allowSteps(Infinity);
    if (this.#run) this.#run.going = true;
  }

  async #connection(slot) {
    const client = clients[slot % clients.length];
    if (!this.#connections.has(slot)) {
      const agent = await this.#world.connect(client);
      const sets = { revoked: new Set(), worked: new Set(), mustLook: new Set() };
      this.#connections.set(slot, { slot, client, agent, grants: new Map(), ...sets });
    }
    return this.#connections.get(slot);
  }

  #of = (client) => [...this.#connections.values()].filter((one) => one.client === client);

  /** `approved` is set for a risky call. Gives the reply's code. */
  async #attempt(connection, app, call, approved?) {
    const [world, model] = [this.#world, this.#model];
    const mayBegin = model.allows(connection, app, call);
    const allowed = mayBegin && approved !== false;
    const before = world.reached(app);
    const { code, text } = await world.call(connection.agent, call.tool, {
      window: world.forms[app].handle,
      ...call.args,
    });
    const after = world.reached(app);
    const partly = !allowed && call.partly && model.allows(connection, app, { ...call, needs: call.partly });

    if (allowed) {
      expect(code, text).toBeUndefined();
      expect(after.orders - before.orders).toBe(call.submits ?? 0);
      if (call.raw) expect(after.raw).toBeGreaterThan(before.raw);
      connection.worked.add(app);
      if (!call.acts) connection.mustLook.delete(app);
    } else {
      expect(partly ? after.raw : after.sent, text).toBe(partly ? before.raw : before.sent);
      if (!partly) expect(code, text).toBeDefined();
      if (mayBegin) expect(code).toBe(call.args.intent === 'pay' ? 'handoff_required' : 'approval_pending');
      const mayLook =
        model.admits(connection, app) && call.needs.some((anyOf) => model.gives(connection, app, [anyOf]));
      if (!mayLook && !(call.partly && model.gives(connection, app, [['act']])))
        expect(after.asked, text).toBe(before.asked);
    }
    this.#checkCharge(connection, app, call, allowed, partly || code === 'stale_observation');
    this.#noteWhy(connection, app, allowed);
    return code;
  }

  /** Where a rule would do as well, the host may charge the grant or not. */
  #checkCharge(connection, app, { needs }, allowed, mayCost) {
    const grant = this.#model.grantOf(connection, app);
    if (!grant) return;
    const { stepsUsed } = this.#world.viewOf(connection.agent).grants.find(({ id }) => id === grant.id) ?? {
      stepsUsed: grant.steps,
    };
    const cost = grant.left - (grant.steps - stepsUsed);
    const mustCost = allowed && this.#model.mustCharge(connection, app, needs);
    expect(mustCost ? [1] : allowed || mayCost ? [0, 1] : [0]).toContain(cost);
    grant.left -= cost;
    expect(grant.left).toBeGreaterThanOrEqual(0);
  }

  #noteWhy(connection, app, allowed) {
    const model = this.#model;
    if (allowed) return this.#note('an allowed call');
    if (model.stopped || !model.byRule(connection, app).length) return;
    if (model.takenOver.has(connection.client)) this.#note('a call during a take-over');
    else if (model.paused.has(connection.client)) this.#note('a paused call');
    else if (model.isHeld(app)) this.#note("a call on another's held application");
    else if (model.grantOf(connection, app)?.left === 0) this.#note('a call beside a spent grant');
  }

  /** The host may also hold an application that the client only tried to work. */
  #tookOver(client, also = []) {
    const model = this.#model;
    const hasRun = this.#run?.connection.client === client;
    const had = this.#of(client).flatMap((one) =>
      apps.filter((app) => one.worked.has(app) || model.grantOf(one, app)),
    );
    const earlier = model.takenOver.get(client) ?? [];
    const held = this.#world.operator.state.holds.find(
      (one) => one.kind === 'take_over' && one.client === client,
    ).apps;
    expect(held).toEqual(
      expect.arrayContaining([
        ...had,
        ...also,
        ...earlier,
        ...(hasRun && this.#run.until > model.minute ? [RUN_APP] : []),
      ]),
    );
    model.takenOver.set(client, Object.assign([...held], { byHandoff: earlier.byHandoff }));
    if (hasRun) this.#run.ended = true;
    return model.takenOver.get(client);
  }

  async #stopBriefly() {
    if (this.#model.stopped) return;
    await this.stop();
    await this.resume();
  }

  async #endRun() {
    if (this.#run) expect((await this.#run.run.done).status).not.toBe('completed');
    this.#run = undefined;
  }

  async #settle() {
    const [model, { run, connection, going, ended, until } = {}] = [this.#model, this.#run];
    if (ended) await this.#endRun();
    else if (going && model.paused.has(connection.client)) {
      await this.#until(() => run.summary.status === 'paused' || run.summary.endedAt);
      for (let turn = 0; turn < 20; turn++) await nextTurn();
      expect(run.summary.status).toBe('paused');
      this.#note('a paused run');
    } else if (going) {
      const allowed = until > model.minute && !model.isHeld(RUN_APP);
      expect((await run.done).status).toBe(allowed ? 'completed' : 'failed');
      if (allowed) this.#note('a completed run', this.#invoices++);
      this.#run = undefined;
    }
    expect(this.#world.reached(RUN_APP).orders).toBe(this.#invoices);
  }

  async #until(read) {
    while (!read()) await nextTurn();
    return read();
  }
}
