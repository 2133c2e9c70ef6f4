import { describeTwins } from '../bench.ts';
import { nativeTwins } from '../native-fixtures.ts';

describeTwins('qt', nativeTwins(['Qt 5', 'Qt 6']));
