import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { moved } from './grey.ts';
import { matchTemplate } from './match-template.ts';
import { findPhrase, phraseOf } from './phrases.ts';
import { templateFromFile } from './template.ts';
import { Vision } from './vision.ts';

const svg = (width, height, body) =>
  Transformer.fromSvg(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${body}</svg>`,
  )
    // An SVG is drawn at a size of the library's own choosing.
    .resize(width, height);
const draw = (body, width = 400, height = 200) => ({
  width,
  height,
  pixels: svg(width, height, `<rect width="100%" height="100%" fill="#ddd"/>${body}`).rawPixelsSync(),
});
const text = (y, words, fill = '#000') =>
  `<text x="20" y="${y}" font-family="DejaVu Sans" font-size="14" fill="${fill}">${words}</text>`;
const signal = new AbortController().signal;
const wordsOf = ({ page }) => page.map((line) => phraseOf(line).text).sort();

function openVision(options = {}) {
  const vision = new Vision({ home: temporaryHome(), languages: () => ['eng'], ...options });
  onTestFinished(() => vision.close());
  return vision;
}

describe('OCR', () => {
  test('reads dark and light text in one image, in a process that comes on first use and goes when idle', async () => {
    const vision = openVision({ idleMs: 100 });
    expect(vision.helperPid).toBeUndefined();
    const image = draw(
      `${text(40, 'Export selection')}<rect y="100" width="400" height="100"/>${text(150, 'Frame 250', '#fff')}`,
    );
    const read = await vision.read(image, signal);
    const pid = vision.helperPid;
    expect(wordsOf(read)).toEqual(['Export selection', 'Frame 250']);
    const { box } = read.page.flat().find((word) => word.text === 'Export');
    expect([Math.abs(box.x - 21) <= 2, Math.abs(box.y - 30) <= 2]).toEqual([true, true]);
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), { timeout: 10_000 });
  });

  test('a missing language names its file', async () => {
    const read = openVision({ languages: () => ['eng', 'fra'] }).read(draw(text(40, 'Bonjour')), signal);
    await expect(read).rejects.toThrow(/tessdata.fra\.traineddata is missing/);
  });

  test("the system's engine goes first, and gets only the rows that changed", async () => {
    const vision = openVision();
    const word = (text, y) => [{ text, box: { x: 20, y, width: 40, height: 12 } }];
    const read = vi
      .fn()
      .mockResolvedValueOnce([word('top', 10), word('old', 140)])
      .mockResolvedValueOnce([word('new', 24)]);
    const bar = (fill) => draw(`<rect x="20" y="140" width="40" height="12" fill="${fill}"/>`);
    await vision.read(bar('red'), signal, { name: 'system', read });
    const again = await vision.read(bar('blue'), signal, { name: 'system', read });
    expect([again.engine, ...wordsOf(again)]).toEqual(['system', 'new', 'top']);
    expect(Math.abs(again.page[1][0].box.y - 140)).toBeLessThan(4);
    expect(read.mock.lastCall[0].height).toBeLessThan(70);
    expect(vision.helperPid).toBeUndefined();
    expect((await vision.read(draw(''), signal, { name: 'system', read })).engine).toBe('tesseract');
  });

  test("a line takes the ref of the control that it shows, and a password's dots are left out", async () => {
    const { agent: connect, desktop, form, window } = mockHost();
    const over = (name, text) => [{ text, box: moved(form.boundsOf(name), -form.bounds.x, -form.bounds.y) }];
    desktop.ocr = { name: 'test', read: async () => [over('Submit', 'Submit'), over('Password', '******')] };
    const agent = await connect();
    const read = await agent.ok('read_text', { window });
    expect(read.ref('button "Submit"')).toBe((await agent.ok('snapshot', { window })).ref('button "Submit"'));
    expect(read.text).not.toContain('***');
  });
});

describe('a phrase', () => {
  const line = (words, y = 0) =>
    phraseOf(
      words.split(' ').map((text, index) => ({ text, box: { x: 50 * index, y, width: 45, height: 10 } })),
    );
  const found = (lines, wanted, options?) =>
    findPhrase(
      lines.map((words, row) => line(words, 30 * row)),
      wanted,
      options,
    ).map(({ text }) => text);

  test('is a whole label before a word of one, and a part of a word only if that is allowed', () => {
    expect(found(['Save As...', 'Save'], 'save')).toEqual(['Save']);
    expect(found(['File Save As... Help'], 'Save as…')).toEqual(['Save As...']);
    expect(found(['Autosave'], 'save')).toEqual(['Autosave']);
    expect(found(['Autosave'], 'save', { wholeWords: true })).toEqual([]);
  });

  test('may be misread by a letter, but never by a digit', () => {
    expect(found(['lco Sphere', 'Preferenccs'], 'Ico Sphere')).toEqual(['lco Sphere']);
    expect(found(['Preferenccs'], 'Preferences')).toEqual(['Preferenccs']);
    expect(found(['Submitted 2', 'Total 150'], 'Submitted 1')).toEqual([]);
    expect(found(['Grand total 150'], 'Grand total 1.50')).toEqual([]);
  });

  test('is not a number of another sign, nor another name that was read for sure', () => {
    expect(found(['Balance -50'], 'Balance 50')).toEqual([]);
    expect(found(['Balance -50', 'AB-12'], 'ab12')).toEqual(['AB-12']);
    const sure = phraseOf(line('Anne Berg').words.map((word) => ({ ...word, confidence: 0.96 })));
    expect(findPhrase([sure], 'Anna Berg')).toEqual([]);
  });

  test('is found in any line that holds it', () => {
    const words = fc.array(fc.stringMatching(/^[A-Za-z]{1,9}$/), { minLength: 1, maxLength: 4 });
    fc.assert(fc.property(words, words, (a, b) => found([[...a, ...b].join(' ')], b.join(' ')).length > 0));
  });
});

describe('a template', () => {
  const icon = (x, y, scale = 1) =>
    `<g transform="translate(${x} ${y}) scale(${scale})"><path d="M2 2h20v20h-20z" fill="#235"/><path d="M5 19l7-14 7 14z" fill="#fc3"/></g>`;
  const png = (body, side = 24) => ({ name: 'icon.png', bytes: svg(side, side, body).pngSync() });

  test('is found at each size and place, whatever lies behind its clear parts, and not where it is only alike', () => {
    const scene = draw(
      `${icon(31, 17)}<rect x="100" width="100" height="100"/>${icon(121, 40, 1.5)}${icon(250, 101, 2)}<path d="M40 120h20v20h-20z" fill="#235"/>`,
    );
    const matches = matchTemplate(scene, { template: png(icon(0, 0)) });
    expect(matches.map(({ box, scale }) => [box.x, box.y, scale]).sort((a, b) => a[0] - b[0])).toEqual([
      [31, 17, 1],
      [121, 40, 1.5],
      [250, 101, 2],
    ]);
  });

  test('is not found in another colour', () => {
    const light = (x, fill) =>
      `<path transform="translate(${x})" d="M0 0h24v24h-24z" fill="#ddd"/><circle cx="${x + 12}" cy="12" r="8" fill="${fill}"/>`;
    const matches = matchTemplate(draw(light(40, '#d22') + light(120, '#2a2')), {
      template: png(light(0, '#1b1')),
      scales: [1],
    });
    expect(matches.map(({ box }) => box.x)).toEqual([120]);
  });

  test.each([
    ['not a whole PNG', { name: 'icon.png', bytes: Buffer.from('hello') }],
    ['not a whole PNG', { name: 'icon.png', bytes: png(icon(0, 0)).bytes.subarray(0, 80) }],
    ['all one colour', png('<rect width="24" height="24"/>')],
    ['it is 2x2', png(icon(0, 0), 2)],
  ])('that is bad says which file and that it is %s', (cause, template) => {
    expect(() => matchTemplate(draw(''), { template })).toThrow(new RegExp(`icon.png.*${cause}`));
  });

  test("a file outside the session's folder needs exec, and a missing one is named", async () => {
    const { agent: connect, window } = mockHost();
    const agent = await connect();
    expect((await agent.call('find', { window, template: '../../policy.yaml' })).code).toBe(
      'permission_denied',
    );
    expect((await agent.call('find', { window, template: 'gone.png' })).text).toMatch(
      /gone\.png.*no such file/,
    );
    expect(() => templateFromFile(temporaryHome())).toThrow('not a file');
  });
});
