import { describeTwins } from '../twins/bench.ts';
import { nativeTwins } from '../twins/native-fixtures.ts';

describeTwins('gtk3', nativeTwins(['GTK 3']), { whole: false });
describeTwins('gtk4', nativeTwins(['GTK 4.8']), { whole: false });

// Qt's drop-down is worked by posted keys, so here it takes the `input` ability, and is no cell of the table.
const { 'Qt 5': qt } = nativeTwins(['Qt 5']);
const jobs = qt.jobs.map((job) => (job.cell?.[0] === 'drop-down' ? { ...job, cell: undefined } : job));
describeTwins('qt', { 'Qt 5': { ...qt, jobs } }, { whole: false });
