import { Download } from 'lucide-react';
import type { ExtractedTable, ResultsFormat } from '../../../host/contract/index.ts';
import { save } from '../../host/files.ts';
import { operator } from '../../host/store.ts';
import { MenuButton } from '../../ui/index.ts';

interface Props {
  runId: string;
  rowKey: string;
  name: string;
  table: ExtractedTable;
}

/** The first rows of a table that a run extracted, and a way to have them all. */
export function OutputTable({ runId, rowKey: key, name, table }: Props) {
  const { headers, rows, rowCount = rows.length } = table;
  const download = (format: ResultsFormat) => () =>
    save(operator.call('downloadTable', { runId, key, name, format }));
  const count = `${rowCount.toLocaleString('en')} ${rowCount === 1 ? 'row' : 'rows'}`;
  return (
    <div className="stack">
      <div className="row">
        <strong className="truncate">
          Table <bdi>{name}</bdi>
        </strong>
        <span className="grow muted figures">
          {rows.length < rowCount ? `The first ${rows.length} of ${count}` : count}
        </span>
        <MenuButton
          icon={Download}
          items={[
            { label: 'As .xlsx', onSelect: download('xlsx') },
            { label: 'As CSV', onSelect: download('csv') },
          ]}
        >
          Download the table
        </MenuButton>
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
