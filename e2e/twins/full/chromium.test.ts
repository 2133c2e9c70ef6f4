import { describeTwins } from '../bench.ts';
import { pageTwins } from '../page-fixtures.ts';

describeTwins('chromium', pageTwins('chromium'));
