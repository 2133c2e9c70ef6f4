import { describeTwins } from '../bench.ts';
import { nativeTwins } from '../native-fixtures.ts';

describeTwins('gtk3', nativeTwins(['GTK 3']));
