import { DeskhandError } from '../../contract/index.ts';

const leftOut = new Map(
  Object.entries({
    analyze_winapp: {
      why: 'it tries keys, such as Ctrl+S, to see what they do',
      hint: "Use get_window_state for a window's controls, and automation_visual screenshot.",
    },
    global_keylogger: {
      why: "Deskhand never logs the person's keys",
      hint: 'Use automation_macro to record your own calls, or automation_elements get_text to read a field.',
    },
    automation_face: {
      why: 'Deskhand uses no camera',
      hint: 'Use approve_automation, which asks the operator in the console.',
    },
  }),
);

/** For a tool of the replaced system that is not offered, the error that says what to use in its place. */
export function leftOutError(tool: string): DeskhandError | undefined {
  const entry = leftOut.get(tool);
  return (
    entry && new DeskhandError('unsupported', `${tool} is not offered: ${entry.why}.`, { hint: entry.hint })
  );
}
