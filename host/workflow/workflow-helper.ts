import { HelperPool } from '../../native/helper/helper-pool.ts';
import type { WorkflowHelperApi } from './workflow.helper.ts';

/** A client chooses how large a workflow, sheet or recording is, so the host reads them where they cannot delay Stop. */
export const workflowHelper = new HelperPool<WorkflowHelperApi>('workflow');
