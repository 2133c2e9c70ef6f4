// Pages that repeat themselves, for holding a reading by examples against the browser's whole tree.
import fc from 'fast-check';
import { readPage } from '../../native/browser/page/page-tree.ts';
import { PageView } from '../../native/browser/page/page-view.ts';
import { EVERY_ORIGIN, flatten } from '../../native/port/index.ts';

/** Each `@` is some words, and each `%` the number of that copy. */
const parts = [
  '<a href="/@">@</a><br>',
  '<a href="#" title="@">@</a> ',
  '<a>@</a><a href="" aria-label="@"><b>@</b>@</a>',
  '<a href=/><img alt="@" width=9 height=9>@</a>',
  '<a href=/><div>@</div><span hidden>@</span><i aria-hidden=true>@</i>@</a>',
  '<p>@<b>@</b> <i>@</i><sup>@</sup>@</p>',
  '<div title="@">@</div><span id="@">@</span>',
  '<h2>@<small>@</small></h2>',
  '<pre>@\n@</pre><p style="white-space:pre-line">@</p>',
  '<p class=upper>@</p><button class=upper>@</button><p class=initial>@</p>',
  '<button class=before data-x="@">@</button><button disabled>@</button>',
  '<button aria-pressed=true><svg width=9 height=9><path d="M0 0h9v9z"/></svg>@</button>',
  '<button><svg width=9 height=9><title>@</title></svg></button>',
  '<label>@ <input value="@"></label><input type=checkbox id=c% checked><label for=c%>@</label>',
  '<span id=l%>@</span><button aria-labelledby=l%>@</button>',
  '<select><option>@<option selected>@</select>',
  '<ol><li>@<li><a href=/>@</a><ul><li>@</ul></ol>',
  '<table><tr><th>@<th>@<tr><td>@<td>@ <button>@</button><tr><td>@<td>@ <button>@</button><tr><td>@<td></table>',
  '<div role=listbox><div role=option aria-selected=true>@</div><div role=option>@</div></div>',
  '<div role=grid><div role=row aria-rowindex=%><div role=gridcell>@</div><div role=gridcell>@</div></div></div>',
  '<details><summary>@</summary><a href=/>@</a></details>',
  '<div onclick="">@</div><span tabindex=0>@</span><div role=img aria-label="@"><b>@</b></div>',
  '<p style="visibility:hidden">@<b style="visibility:visible">@</b></p><p style="display:contents">@</p>',
  '<div><template shadowrootmode=closed><button><slot></slot>@</button></template>@</div>',
];
const wrappers = [
  '$',
  '<nav>$</nav>',
  '<div style="display:flex;flex-wrap:wrap">$</div>',
  '<div style="width:90px">$</div>',
  '<fieldset disabled>$</fieldset>',
  '<div aria-hidden=true>$</div>',
  '<div inert>$</div>',
  '<div aria-disabled=true role=group>$</div>',
  '<div style="height:30px;overflow:auto">$</div>',
  '<div style="content-visibility:auto">$</div>',
];
const STYLE = `<style>.upper{text-transform:uppercase}.before::before{content:attr(data-x)}
  .initial::first-letter{color:red}</style>`;
const odd = ['', ' ', ' x', 'x ', 'a  b', 'a\n b', 'a\u00a0b', 'so\u00adft', '日本\n語', 'Same', '&lt;&amp;'];

/** Seeded. Most words are plain, so that most copies fall into one group. */
export function likePages(numRuns = Number(process.env.LIKE_PAGES ?? 2)) {
  const word = fc.oneof(
    { arbitrary: fc.stringMatching(/^[a-z]{1,6}( [a-z]{1,6})?$/), weight: 6 },
    fc.constantFrom(...odd),
  );
  const page = fc.tuple(
    fc.array(fc.constantFrom('$', ...wrappers), { minLength: parts.length, maxLength: parts.length }),
    fc.array(word, { minLength: 499, maxLength: 499 }),
  );
  return fc.sample(page, { numRuns, seed: Number(process.env.SEED ?? 1) }).map(([around, words], run) => {
    let [word, copy] = [0, 0];
    const filled = (part) => part.replaceAll('%', ++copy).replace(/@/g, () => words[word++ % words.length]);
    const runOf = (part, at) =>
      (run ? around[at] : '$').replace('$', () => Array(5).fill(part).map(filled).join(''));
    return STYLE + parts.map((part, at) => `<section>${runOf(part, at)}</section>`).join('');
  });
}

/** One line for each node of the raw tree, with all that is known of it. */
export async function readBothWays(browser, route) {
  const { targetId } = (await browser.targets()).find(({ url }) => url.endsWith(route));
  const site = { browser, reach: EVERY_ORIGIN, window: { bounds: { x: 0, y: 0, width: 0, height: 0 } } };
  const read = async (way) => {
    const work = (view) => readPage(view, { hidden: true, way });
    const root = await PageView.within(site, await browser.attach(targetId), work);
    return flatten(root).map(({ children, ...node }) => JSON.stringify({ ...node, holds: children.length }));
  };
  const whole = await read('whole');
  return { whole, byExamples: await read('by examples') };
}
