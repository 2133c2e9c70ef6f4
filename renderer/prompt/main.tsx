import { mount } from '../mount.tsx';
import { StopButton } from '../host/stop-button.tsx';
import { PromptQueue } from './prompt-queue.tsx';

mount(
  <main className="prompt-window">
    <h1 className="visually-hidden">Deskhand</h1>
    <PromptQueue corner={<StopButton />} />
  </main>,
);
