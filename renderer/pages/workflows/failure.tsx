import './failure.css';
import { Pencil, Wrench } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { haltOf, type Halt, type Offer, type RunFailure } from '../../../host/contract/index.ts';
import { Button, Facts, hintFor, Notice, placeIn, type Tone } from '../../ui/index.ts';

const haltTitles: Record<Halt, string> = {
  stopped: 'It was stopped.',
  denied: 'You denied its request.',
  cancelled: 'It was cancelled.',
  not_allowed: 'It was not allowed to go on.',
};

/** One line for a list: the application's own words, if there are any, are what a person knows it by. */
export function failureInBrief(failure: RunFailure): string {
  const halt = haltOf(failure);
  return halt
    ? haltTitles[halt]
    : (failure.said ?? failure.plain?.problem ?? failure.intent ?? failure.message);
}

export const textLines = (text?: string | string[]): ReactNode =>
  text?.length ? <bdi className="workflow-lines">{[text].flat().join('\n')}</bdi> : undefined;

interface Props {
  failure: RunFailure;
  tone?: Tone;
  /** The address of the window's picture. */
  picture?: string;
  /** Where its step can be edited. */
  editAddress?: string;
  /** Without it, no controls are offered in place of a lost one. */
  onMend?(offer: Offer): unknown;
  /** Stands in place of the offers, once one has been taken. */
  mended?: ReactNode;
  /** What may be done now. */
  children?: ReactNode;
}

/** Which step failed, what it waited for, what the application said, and how it looked. It asks the host nothing. */
export function FailureReport({
  failure,
  tone = 'danger',
  picture,
  editAddress,
  onMend,
  mended,
  children,
}: Props) {
  const { plain, phase, line, step, intent, said, lost, frameRect } = failure;
  const halt = haltOf(failure);
  const [pointed, setPointed] = useState<Offer>();
  const offers = (onMend && !mended && lost?.offers) || [];
  const problem = plain?.problem ?? failure.message;
  const tried = plain?.tried?.replace(/^./, (first) => first.toLowerCase());
  const place = [phase && `phase ${phase}`, line && `line ${line}`, step && `step ${step}`]
    .filter(Boolean)
    .join(', ');
  return (
    <div className="stack failure">
      <Notice tone={halt ? 'warning' : tone} title={halt ? haltTitles[halt] : problem}>
        {children}
      </Notice>
      <div className="failure-body">
        <div className="stack loose">
          {said && (
            <figure className="failure-said">
              <figcaption className="label">The application said</figcaption>
              <blockquote>{textLines(said)}</blockquote>
            </figure>
          )}
          <Facts
            facts={{
              Step: place && (
                <>
                  {intent && <strong>{textLines(intent)} </strong>}
                  <bdi className="muted">({place})</bdi>
                </>
              ),
              Why: halt && halt !== 'cancelled' && textLines(problem),
              'It was to': tried !== intent && textLines(tried),
              'It waited until': textLines(plain?.waitedFor),
              'It found': textLines(plain?.instead),
              Next: !failure.rejected && !lost && textLines(hintFor(failure)),
            }}
          />
          {mended}
          {offers.length > 0 && (
            <div className="stack" role="group" aria-label="Mend the workflow">
              <p>
                <strong>Has the application changed?</strong> Choose what is now <bdi>{lost?.label}</bdi>, and
                the workflow will use that from now on.
              </p>
              {lost?.isEvidence && (
                <Notice tone="warning">
                  This is how the workflow knows that the step has worked. Choose one only if it means the
                  same.
                </Notice>
              )}
              <ol className="card rows">
                {offers.map((offer, index) => (
                  <li
                    key={offer.mend.to}
                    className="row failure-offer"
                    onPointerEnter={() => setPointed(offer)}
                    onPointerLeave={() => setPointed(undefined)}
                    onFocus={() => setPointed(offer)}
                    onBlur={() => setPointed(undefined)}
                  >
                    <span className="offer-number">{index + 1}</span>
                    <bdi className="grow">{offer.label}</bdi>
                    <Button icon={Wrench} aria-label={`Use ${offer.label}`} onClick={() => onMend?.(offer)}>
                      Use
                    </Button>
                  </li>
                ))}
              </ol>
            </div>
          )}
          {editAddress && !halt && (
            <div className="row">
              <a className="button plain" href={editAddress}>
                <Pencil aria-hidden />
                {offers.length
                  ? 'None of these: edit the step'
                  : step
                    ? 'Edit the step'
                    : 'Edit the workflow'}
              </a>
            </div>
          )}
          {plain && (
            <details>
              <summary className="label">Technical details</summary>
              <Facts
                facts={{
                  Error: textLines(`${failure.code}: ${failure.message}`),
                  Expected: textLines(failure.expected),
                  Found: textLines(failure.found),
                  Nearest: textLines(failure.nearest),
                }}
              />
            </details>
          )}
        </div>
        {picture && (
          <div className="failure-picture">
            <img src={picture} alt="The window when the step failed" />
            {offers.map(
              (offer, index) =>
                offer.bounds &&
                frameRect && (
                  <div
                    key={offer.mend.to}
                    className={`picture-mark ${offer === (pointed ?? offers[0]) ? '' : 'faint'}`}
                    style={placeIn(frameRect, offer.bounds)}
                    aria-hidden
                  >
                    <span className="offer-number">{index + 1}</span>
                  </div>
                ),
            )}
          </div>
        )}
      </div>
    </div>
  );
}
