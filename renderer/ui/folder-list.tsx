import { fileUses, type Folders } from '../../host/contract/index.ts';

const wording = { read: 'Reads files in', write: 'Reads and writes files in' };

export function FolderList({ folders }: { folders: Folders | undefined }) {
  return fileUses.flatMap((use) =>
    (folders?.[use] ?? []).map((folder) => (
      <p key={use + folder} className="small folder">
        {wording[use]}{' '}
        <strong>
          <bdi>{folder}</bdi>
        </strong>
      </p>
    )),
  );
}
