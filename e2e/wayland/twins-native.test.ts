import { describeTwins } from '../twins/bench.ts';
import { nativeTwins } from '../twins/native-fixtures.ts';

describeTwins('gtk3', nativeTwins(['GTK 3']), { whole: false });
describeTwins('gtk4', nativeTwins(['GTK 4.8']), { whole: false });
describeTwins('qt', nativeTwins(['Qt 5']), { whole: false });
