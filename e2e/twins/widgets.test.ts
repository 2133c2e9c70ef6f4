// The part of the twin test that CI runs: a job for each kind of control. `npm run test:twins` runs them all.
import { describeTwins } from './bench.ts';
import { nativeTwins } from './native-fixtures.ts';

const inCi =
  /^(text: (set "New|type)|masked|code|notes: se|number|date|slider|button|check: set|toggle: click|menu: Export|dropdown: choose STL|list: click|several|check tree|table)/;

describeTwins(
  'gtk3',
  nativeTwins(['GTK 3'], ({ name }) => inCi.test(name)),
  { whole: false },
);
describeTwins(
  'qt',
  nativeTwins(['Qt 5'], ({ name }) => inCi.test(name)),
  { whole: false },
);
