import { expect, test } from 'vitest';
import { everyday, mockHost } from '../../../e2e/rig/mock-host.ts';
import { MockControl } from '../../../native/mock/index.ts';

const box = { x: 330, y: 450, width: 100, height: 24 };

const ways = {
  'a button': [['click', { selector: 'button[name^=Paste]' }]],
  'a key on that button': [['press', { keys: 'enter' }, ({ form }) => form.focusOn('Paste Here')]],
  'a menu path in another language': [['menu', { path: ['File', 'Einfügen'] }]],
  'a point in an open menu': [
    ['click', { selector: '[name=File]' }],
    ['snapshot', { image: true }],
    ['click', { x: 20, y: 24 + 10 }],
  ],
};

test.each(Object.keys(ways))('pasting by %s needs "clipboard"', async (way) => {
  for (const can of [everyday, [...everyday, 'clipboard']]) {
    const host = mockHost({ allow: [{ app: 'order-form', can }] });
    const { form, window } = host;
    let pastes = 0;
    const command = (role, name) => new MockControl({ role, name, box, onInvoke: () => pastes++ });
    form.add(command('button', 'Paste Here'));
    form.control('File').children.unshift(command('menu item', 'Einfügen'));
    const agent = await host.agent();
    let reply;
    for (const [tool, args, prepare] of ways[way]) {
      prepare?.(host);
      const observation = 'x' in args ? reply.field('observation') : undefined;
      reply = await agent.call(tool, { window, observation, ...args });
    }
    expect([reply.code, pastes]).toEqual(
      can.includes('clipboard') ? [undefined, 1] : ['permission_denied', 0],
    );
  }
});
