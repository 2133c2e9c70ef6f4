import './prompt.css';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import logo from '../../assets/icons/deskhand.svg';
import { useHost } from '../host/store.ts';
import { IconButton } from '../ui/index.ts';
import { AccessRequest } from './access-request.tsx';
import { HandoffRequest, StepRequest } from './step-requests.tsx';

/** One waiting request at a time. A newer one never takes the place of the one being read. */
export function PromptQueue({ corner }: { corner: ReactNode }) {
  const prompts = useHost((state) => state.prompts);
  const [chosenId, choose] = useState<string>();
  const index = Math.max(
    0,
    prompts.findIndex(({ id }) => id === chosenId),
  );
  const prompt = prompts[index];
  if (!prompt) return null;
  const turn = (by: number) => choose(prompts.at((index + by) % prompts.length)?.id);
  return (
    <div className="prompt">
      <div className="prompt-bar row">
        <img src={logo} alt="" width={18} height={18} />
        <span className="label grow">
          {prompts.length > 1 ? `Request ${index + 1} of ${prompts.length}` : 'Request'}
        </span>
        {prompts.length > 1 && (
          <>
            <IconButton icon={ChevronLeft} label="Previous request" repeats onClick={() => turn(-1)} />
            <IconButton icon={ChevronRight} label="Next request" repeats onClick={() => turn(1)} />
          </>
        )}
        {corner}
      </div>
      {prompt.kind === 'access' && <AccessRequest key={prompt.id} prompt={prompt} />}
      {prompt.kind === 'step' && <StepRequest key={prompt.id} prompt={prompt} />}
      {prompt.kind === 'handoff' && <HandoffRequest key={prompt.id} prompt={prompt} />}
    </div>
  );
}
