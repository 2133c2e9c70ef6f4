// Windows.Media.Ocr, in a process of its own.
import { serveHelper } from '../helper/serve-helper.ts';
import type { Bitmap, TextWord } from '../port/index.ts';
import { enterApartment, failedWith, Scope, type Com, type InterfaceName } from './api/com.ts';
import { C } from './api/constants.ts';
import { waitFor } from './wait-for.ts';
import { languageTag } from './language-tag.ts';
import { padForOcr, turnedBack } from './ocr-geometry.ts';

function itemsOf<Name extends InterfaceName>(vector: Com<'IVectorView'>, name: Name): Com<Name>[] {
  return Array.from({ length: vector.call('get_Size') }, (_, index) =>
    vector.scope.adopt(name, vector.call('GetAt', index)),
  );
}

function wordOf(word: Com<'IOcrWord'>): TextWord {
  const rect = new Float32Array(4);
  word.call('get_BoundingRect', new Uint8Array(rect.buffer));
  const [x = 0, y = 0, width = 0, height = 0] = rect.map(Math.round);
  return { text: word.call('get_Text'), box: { x, y, width, height } };
}

function engineFor(scope: Scope, image: Bitmap, tag: string): Com<'IOcrEngine'> | undefined {
  try {
    const engines = scope.factory('Windows.Media.Ocr.OcrEngine', 'IOcrEngineStatics');
    if (Math.max(image.width, image.height) > engines.call('get_MaxImageDimension')) return undefined;
    const language = scope
      .factory('Windows.Globalization.Language', 'ILanguageFactory')
      .call('CreateLanguage', tag);
    return engines.call('TryCreateFromLanguage', language);
  } catch (error) {
    if (failedWith(error, C.REGDB_E_CLASSNOTREG, C.CLASS_E_CLASSNOTAVAILABLE, C.E_INVALIDARG))
      return undefined;
    throw error;
  }
}

async function recognize(
  engine: Com<'IOcrEngine'>,
  picture: Bitmap,
  signal: AbortSignal,
): Promise<TextWord[][]> {
  const { scope } = engine;
  const { image, left, top } = padForOcr(picture);
  const { pixels, width, height } = image;
  const bytes = scope
    .factory('Windows.Security.Cryptography.CryptographicBuffer', 'ICryptographicBufferStatics')
    .call('CreateFromByteArray', pixels.length, pixels);
  // The engine takes only BGRA. Red and blue trading places changes no letter.
  const bitmap = scope
    .factory('Windows.Graphics.Imaging.SoftwareBitmap', 'ISoftwareBitmapStatics')
    .call('CreateCopyFromBuffer', bytes, C.DXGI_FORMAT_B8G8R8A8_UNORM, width, height);
  const operation = engine.call('RecognizeAsync', bitmap);
  const progress = operation.as('IAsyncInfo');
  await waitFor(Infinity, signal, () => progress.call('get_Status') !== C.Started || undefined);
  const result = scope.adopt('IOcrResult', operation.call('GetResults'));
  const degrees = result.call('get_TextAngle')?.call('get_Value') ?? 0;
  const inPicture = ({ text, box }: TextWord): TextWord => {
    const { x, y } = turnedBack(box, degrees, image);
    return { text, box: { ...box, x: x - left, y: y - top } };
  };
  return itemsOf(result.call('get_Lines'), 'IOcrLine').map((line) =>
    itemsOf(line.call('get_Words'), 'IOcrWord').map(wordOf).map(inPicture),
  );
}

const api = {
  read: ({ image, languages }: { image: Bitmap; languages: readonly string[] }, signal: AbortSignal) =>
    Scope.run((scope) => {
      const tag = languageTag(languages);
      const engine = tag ? engineFor(scope, image, tag) : undefined;
      return engine && recognize(engine, image, signal);
    }),
};

export type OcrApi = typeof api;

enterApartment('multithreaded');
serveHelper(api);
