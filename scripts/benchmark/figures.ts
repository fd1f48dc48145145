export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export function print(what: string, figure: string): void {
  console.log(`${what.padEnd(62)} ${figure}`);
}

export function isWanted(part: string): boolean {
  return process.argv.length <= 2 || process.argv.includes(part);
}
