import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { writePolicy } from '../../../e2e/rig/agent.ts';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { abilities, originsWithin } from '../../contract/index.ts';
import { Grant } from '../grant.ts';
import { withRules } from './policy-edit.ts';
import { parsePolicy } from './policy-file.ts';
import { raisesCeiling } from './pixel-ceilings.ts';
import { RuleSet, widens } from './rules.ts';

const allowanceFor = (rules, ...reach) => new RuleSet(rules).allowance(...reach);

const can = fc.uniqueArray(fc.constantFrom(...abilities), { minLength: 1 });
const rulesWith = (name) =>
  fc.array(
    fc.record(
      {
        app: name,
        can,
        client: name,
        actions_per_minute: fc.integer({ min: 1, max: 300 }),
        record: fc.boolean(),
      },
      { requiredKeys: ['app', 'can'], noNullPrototype: true },
    ),
    { maxLength: 4 },
  );

describe('the file', () => {
  test.each([
    ['version: 1\nallow:\n  - app: a\n    can: [see, fly]\n', 4, /can\.1/],
    ['version: 1\nallow:\n  - app: a\n    cann: [see]\n', 4, /"cann"/],
    ['version: 1\nallow:\n  - app: a\n    can: [see\n', 5, /./],
    ['version: 1\nallow:\n  - app: a\n    app: b\n    can: [see]\n', 4, /unique/],
    ['# rules\nversion: 2\nfuture: true\n', 2, /newer Deskhand/],
    ['allow: []\n', 1, /version: 1/],
    ['version: 1\nallow:\n  - {app: a, can: [see]}\n  - app: *\n    can: [see]\n', 4, /./],
  ])('%j is named by line and allows nothing', (text, line, message) => {
    expect(parsePolicy(text)).toMatchObject({
      rules: [],
      problem: { line, message: expect.stringMatching(message) },
    });
  });

  test('any text gives rules or a problem', () => {
    const pieces = fc.array(
      fc.constantFrom(
        'version: 1',
        'allow:',
        '\n',
        '  - ',
        'app: a',
        '[',
        '*a',
        '&a ',
        '"',
        '\t',
        '<<: ',
        '---',
      ),
    );
    fc.assert(fc.property(pieces, (parts) => parsePolicy(parts.join('')).rules.length === 0));
  });

  test('any names survive a save as text', () => {
    const name = fc
      .oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('*', 'null', '1', 'a: b', '*x', 'a\nb'))
      .map((text) => text.trim() || 'x');
    fc.assert(
      fc.property(rulesWith(name), rulesWith(name), (first, second) => {
        const rules = [...second, ...first.slice(1)];
        expect(parsePolicy(withRules(withRules('', first), rules))).toEqual({ rules });
      }),
    );
  });

  test('a save keeps comments', () => {
    const text = '# mine\nversion: 1\nallow:\n  # first\n  - app: a # why\n    can: [see]\n';
    const saved = withRules(text, [...parsePolicy(text).rules, { app: 'b', can: ['act'] }]);
    expect(saved).toBe(`${text}  - app: b\n    can: [act]\n`);
  });
});

describe('while the host runs', () => {
  const submit = (window) => ({ window, selector: 'button[name=Submit]' });

  test('an edit that widens waits for the operator; what it takes away goes at once', async () => {
    const host = mockHost({ allow: [{ app: 'order-form', can: ['see', 'window'] }] });
    const { window, operator, home } = host;
    const agent = await host.agent();
    await agent.ok('window', { window, action: 'activate' });
    writePolicy(home, [{ app: '*', can: ['see', 'act'] }]);
    await expect.poll(() => operator.state.policy.waiting, { timeout: 10_000 }).toBeDefined();
    expect((await agent.call('click', submit(window))).code).toBe('permission_denied');
    expect((await agent.call('window', { window, action: 'close' })).code).toBe('permission_denied');
    await operator.call('answerPolicyEdit', { digest: operator.state.policy.waiting.digest, accept: true });
    await agent.ok('click', submit(window));
    expect(host.form.state.orders).toHaveLength(1);
  });

  test('an answer cannot land on a later edit, and a rejected edit does not return at the next start', async () => {
    const { home, operator, engine } = mockHost({ allow: [] });
    writePolicy(home, [{ app: 'a', can: ['see'] }]);
    engine.authority.policy.reload();
    const { digest } = operator.state.policy.waiting;
    writePolicy(home, [{ app: '*', can: abilities }]);
    await expect(operator.call('answerPolicyEdit', { digest, accept: true })).rejects.toThrow(/has changed/);
    await operator.call('answerPolicyEdit', { digest: operator.state.policy.waiting.digest, accept: false });
    const read = (name) => parsePolicy(readFileSync(path.join(home, name), 'utf8')).rules;
    expect([read('policy.yaml').length, read('policy.yaml.rejected').length]).toEqual([0, 1]);
  });

  test('a broken file allows nothing and is not overwritten', async () => {
    const host = mockHost();
    const file = path.join(host.home, 'policy.yaml');
    const agent = await host.agent();
    await agent.ok('snapshot', { window: host.window });
    const broken = 'version: 1\nallow:\n  - app: order-form\n    can: [see, akt]\n';
    writeFileSync(file, broken);
    const { revision } = host.operator.state.policy;
    await expect(host.operator.call('saveRules', { revision, rules: [] })).rejects.toThrow(/policy\.yaml:4:/);
    expect((await agent.call('snapshot', { window: host.window })).text).toMatch(
      /^permission_denied: .*policy\.yaml:4:/,
    );
    expect(readFileSync(file, 'utf8')).toBe(broken);
  });

  test('a file saved as UTF-16 with CRLF is read', () => {
    const { home, engine, operator } = mockHost();
    const text = '\ufeffversion: 1\r\nallow:\r\n  - app: order-form\r\n    can: [see]\r\n';
    writeFileSync(path.join(home, 'policy.yaml'), Buffer.from(text, 'utf16le'));
    engine.authority.policy.reload();
    expect(operator.state.policy.rules).toEqual([{ app: 'order-form', can: ['see'] }]);
  });
});

