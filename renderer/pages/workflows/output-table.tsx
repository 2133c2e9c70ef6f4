import type { ExtractedTable } from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { count } from '../../ui/index.ts';
import { DownloadMenu } from './download-menu.tsx';

interface Props {
  runId: string;
  rowKey: string;
  name: string;
  table: ExtractedTable;
}

/** The first rows of a table that a run extracted, and a way to have them all. */
export function OutputTable({ runId, rowKey: key, name, table }: Props) {
  const { headers, rows, rowCount = rows.length } = table;
  const size = count(rowCount, 'row');
  return (
    <div className="stack">
      <div className="row">
        <strong className="truncate">
          Table <bdi>{name}</bdi>
        </strong>
        <span className="grow muted figures">
          {rows.length < rowCount ? `The first ${rows.length} of ${size}` : size}
        </span>
        <DownloadMenu prepare={(format) => operator.call('downloadTable', { runId, key, name, format })}>
          Download the table
        </DownloadMenu>
      </div>
      <div className="card sheet-preview output-table" tabIndex={0} role="group" aria-label={`Table ${name}`}>
        <table>
          <thead>
            <tr>
              {headers.map((header) => (
                <th key={header} scope="col">
                  <bdi className="truncate">{header}</bdi>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column} title={cell}>
                    <bdi className="truncate">{cell}</bdi>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
