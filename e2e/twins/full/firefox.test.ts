import { describeTwins } from '../bench.ts';
import { pageTwins } from '../page-fixtures.ts';

describeTwins('firefox', pageTwins('firefox'));
