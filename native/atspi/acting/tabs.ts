import { hidesItself, qtTabOf } from '../reading/hiding.ts';
import { clickAction } from '../reading/meanings.ts';
import type { Accessible } from '../objects/accessible.ts';
import { untilIdle } from '../objects/idle.ts';
import type { Reading } from '../reading/read-control.ts';

/**
 * Qt tells nothing apart on a tab that is not in front. So each tab that holds the control is brought forward for
 * a look, and the one that was there is put back.
 */
export async function isHiddenOnItsTab({ node, states, ancestors }: Reading): Promise<boolean> {
  if (node.app.toolkit !== 'qt' || states.has('visible')) return false;
  const left: Accessible[] = [];
  try {
    for (const link of [node, ...ancestors].reverse()) {
      if ((await link.states()).has('visible')) continue;
      const tabs = await qtTabOf(link);
      if (!tabs) return left.length > 0 && (await hidesItself(link, await link.states()));
      const marks = await Promise.all(tabs.all.map((tab) => tab.states()));
      const current = tabs.all[marks.findIndex((one) => one.has('focused') || one.has('selected'))];
      if (!current || !(await press(tabs.own))) return false;
      left.push(current);
    }
    return false;
  } finally {
    for (const tab of left.reverse()) await press(tab);
  }
}

/** Brings forward each tab that holds the control. False if there was none to bring. */
export async function bringTabsForward({ node, ancestors }: Reading): Promise<boolean> {
  let brought = false;
  for (const link of [node, ...ancestors].reverse()) {
    const states = await link.states();
    if (node.app.toolkit === 'qt') {
      const tabs = states.has('visible') ? undefined : await qtTabOf(link);
      if (tabs && (await press(tabs.own))) brought = true;
    } else if (link !== node && !states.has('selected') && (await link.role()) === 'page tab') {
      const index = await link.ask<number>('Accessible', 'GetIndexInParent');
      if (await (await link.parent())?.act('Selection', 'SelectChild', 'i', index)) brought = true;
    }
  }
  if (brought) await untilIdle(node);
  return brought;
}

async function press(tab: Accessible): Promise<boolean> {
  return tab.act('Action', 'DoAction', 'i', clickAction('tab item', await tab.stableFacts()) ?? 0);
}
