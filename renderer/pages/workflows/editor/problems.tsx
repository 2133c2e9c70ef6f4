import { CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import type { Finding } from '../../../../host/contract/index.ts';
import { Button } from '../../../ui/index.ts';
import { editAddress } from '../parts.tsx';

interface Props {
  file: string;
  /** Absent until the first check. */
  findings?: Finding[];
  onShow(finding: Finding): void;
  onFix?(finding: Finding): void;
}

/** What the checker has found, below the text. */
export function Problems({ file, findings, onShow, onFix }: Props) {
  if (!findings?.length)
    return (
      <p className="row small muted editor-status" role="status">
        {findings && <CircleCheck aria-hidden />}
        <span className="grow">{findings ? 'The checker finds nothing wrong.' : 'Checking…'}</span>
        <span className="editor-keys">
          <kbd>Ctrl+Space</kbd> suggests. <kbd>Ctrl+M</kbd> lets Tab leave the text.
        </span>
      </p>
    );
  return (
    <ul className="editor-problems small" aria-label="Problems">
      {findings.map((finding, index) => {
        const { severity, message, suggestion, line } = finding;
        const words = (
          <bdi>
            {message} <span className="muted">{suggestion}</span>
          </bdi>
        );
        return (
          <li key={index} className={`row tone-${severity === 'error' ? 'danger' : 'warning'}`}>
            {severity === 'error' ? (
              <CircleAlert aria-label="Error" />
            ) : (
              <TriangleAlert aria-label="Warning" />
            )}
            {finding.file === file ? (
              <button type="button" className="grow workflow-item" onClick={() => onShow(finding)}>
                <span>
                  <strong>Line {line}:</strong> {words}
                </span>
              </button>
            ) : (
              <span className="grow">
                <a href={editAddress(finding.file, { fileLine: line })}>
                  {finding.file.split(/[\\/]/).at(-1)}, line {line}
                </a>
                : {words}
              </span>
            )}
            {finding.fix && finding.file === file && onFix && (
              <Button aria-label={`Fix it in line ${line}`} onClick={() => onFix(finding)}>
                Fix it
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
