// The part of the pages' twin test that CI runs. `npm run test:twins` runs it all, in Firefox too.
import { describeTwins } from './bench.ts';
import { pageTwins } from './page-fixtures.ts';

const inCi = {
  html: /^(click: (button|hover icon|rows)|set: (check box|text|masked|number|date|drop-down|list of several)|type: (empty text|code))$/,
  antd: /^set: (drop-down of several|slider|a row's check box)$/,
  editors: /^(set: a cell by row and column|type: empty rich text|select: a word)$/,
};

describeTwins(
  'cdp',
  pageTwins('cdp', { behind: true, isWanted: (library, { name }) => inCi[library]?.test(name) }),
  { whole: false },
);
