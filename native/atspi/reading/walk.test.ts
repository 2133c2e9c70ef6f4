import { expect, test } from 'vitest';
import { Accessible } from '../objects/accessible.ts';
import { BusError } from '../objects/bus.ts';
import { IDENTITY } from '../objects/projection.ts';
import { Walk } from './walk.ts';

const SHOWING = 1 << 25;
const roles = { list: 31, listItem: 32, documentWeb: 95 };

/** An object of an application that refuses every call but those of `own`. */
function objectOf(path, own) {
  const answers = { GetState: () => [SHOWING, 0], GetInterfaces: () => [], ...own };
  const app = {
    name: ':1.1',
    toolkit: 'other',
    stableFacts: new Map(),
    parents: new Map(),
    async read(call) {
      if (answers[call.member]) return [answers[call.member](call)];
      throw new BusError('org.freedesktop.DBus.Error.Failed', call.member);
    },
  };
  return new Accessible(app, path, new AbortController().signal);
}

test('a list that refuses to give all its children is read by index, and says what is left out', async () => {
  const answers = {
    GetRole: ({ path }) => (path === '/list' ? roles.list : roles.listItem),
    GetAll: ({ path }) => ({ Name: path, ChildCount: path === '/list' ? 1500 : 0 }),
    GetChildAtIndex: ({ body }) => [':1.1', `/item${body[0]}`],
  };
  const list = objectOf('/list', answers);
  const tree = await new Walk({ hidden: false, budget: 5000 }).from(list, { projection: IDENTITY });
  expect([tree.children.length, tree.children[7].name, tree.omitted]).toEqual([1000, '/item7', 500]);
});

test.each([
  [false, ['/link']],
  [true, []],
])('with skipDocuments %s, a page has the children %j', async (skipDocuments, names) => {
  const page = objectOf('/page', {
    GetRole: ({ path }) => (path === '/page' ? roles.documentWeb : roles.listItem),
    GetAll: ({ path }) => ({ Name: path, ChildCount: path === '/page' ? 1 : 0 }),
    GetChildren: () => [[':1.1', '/link']],
  });
  const tree = await new Walk({ hidden: false, skipDocuments, budget: 10 }).from(page, {
    projection: IDENTITY,
  });
  expect([tree.role, tree.children.map(({ name }) => name)]).toEqual(['document', names]);
});

test('what a slow application has not told when the patience ends is left out, and counted', async () => {
  const patience = new AbortController();
  const list = objectOf('/list', {
    GetRole: ({ path }) => (path === '/list' ? roles.list : roles.listItem),
    GetChildren: () => ['/quick', '/slow'].map((path) => [':1.1', path]),
    GetAll: ({ path }) => ({ Name: path, ChildCount: path === '/list' ? 2 : 0 }),
  });
  const answer = list.app.read;
  list.app.read = (call) => {
    if (call.path !== '/slow') return answer(call);
    setImmediate(() => patience.abort());
    return new Promise(() => {});
  };
  const walk = new Walk({ hidden: false, budget: 10, patience: patience.signal });
  const tree = await walk.from(list, { projection: IDENTITY });
  expect([tree.children.map(({ name }) => name), tree.omitted, walk.slow]).toEqual([['/quick'], 1, true]);
});
