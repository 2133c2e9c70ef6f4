import { MonitorUp, MonitorX } from 'lucide-react';
import {
  useEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
} from 'react';
import type { DesktopPicture, InputEvent, SessionView } from '../../../host/contract/index.ts';
import { run, useHost } from '../../host/store.ts';
import { usePicture } from '../../host/use-picture.ts';
import { MenuButton, PictureSheet, placeIn } from '../../ui/index.ts';
import { eventsOfKey, inputQueue, withModifiers } from './passed-input.ts';

/** Each choice names what it costs, and takes a second click. */
export function OwnDesktopButton({ client }: { client: string }) {
  const possible = useHost((state) => ['x11', 'gnome'].includes(state.desktop.platform));
  const has = useHost((state) => state.settings.own_desktop.includes(client));
  const shared = useHost((state) => (state.desktop.virtual ? 'the shared virtual desktop' : 'your desktop'));
  if (!possible && !has) return null;
  const label = has
    ? `Close its desktop and the applications on it; it then works on ${shared}`
    : 'Give it a desktop of its own; any access that it has now ends';
  return (
    <MenuButton
      icon={has ? MonitorX : MonitorUp}
      items={[{ label, onSelect: () => run('setOwnDesktop', { client, own: !has }) }]}
    >
      {has ? 'On its own desktop' : `On ${shared}`}
    </MenuButton>
  );
}

const WATCHING = { fastestMs: 500, slowestMs: 4000 };
const WORKING = { fastestMs: 60, slowestMs: 500 };
const WHEEL_NOTCH = 50;
const buttons = ['left', 'middle', 'right'] as const;

/** A session's whole virtual desktop. In a take-over, the pointer and keys work in it. */
export function DesktopView({ session }: { session: SessionView }) {
  const { sessionId, client, steps, status } = session;
  const inControl = status === 'taken_over';
  const frame = useRef<HTMLDivElement>(null);
  const [sent, setSent] = useState(0);
  const activity = `${steps.at(-1)?.id} ${steps.at(-1)?.durationMs} ${sent}`;
  const { picture, problem } = usePicture(
    frame,
    'desktopPicture',
    { sessionId },
    activity,
    inControl ? WORKING : WATCHING,
  );
  const pass = useMemo(
    () =>
      inputQueue((events) =>
        run('passInput', { sessionId, events }).finally(() => setSent((count) => count + 1)),
      ),
    [sessionId],
  );
  const screen = picture && { x: 0, y: 0, width: picture.width, height: picture.height };
  return (
    <div className={`stack desktop-view ${inControl ? 'in-control' : ''}`}>
      <h3 className="label">
        {inControl
          ? 'Your pointer and keys work here. Ctrl+Shift+V types your clipboard; Shift+Escape takes the keyboard out.'
          : `Its desktop${session.display ? `, display ${session.display}` : ''}. Take over to work in it.`}
      </h3>
      <div className="picture" ref={frame}>
        {picture && screen && (
          <PictureSheet size={picture} source={screen} point={inControl ? undefined : session.pointer}>
            <img src={picture.url} alt={`The desktop of ${client}`} />
            {picture.titles.map(({ handle, title, rect }) => (
              <bdi key={handle} className="desktop-title truncate" style={placeIn(screen, rect)}>
                {title}
              </bdi>
            ))}
            {inControl && <InputSurface picture={picture} pass={pass} />}
          </PictureSheet>
        )}
        {problem && <p className="muted">{problem}</p>}
      </div>
    </div>
  );
}

/** A text area, because only that gets dead keys, input methods and paste. It never holds text. */
function InputSurface({ picture, pass }: { picture: DesktopPicture; pass(events: InputEvent[]): unknown }) {
  const surface = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const element = surface.current;
    let [across, down] = [0, 0];
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      [across, down] = [across + event.deltaX, down + event.deltaY];
      const [dx, dy] = [
        Math.sign(Math.trunc(across / WHEEL_NOTCH)),
        Math.sign(Math.trunc(down / WHEEL_NOTCH)),
      ];
      if (!dx && !dy) return;
      [across, down] = [0, 0];
      pass(withModifiers(event, [{ type: 'wheel', dx, dy }]));
    };
    // React's own wheel listener is passive, and would let the page scroll too.
    element?.addEventListener('wheel', onWheel, { passive: false });
    return () => element?.removeEventListener('wheel', onWheel);
  }, [pass]);

  const moveOf = ({ clientX, clientY, currentTarget }: MouseEvent): InputEvent => {
    const box = currentTarget.getBoundingClientRect();
    const within = (share: number, size: number) => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
    const x = within((clientX - box.x) / box.width, picture.width);
    return { type: 'move', to: { x, y: within((clientY - box.y) / box.height, picture.height) } };
  };
  const onButton = (down: boolean) => (event: MouseEvent) => {
    const button = buttons[event.button];
    if (button) pass([moveOf(event), ...withModifiers(event, [{ type: 'button', button, down }])]);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    // The console's own shortcuts must not act on keys that are meant for the other desktop.
    event.stopPropagation();
    if (event.shiftKey && event.key === 'Escape') return event.currentTarget.blur();
    if (event.nativeEvent.isComposing || (event.ctrlKey && event.shiftKey && event.code === 'KeyV')) return;
    const events = eventsOfKey(event, event.getModifierState('AltGraph'));
    if (!events.length) return;
    event.preventDefault();
    pass(events);
  };
  const passText = (element: HTMLTextAreaElement) => {
    const pieces = element.value.match(/[^]{1,200}/gu) ?? [];
    element.value = '';
    for (const text of pieces) pass([{ type: 'text', text }]);
  };
  return (
    <textarea
      ref={surface}
      className="desktop-input"
      aria-label="The agent’s desktop"
      spellCheck={false}
      onPointerDown={(event: PointerEvent) => event.currentTarget.setPointerCapture(event.pointerId)}
      onMouseMove={(event) => pass([moveOf(event)])}
      onMouseDown={onButton(true)}
      onMouseUp={(event) => {
        // On Linux, the middle button would also paste the operator's own selection.
        event.preventDefault();
        onButton(false)(event);
      }}
      onContextMenu={(event) => event.preventDefault()}
      onKeyDown={onKeyDown}
      onInput={({ nativeEvent, currentTarget }) => nativeEvent.isComposing || passText(currentTarget)}
      onCompositionEnd={({ currentTarget }) => passText(currentTarget)}
    />
  );
}
