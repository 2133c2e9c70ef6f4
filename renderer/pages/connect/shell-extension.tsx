import { Puzzle, Trash2 } from 'lucide-react';
import { EXTENSION_TERMS, mayInstall } from '../../../host/contract/index.ts';
import { run, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, MenuButton, Notice, Section } from '../../ui/index.ts';

/** Shows only on a desktop that needs the extension. */
export function ShellExtension() {
  const problem = useHost((state) => state.desktop.problem);
  const { value: status, reload } = useHostQuery('extensionStatus', {}, problem);
  if (!status) return null;
  const { version, state, detail, fix, caution } = status;
  const set = (installed: boolean) => void run('setExtension', { installed }).then(reload);
  const removal = {
    label: 'Remove it; agents can then work only on desktops of their own',
    onSelect: () => set(false),
  };
  return (
    <Section
      title={`GNOME ${version} on Wayland`}
      about={`Deskhand works here through an extension. ${EXTENSION_TERMS}`}
    >
      <Notice
        tone={state === 'running' ? 'good' : 'warning'}
        title={detail}
        actions={
          <>
            {mayInstall(status) && (
              <Button variant="primary" icon={Puzzle} onClick={() => set(true)}>
                {caution ? 'Install it all the same' : 'Install the extension'}
              </Button>
            )}
            {state !== 'absent' && state !== 'unsupported' && (
              <MenuButton icon={Trash2} items={[removal]}>
                Remove
              </MenuButton>
            )}
          </>
        }
      >
        {!/Connect page/.test(fix ?? '') && fix} {state !== 'unsupported' && caution}
      </Notice>
    </Section>
  );
}
