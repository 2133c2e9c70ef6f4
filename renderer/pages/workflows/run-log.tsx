import { useLayoutEffect, useRef } from 'react';
import { Section } from '../../ui/index.ts';

const AT_END_WITHIN_PX = 24;

/** It keeps to its last line, unless the reader has scrolled away from there. */
export function RunLog({ lines, file }: { lines: string[]; file: string }) {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  const text = lines
    .filter((line) => !line.includes('[DEBUG]'))
    .map((line) => line.replace(/^\[\S+\] \[INFO\] |^\[\S+\] /, ''))
    .join('\n');
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <Section title="Log" about={<code>{file}</code>}>
      <pre
        ref={box}
        className="card padded workflow-text workflow-log"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
          (follows.current = scrollHeight - scrollTop - clientHeight < AT_END_WITHIN_PX)
        }
      >
        {text}
      </pre>
    </Section>
  );
}