describe('properties', () => {
  test('rules that do not widen give nobody anything new', () => {
    const rules = rulesWith(fc.constantFrom('*', 'a', 'b'));
    fc.assert(
      fc.property(rules, rules, (current, added) => {
        const next = [...current.slice(1), ...added.slice(0, 1)];
        const names = ['a', 'b', 'unnamed'];
        const gains = names.flatMap((client) =>
          names.flatMap((app) => {
            const had = allowanceFor(current, client, app)?.can ?? [];
            return allowanceFor(next, client, app)?.can.filter((ability) => !had.includes(ability)) ?? [];
          }),
        );
        if (gains.length) expect(widens(current, next)).toBe(true);
        expect(widens(current, current.toReversed())).toBe(false);
      }),
    );
  });

  test('an edit that frees anyone of any limit widens, and one that only takes a plain rule away does not', () => {
    const name = fc.constantFrom('*', 'a', 'b');
    const hash = `sha256:${'0'.repeat(64)}`;
    const rule = fc.record(
      {
        app: name,
        can: fc.subarray(['see', 'act'], { minLength: 1 }),
        client: name,
        workflow: fc.constant(hash),
        actions_per_minute: fc.constantFrom(10, 200),
        record: fc.boolean(),
        origins: fc.subarray(['https://a.example', 'https://*.example'], { minLength: 1 }),
        pixels_only: fc.constantFrom(
          {},
          { allowed_actions: ['click'] },
          { capture_preparation: {} },
          { ttl_minutes: 1 },
        ),
      },
      { requiredKeys: ['app', 'can'] },
    );
    const exceeds = (next, had) =>
      !!next &&
      (!had ||
        next.can.some(
          (one) => !had.can.includes(one) || !originsWithin(next.ruleOrigins[one], had.ruleOrigins[one]),
        ) ||
        next.actionsPerMinute > had.actionsPerMinute ||
        (had.record && !next.record) ||
        raisesCeiling(next.pixels, had.pixels));
    const names = ['a', 'b', 'unnamed'];
    const everyone = names.flatMap((client) =>
      names.flatMap((app) => [
        [client, app],
        [client, app, hash],
      ]),
    );
    fc.assert(
      fc.property(fc.array(rule, { maxLength: 5 }), fc.array(rule, { maxLength: 1 }), (current, added) => {
        const next = [...current.slice(1), ...added];
        const [before, after] = [new RuleSet(current), new RuleSet(next)];
        const frees = everyone.some((reach) =>
          exceeds(after.allowance(...reach), before.allowance(...reach)),
        );
        if (frees) expect(widens(current, next)).toBe(true);
        if (!current[0]?.record && !current[0]?.pixels_only)
          expect(widens(current, current.slice(1))).toBe(false);
      }),
      { numRuns: 2000 },
    );
  });

  test('no series of requests widens a grant', () => {
    const limits = fc.record(
      { can, minutes: fc.integer({ min: 1, max: 60 }), maxSteps: fc.integer({ min: 1, max: 50 }) },
      { requiredKeys: ['can'] },
    );
    fc.assert(
      fc.property(limits, fc.array(limits), (first, later) => {
        const grant = new Grant({
          ...first,
          task: '',
          origin: 'prompt',
          scopes: [],
          actionsPerMinute: 1,
          record: false,
        });
        for (const request of later) {
          const { can: had, remainingMs, stepsLeft } = grant;
          grant.narrow(request);
          expect(had).toEqual(expect.arrayContaining(grant.can));
          expect(grant.remainingMs).toBeLessThanOrEqual(remainingMs);
          expect(grant.stepsLeft).toBeLessThanOrEqual(Math.min(stepsLeft, request.maxSteps ?? Infinity));
          grant.stepsUsed++;
        }
      }),
    );
  });
});
