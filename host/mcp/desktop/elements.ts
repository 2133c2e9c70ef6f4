import { z } from 'zod';
import { hasCode } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { focusing, performSemantic } from '../../session/actions/semantic.ts';
import { setValue } from '../../session/actions/set-value.ts';
import { MAX_TEXT_LENGTH } from '../../session/actions/type.ts';
import { inspectTarget } from '../../session/queries/screen.ts';
import { target, view } from './arguments.ts';
import { acted, desktopTool } from './define.ts';
import { patternUsed } from './pointer.ts';
import { elementAim } from './targets.ts';
import { WordedError } from './wording.ts';
import { semanticClick } from '../../session/input/routes.ts';

const element = { elementId: z.string(), ...target, ...view };

export const elementTools = [
  desktopTool({
    name: 'focus',
    description: 'Gives an element the keyboard focus.',
    input: z.strictObject(element),
    async run(call, { elementId, ...args }) {
      const outcome = await performSemantic(call, await elementAim(call, elementId, args), focusing);
      return { ...acted('focus', outcome), elementId };
    },
  }),
  desktopTool({
    name: 'invoke',
    description: "Performs an element's own action: invoke, toggle, select or expand.",
    input: z.strictObject({ ...element, fallbackClick: z.boolean().default(true) }),
    async run(call, { elementId, fallbackClick, ...args }) {
      const aim = await elementAim(call, elementId, args);
      const invoking = fallbackClick
        ? click(call, aim)
        : performSemantic(call, aim, {
            verb: 'invoke',
            standsFor: 'click',
            choose: (control) => semanticClick(control, true),
          });
      const outcome = await invoking.catch((error: unknown) => {
        throw hasCode(error, 'unsupported_action')
          ? new WordedError(error.code, 'Element has no supported invokable pattern.')
          : error;
      });
      const method = outcome.route === 'foreground' ? 'ClickFallback' : patternUsed(outcome);
      return { ...acted('invoke', outcome), elementId, method };
    },
  }),
  desktopTool({
    name: 'set_value',
    description: "Replaces an element's value.",
    input: z.strictObject({
      ...element,
      value: z.string().max(MAX_TEXT_LENGTH),
      fallbackType: z.boolean().default(true),
      restoreClipboard: z.boolean().default(true).describe('The clipboard is always put back'),
    }),
    async run(call, { elementId, value, fallbackType, ...args }) {
      const aim = await elementAim(call, elementId, args);
      const { control } = fallbackType
        ? { control: undefined }
        : await inspectTarget(call, aim.window, aim.target);
      if (control && !control.can.some((can) => can === 'text' || can === 'range')) {
        throw new WordedError('unsupported_action', 'Element has no ValuePattern and fallbackType is false.');
      }
      const outcome = await setValue(call, { ...aim, value, route: fallbackType ? 'auto' : 'semantic' });
      const method = outcome.route === 'foreground' ? 'FocusSelectAllTypeFallback' : 'ValuePattern';
      return { ...acted('set_value', outcome), elementId, length: value.length, method };
    },
  }),
];
