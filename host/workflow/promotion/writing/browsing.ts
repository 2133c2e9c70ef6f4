// What was done with tabs, and with a page's own dialogs and files.
import { quote } from '../../../base/text.ts';
import { pageAddress } from '../../../../native/port/index.ts';
import { formatSteps, parseSelector } from '../../../selector/index.ts';
import { literal } from '../../language/template.ts';
import { treeOf, type Move } from '../reading/move.ts';
import { pageIn } from '../wording/places.ts';
import { Aim, always, not, type Draft, type Drafted, type Wording } from './draft.ts';

/** A value is a token only where it needs no escaping. */
export function navigation(
  move: Move,
  wording: Wording,
  url: string,
  place = wording.places.tabOf(move, url),
): Draft {
  const [, site = '', rest = url] = /^(\w+:\/\/[^/]*)(.*)$/s.exec(url) ?? [];
  const isPlain = wording.values.within(rest).every(({ text }) => /^[\w.-]+$/.test(text));
  const address = literal(site) + (isPlain ? wording.values.mention(rest) : literal(rest));
  const doubts = isPlain ? [] : ['Its address holds a value that was entered, and stays as it was recorded.'];
  return {
    intent: `open ${quote(site || url, 80)}`,
    action: { type: 'BrowserNavigate', scope: place.scope, url: address },
    expect: always,
    doubts,
  };
}

export function browse(move: Move, wording: Wording): Draft[] {
  const { places } = wording;
  const { to, url, text, script = '', files = [] } = move.asked;
  const verb = move.verb.replace('browser ', '');
  switch (verb) {
    case 'navigate':
      return [navigation(move, wording, typeof to === 'object' ? to.url : (url ?? ''))];
    case 'open': {
      const place = places.newTab(move);
      return url ? [navigation(move, wording, url, place)] : [];
    }
    case 'back':
    case 'forward':
    case 'reload':
      return [
        {
          intent: verb === 'reload' ? 'reload the page' : `go ${verb}`,
          action: { type: 'BrowserHistory', scope: places.tabOf(move).scope, go: verb },
          expect: always,
        },
      ];
    case 'script':
      return [
        {
          intent: 'run a script',
          action: { type: 'BrowserEval', scope: places.tabOf(move).scope, expr: literal(script) },
          doubts: ['The script is the same in every run.'],
        },
      ];
    case 'accept':
    case 'dismiss': {
      const aim = new Aim(move, wording);
      const inDialog = (selector: string) => ({
        scope: places.windowOf(move).scope,
        selector: `>> [role=dialog] >> ${selector}`,
      });
      const answer: Draft[] = text
        ? [
            {
              intent: 'answer the page',
              action: {
                type: 'SetValue',
                ...inDialog('[role=edit]'),
                value: aim.offer(text, 'text', { label: 'Answer' }),
              },
              expect: always,
            },
          ]
        : [];
      const button = inDialog(verb === 'accept' ? '[role=button][name=OK]' : '[role=button]:last');
      return [...answer, { intent: `${verb} the page's dialog`, action: { type: 'Invoke', ...button } }];
    }
    case 'upload':
    case 'download': {
      const aim = new Aim(move, wording);
      if (!aim.own) return [];
      if (verb === 'upload') {
        const tokens = files.map((file) => aim.offer(file, 'file'));
        return [
          {
            intent: `give a file to ${aim.label}`,
            action: { type: 'Upload', ...aim.own, files: tokens },
            expect: always,
          },
        ];
      }
      const path = typeof to === 'string' ? aim.offer(to, 'file', { label: 'Save to' }) : './';
      return [
        {
          intent: `download by ${aim.label}`,
          action: { type: 'Download', ...aim.own, path },
          expect: always,
        },
      ];
    }
    default:
      return [];
  }
}

/** A recording that began on an open page does not say how to get there, and its run may end on another. */
export function returnToStart({ move, action }: Drafted, wording: Wording): Draft | undefined {
  const url = pageAddress(pageIn(treeOf(move)) ?? {});
  if (
    !url ||
    !('scope' in action) ||
    wording.places.anchors[action.scope]?.type !== 'Tab' ||
    action.type === 'BrowserNavigate'
  )
    return undefined;
  const { scope } = action;
  const { steps } = parseSelector(('selector' in action && action.selector) || '*');
  const varies = steps.findIndex((step) => JSON.stringify(step).includes('{param.'));
  const selector = formatSteps(varies < 0 ? steps : steps.slice(0, varies));
  return {
    intent: 'go to the page on which the task begins',
    precondition: selector.includes('[')
      ? not({
          type: 'AllOf',
          conditions: [
            { type: 'TabWithAttribute', scope, url: { exact: literal(url) } },
            { type: 'ElementFound', scope, selector },
          ],
        })
      : undefined,
    action: { type: 'BrowserNavigate', scope, url: literal(url) },
    expect: always,
  };
}
