import { describeTwins } from '../bench.ts';
import { nativeTwins } from '../native-fixtures.ts';

describeTwins('gtk4', nativeTwins(['GTK 4.8', 'GTK 4.22']));
