import { describePageFaults } from '../../browser/page-faults.ts';

describePageFaults('chromium');
describePageFaults('firefox');
