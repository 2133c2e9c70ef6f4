import { useEffect, useRef, useState } from 'react';
import {
  messageOf,
  type AuditEntry,
  type AuditFilter,
  type AuditPage,
  type AuditQuery,
} from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';

/** How often a long search shows how far it is. */
const PROGRESS_MS = 150;

export interface AuditSearch extends AuditPage {
  /** The filter that it is for. */
  key: string;
  searching: boolean;
}

/**
 * Searches back until it has `limit` entries or the log ends. A change of `revision` reads only the lines that have
 * come since, and a higher `limit` goes on from where it was.
 */
export function useAuditSearch(
  filter: AuditFilter,
  limit: number,
  revision: number,
): AuditSearch | undefined {
  const key = JSON.stringify(filter);
  const [search, setSearch] = useState<AuditSearch>();
  const latest = useRef<AuditSearch>(undefined);
  useEffect(() => {
    let abandoned = false;
    const read = (more: Partial<AuditQuery>) =>
      operator.call('readAudit', { ...JSON.parse(key), limit, ...more });
    const show = (page: AuditPage) => {
      const searching = !!page.next && page.entries.length < limit;
      if (!abandoned) setSearch((latest.current = { ...page, key, searching }));
      return searching && !abandoned;
    };
    async function searchOn() {
      const earlier = latest.current?.key === key && latest.current.top ? latest.current : undefined;
      let page = await read(earlier ? { after: earlier.top } : { withinMs: PROGRESS_MS });
      // With more new lines than fit, or more than will ever be shown, the old ones are no use.
      if (earlier && !page.next) {
        const entries = [...page.entries, ...earlier.entries];
        page =
          entries.length > 2 * limit
            ? await read({ withinMs: PROGRESS_MS })
            : { ...earlier, entries, top: page.top, problem: joined(page, earlier) };
      }
      while (show(page)) {
        const older = await read({
          before: page.next,
          limit: limit - page.entries.length,
          withinMs: PROGRESS_MS,
        });
        const entries: AuditEntry[] = [...page.entries, ...older.entries];
        page = { ...older, entries, top: page.top, problem: joined(page, older) };
      }
    }
    searchOn().catch((error) => show({ entries: [], searched: 0, problem: messageOf(error) }));
    return () => void (abandoned = true);
  }, [key, limit, revision]);
  return search;
}

const joined = (one: AuditPage, other: AuditPage) => one.problem ?? other.problem;
