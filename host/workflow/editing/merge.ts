import { diff3Merge } from 'node-diff3';
import type { Conflict } from '../../contract/index.ts';

/** Both sides' changes to `base`, by lines. It is a conflict where they changed the same or neighbouring lines. */
export function mergeEdits(mine: string, base: string, theirs: string): string | Conflict {
  const regions = diff3Merge(mine.split('\n'), base.split('\n'), theirs.split('\n'));
  const taking = (side: 'a' | 'b') => regions.flatMap(({ ok, conflict }) => ok ?? conflict[side]).join('\n');
  const places = regions.flatMap(({ conflict }) =>
    conflict ? { mine: conflict.a.join('\n'), theirs: conflict.b.join('\n') } : [],
  );
  return places.length
    ? { places, onDisk: theirs, withMine: taking('a'), withTheirs: taking('b') }
    : taking('a');
}
