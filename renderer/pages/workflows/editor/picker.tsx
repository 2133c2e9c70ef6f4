import { Crosshair, X } from 'lucide-react';
import { useEffect, useState } from 'react';
import type {
  InspectedControl,
  PointedControl,
  StepKind,
  WindowInfo,
} from '../../../../host/contract/index.ts';
import { operator, showFailure, useHost } from '../../../host/store.ts';
import { Button, Field, IconButton, Notice } from '../../../ui/index.ts';
import { Choices, labelOf, PointablePicture, useInspection, type Aim } from '../../inspector/pointing.tsx';
import { useWindowChoice, WindowChoice } from '../../inspector/window-choice.tsx';

const MAX_LISTED = 12;

const kindWords: Record<StepKind, string> = {
  press: 'Press it',
  set: 'Fill it in',
  tick: 'Tick it',
  untick: 'Untick it',
  read: 'Read it',
  wait: 'Wait for it',
};

/** What a step may do with it, the likeliest first. */
function kindsFor({ role, password, checked, readOnly }: InspectedControl['control']): StepKind[] {
  if (password) return ['wait'];
  if (role === 'radio button') return ['press', 'wait'];
  if (checked !== undefined) return ['tick', 'untick', 'wait'];
  if (['edit', 'combo box', 'spinner', 'slider'].includes(role) && !readOnly) return ['set', 'read', 'wait'];
  if (['edit', 'text', 'table', 'data grid', 'list', 'tree', 'document'].includes(role))
    return ['read', 'wait'];
  return ['press', 'wait'];
}

interface Props {
  /** Which step the cursor is in, if any. */
  intent?: string;
  /** Without a `kind`, it is for the action or condition at the cursor. */
  onUse(control: PointedControl, kind?: StepKind): unknown;
  onClose(): void;
}

/** Has the operator point at a control, on the screen or in a window's picture. */
export function Picker({ intent, onUse, onClose }: Props) {
  const [clicked, setClicked] = useState<InspectedControl>();
  const { windows, window, choose, error } = useWindowChoice();
  const isVirtual = useHost((state) => state.desktop.virtual);
  const isPicking = useHost((state) => state.picking);
  useEffect(() => () => void operator.call('cancelPick', {}).catch(() => undefined), []);

  const pickOnScreen = () =>
    operator.call('pickControl', { app: window?.process.app }).then((picked) => {
      if (!picked) return;
      choose(picked.window.handle);
      setClicked(picked);
    }, showFailure);

  return (
    <section className="stack padded editor-picker" aria-label="Pick a control">
      <div className="row wrap inspector-bar">
        {windows && window ? (
          <WindowChoice
            windows={windows}
            chosen={window}
            onChoose={(other) => {
              choose(other);
              setClicked(undefined);
            }}
          />
        ) : (
          <p className="grow muted" role="status">
            {error?.message ??
              (windows ? 'No window is open. Open the application first.' : 'Looking for windows…')}
          </p>
        )}
        {window && !isVirtual && (
          <Button icon={Crosshair} disabled={isPicking} onClick={pickOnScreen}>
            Click it on the screen
          </Button>
        )}
        <IconButton icon={X} label="Back to the text" onClick={onClose} />
      </div>
      {isPicking && (
        <Notice tone="accent" title="Click the control now.">
          The application does not get that click. Escape gives up.
        </Notice>
      )}
      {window && (
        <InWindow
          key={window.handle}
          window={window}
          clicked={clicked}
          intent={intent}
          onAim={() => setClicked(undefined)}
          onUse={onUse}
        />
      )}
    </section>
  );
}

function InWindow(
  props: Omit<Props, 'onClose'> & { window: WindowInfo; clicked?: InspectedControl; onAim(): void },
) {
  const { window, clicked, intent, onUse } = props;
  const [name, setName] = useState('');
  const [aim, setAim] = useState<Aim>();
  const selector = name.trim() && `[name~=${JSON.stringify(name.trim())}]`;
  const { found, pinned, problem, onHover } = useInspection(window.handle, selector, aim);
  const chosen = clicked ?? pinned;
  const onAim = (next: Aim) => {
    setAim(next);
    props.onAim();
  };
  const use = ({ control, selector: best }: InspectedControl, kind?: StepKind) =>
    onUse(
      {
        window: window.handle,
        id: control.id,
        role: control.role,
        name: control.label ?? control.name,
        selector: best,
      },
      kind,
    );
  return (
    <>
      <PointablePicture
        window={window}
        revision={JSON.stringify([aim, clicked?.control.id])}
        mark={chosen?.control.bounds}
        lit={[found?.picked?.control ?? [], selector ? (found?.matches ?? []) : []].flat()}
        onHover={onHover}
        onAim={onAim}
      />
      {chosen ? (
        <div className="row wrap editor-chosen" role="group" aria-label="Use it">
          <strong className="grow truncate">
            <bdi>{labelOf(chosen.control)}</bdi>
          </strong>
          <span className="label">Add a step:</span>
          {kindsFor(chosen.control).map((kind, index) => (
            <Button key={kind} variant={index ? 'plain' : 'primary'} onClick={() => use(chosen, kind)}>
              {kindWords[kind]}
            </Button>
          ))}
          <Button title={intent && `In the step “${intent}”`} onClick={() => use(chosen)}>
            {intent === undefined ? 'Use it at the cursor' : 'Use it in this step'}
          </Button>
        </div>
      ) : (
        <p className="muted editor-chosen" role="status">
          {problem ?? 'Click the control in the picture, or find it by its name.'}
        </p>
      )}
      <div className="row wrap editor-finder">
        <Field label="Find by name">
          <input type="search" value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        {selector && (
          <Choices
            label="Controls of that name"
            controls={found?.matches.slice(0, MAX_LISTED) ?? []}
            onAim={onAim}
          />
        )}
      </div>
    </>
  );
}
