import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef } from 'react';
import { treeFile, type ControlNode } from '../../host/contract/index.ts';
import { decodeBase64, useRecordedPart, type Source } from './source.ts';

interface Line {
  id: string;
  depth: number;
  text: string;
}

const LINE_HEIGHT = 22;

function describe({ role, name, value, enabled, focused, checked, selected, password }: ControlNode): string {
  const states = Object.entries({ disabled: !enabled, focused, checked, selected, password })
    .filter(([, on]) => on)
    .map(([state]) => ` [${state}]`);
  return `${role}${name ? ` ${JSON.stringify(name)}` : ''}${states.join('')}${value ? `: ${JSON.stringify(value)}` : ''}`;
}

function linesOf(node: ControlNode, depth = 0): Line[] {
  return [
    { id: node.id, depth, text: describe(node) },
    ...node.children.flatMap((child) => linesOf(child, depth + 1)),
  ];
}

/** A recorded tree, one control a line, scrolled to the step's own control. */
export function TreeView({ source, sha256, target }: { source: Source; sha256: string; target?: string }) {
  const { value: lines = [], problem } = useRecordedPart(source, ['tree', sha256], async () => {
    const json = new TextDecoder().decode(decodeBase64(await source.file(treeFile(sha256))));
    return linesOf(JSON.parse(json) as ControlNode);
  });
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
  });
  const targetAt = lines.findIndex(({ id }) => id === target);
  useEffect(() => {
    if (targetAt >= 0) list.scrollToIndex(targetAt, { align: 'center' });
  }, [list, targetAt]);
  return (
    <div className="tree" ref={scroller} tabIndex={0} role="group" aria-label="Controls">
      {problem && <p className="muted">The tree cannot be shown. {problem}</p>}
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <code
            key={index}
            className="truncate"
            aria-current={index === targetAt || undefined}
            style={{ top: start, paddingLeft: 6 + 14 * (lines[index]?.depth ?? 0) }}
          >
            {lines[index]?.text}
          </code>
        ))}
      </div>
    </div>
  );
}
