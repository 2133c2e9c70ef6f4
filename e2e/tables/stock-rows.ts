export const stockHeaders = ['SKU', 'Name', 'Bin', 'Count'];

/** With empty cells, leading zeros, and of every 20 rows three in a row that are the same. */
export function stockRows(count: number): string[][] {
  return Array.from({ length: count }, (_, at) => {
    const number = at % 20 > 17 ? at - (at % 20) + 18 : at + 1;
    const bin = String(number % 1000).padStart(4, '0');
    return [`SKU-${number}`, number % 3 ? `Part ${number}` : '', bin, number % 7 ? String(number % 90) : ''];
  });
}
