import { describeTwins } from '../twins/bench.ts';
import { pageTwins } from '../twins/page-fixtures.ts';

// What differs here is the window system, and no library of controls knows of that.
const isWanted = (library) => library === 'html';

describeTwins('cdp', pageTwins('cdp', { isWanted }), { whole: false });
describeTwins('chromium', pageTwins('chromium', { isWanted }), { whole: false });
