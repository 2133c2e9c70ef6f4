import { FileSpreadsheet } from 'lucide-react';
import { useRef, useState } from 'react';
import type { SheetRequest } from '../../../host/contract/index.ts';
import { upload } from '../../host/files.ts';
import { showFailure } from '../../host/store.ts';
import { Button } from '../../ui/index.ts';

type Source = SheetRequest['source'];

/** In Electron the host reads the file where it lies. */
async function sourceOf(file: File): Promise<Source> {
  const place = window.deskhand?.pathOf(file);
  return place ? { file: place } : { upload: await upload(file), name: file.name };
}

export function SheetPicker({ source, onChoose }: { source?: Source; onChoose(source: Source): void }) {
  const picker = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  const take = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (!file) return;
    setBusy(true);
    await sourceOf(file).then(onChoose, showFailure);
    // So that the same file can be chosen again, once it is mended.
    input.value = '';
    setBusy(false);
  };
  return (
    <>
      <input
        ref={picker}
        type="file"
        accept=".xlsx,.xlsm,.csv,.tsv,.txt"
        hidden
        onChange={(event) => take(event.target)}
      />
      <bdi className={`grow truncate ${source ? '' : 'muted'}`}>
        {source
          ? 'file' in source
            ? source.file
            : source.name
          : 'An .xlsx or CSV file, with a header and one row for each run.'}
      </bdi>
      <Button
        variant={source ? 'plain' : 'primary'}
        icon={FileSpreadsheet}
        disabled={busy}
        onClick={() => picker.current?.click()}
      >
        {source ? 'Choose it again' : 'Choose a sheet'}
      </Button>
    </>
  );
}
