import { serveHelper } from '../helper/serve-helper.ts';
import { listRawEntries, type RawEntry } from './raw-entries.ts';

export interface EntriesApi {
  list(_: null): RawEntry[];
}

serveHelper<EntriesApi>({ list: listRawEntries });
