import { describeTwins } from '../bench.ts';
import { pageTwins } from '../page-fixtures.ts';

describeTwins('cdp', { ...pageTwins('cdp'), ...pageTwins('cdp', { behind: true }) });
