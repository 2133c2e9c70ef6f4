import { describeTwins } from '../twins/bench.ts';
import { nativeTwins } from '../twins/native-fixtures.ts';

/** What the manual lists as needing `input` under Wayland is no cell of the table there. */
function describeOnWayland(toolkit, fixture, needsInput) {
  const { [fixture]: setUp } = nativeTwins([fixture]);
  const jobs = setUp.jobs.map((job) => (needsInput.test(job.name) ? { ...job, cell: undefined } : job));
  describeTwins(toolkit, { [fixture]: { ...setUp, jobs } }, { whole: false });
}

describeOnWayland('gtk3', 'GTK 3', /^menu: click/);
describeOnWayland('gtk4', 'GTK 4.8', /^menu: click/);
describeOnWayland('qt', 'Qt 5', /^menu: click|dropdown: choose/);
