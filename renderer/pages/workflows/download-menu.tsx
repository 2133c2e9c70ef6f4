import { Download as DownloadIcon } from 'lucide-react';
import type { Download, ResultsFormat } from '../../../host/contract/index.ts';
import { save } from '../../host/files.ts';
import { MenuButton } from '../../ui/index.ts';

export function DownloadMenu(props: { prepare(format: ResultsFormat): Promise<Download>; children: string }) {
  const items = [
    { label: 'As .xlsx', onSelect: () => save(props.prepare('xlsx')) },
    { label: 'As CSV', onSelect: () => save(props.prepare('csv')) },
  ];
  return (
    <MenuButton icon={DownloadIcon} items={items}>
      {props.children}
    </MenuButton>
  );
}
