import { expect, test } from 'vitest';
import { Accessible } from '../objects/accessible.ts';
import { BusError } from '../objects/bus.ts';
import { IDENTITY } from '../objects/projection.ts';
import { Walk } from './walk.ts';

const SHOWING = 1 << 25;
const roles = { list: 31, listItem: 32 };

test('a list that refuses to give all its children is read by index, and says what is left out', async () => {
  const answers = {
    GetState: () => [SHOWING, 0],
    GetRole: ({ path }) => (path === '/list' ? roles.list : roles.listItem),
    GetInterfaces: () => [],
    GetAll: ({ path }) => ({ Name: path, ChildCount: path === '/list' ? 1500 : 0 }),
    GetChildAtIndex: ({ body }) => [':1.1', `/item${body[0]}`],
  };
  const app = {
    name: ':1.1',
    toolkit: 'other',
    traits: new Map(),
    parents: new Map(),
    async read(call) {
      if (answers[call.member]) return [answers[call.member](call)];
      throw new BusError('org.freedesktop.DBus.Error.Failed', call.member);
    },
  };
  const list = new Accessible(app, '/list', new AbortController().signal);
  const tree = await new Walk({ hidden: false, budget: 5000 }).from(list, { projection: IDENTITY });
  expect([tree.children.length, tree.children[7].name, tree.omitted]).toEqual([1000, '/item7', 500]);
});
