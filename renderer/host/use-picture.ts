import { useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState, type RefObject } from 'react';
import { messageOf, type CommandInput, type CommandOutput } from '../../host/contract/index.ts';
import { operator } from './store.ts';

const USUAL_PACE = { fastestMs: 500, slowestMs: 8000 };

function useVisible(element: RefObject<HTMLElement | null>): boolean {
  const [visible, setVisible] = useState(false);
  useEffect(() => {
    let inView = false;
    const update = () => setVisible(inView && !document.hidden);
    const observer = new IntersectionObserver((entries) => {
      inView = entries.at(-1)?.isIntersecting ?? false;
      update();
    });
    if (element.current) observer.observe(element.current);
    document.addEventListener('visibilitychange', update);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', update);
    };
  }, [element]);
  return visible;
}

interface Shown<Picture> {
  picture?: Picture;
  problem?: string;
}

/** Asks for a picture while `frame` is in view: quickly after `activity` changes, then ever more slowly. */
export function usePicture<Name extends 'windowPicture' | 'desktopPicture'>(
  frame: RefObject<HTMLElement | null>,
  name: Name,
  input: CommandInput<Name>,
  activity?: string,
  { fastestMs, slowestMs } = USUAL_PACE,
): Shown<CommandOutput<Name>> {
  const visible = useVisible(frame);
  const activeAt = useRef(0);
  useEffect(() => void (activeAt.current = Date.now()), [activity, visible]);
  const { data = {} } = useQuery<Shown<CommandOutput<Name>>>({
    queryKey: ['picture', name, input],
    // A refusal is an answer too: it takes the last picture's place, and stays while the next is asked for.
    queryFn: () =>
      operator.call(name, input).then(
        (picture) => ({ picture }),
        (error) => ({ problem: messageOf(error) }),
      ),
    enabled: visible,
    // Waiting for as long as the window has been still doubles each wait.
    refetchInterval: ({ state }) =>
      Math.min(slowestMs, Math.max(fastestMs, state.dataUpdatedAt - activeAt.current)),
  });
  return data;
}
