const chinese: Record<string, string> = { chi_sim: 'zh-Hans', chi_tra: 'zh-Hant' };

/** The one language for Windows' OCR that covers these Tesseract codes. Each of its engines also reads English. */
export function languageTag(codes: readonly string[]): string | undefined {
  const [code = 'eng', ...more] = codes.filter((other) => other !== 'eng');
  if (more.length) return undefined;
  if (Object.hasOwn(chinese, code)) return chinese[code];
  return /^[a-z]{3}$/.test(code) ? new Intl.Locale(code).language : undefined;
}
