import path from 'node:path';
import { HelperProcess } from '../../native/helper/helper-process.ts';
import type { Bitmap, SystemOcr, TextWord } from '../../native/port/index.ts';
import { readChangedBand, type ReadImage } from './changed-band.ts';
import type { TemplateMatch } from './match-template.ts';
import type { EncodedImage, TemplateSearch } from './template.ts';
import type { VisionApi } from './vision.helper.ts';

interface VisionOptions {
  home: string;
  languages: () => readonly string[];
  idleMs?: number;
}

const IDLE_MS = 60_000;

/** Without all else that a frame carries. */
function bare(image: Bitmap | EncodedImage): Bitmap | EncodedImage {
  return 'bytes' in image ? image : { width: image.width, height: image.height, pixels: image.pixels };
}

/** OCR and template matching on plain images. Its helper process, and all that it remembers, go when it is idle. */
export class Vision {
  readonly #options: VisionOptions;
  #helper?: HelperProcess<VisionApi>;
  #lastBySystem?: ReadImage & { languages: string };
  #running = 0;
  #idleTimer?: NodeJS.Timeout;

  constructor(options: VisionOptions) {
    this.#options = options;
  }

  get helperPid(): number | undefined {
    return this.#helper?.pid;
  }

  /** The words of each line, with boxes in the image's pixels. */
  read(
    source: Bitmap | EncodedImage,
    signal: AbortSignal,
    system?: SystemOcr,
    codes = this.#options.languages(),
  ): Promise<{ engine: string; page: TextWord[][] }> {
    const image = bare(source);
    return this.#busy(async (helper) => {
      const decoded = async () => ('bytes' in image ? helper.call('decode', image, signal) : image);
      const page = system && (await this.#readBySystem(system, await decoded(), codes, signal));
      if (page) return { engine: system.name, page };
      const languages = { codes, folder: path.join(this.#options.home, 'tessdata') };
      return { engine: 'tesseract', page: await helper.call('read', { image, languages }, signal) };
    });
  }

  match(image: Bitmap | EncodedImage, search: TemplateSearch, signal: AbortSignal): Promise<TemplateMatch[]> {
    return this.#busy((helper) => helper.call('match', { image: bare(image), search }, signal));
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    const helper = this.#helper;
    this.#helper = this.#lastBySystem = undefined;
    await helper?.close();
  }

  async #readBySystem(system: SystemOcr, image: Bitmap, codes: readonly string[], signal: AbortSignal) {
    const languages = codes.join('+');
    const last = this.#lastBySystem?.languages === languages ? this.#lastBySystem : undefined;
    // Where the system's engine fails, Tesseract still reads, and the result names the one that did.
    const page = await readChangedBand(image, last, (part) => system.read(part, codes, signal)).catch(
      () => undefined,
    );
    signal.throwIfAborted();
    this.#lastBySystem = page && { image, page, languages };
    return page;
  }

  async #busy<T>(work: (helper: HelperProcess<VisionApi>) => Promise<T>): Promise<T> {
    clearTimeout(this.#idleTimer);
    this.#running++;
    try {
      return await work((this.#helper ??= new HelperProcess('vision')));
    } finally {
      if (!--this.#running) {
        this.#idleTimer = setTimeout(() => void this.close(), this.#options.idleMs ?? IDLE_MS).unref();
      }
    }
  }
}
