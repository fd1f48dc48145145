export const PAGES_PER_MEBIBYTE = 16;

/** Z3's memory cannot grow, so it gets the largest of these that the host grants. */
export const MEMORY_MEBIBYTES = [2048, 1024, 512, 256] as const;

export function reserveMemory(): WebAssembly.Memory {
  for (const mebibytes of MEMORY_MEBIBYTES) {
    const pages = mebibytes * PAGES_PER_MEBIBYTE;
    try {
      return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    } catch {
      // Phones and tablets refuse the larger sizes.
    }
  }
  throw new Error("there is not enough free memory");
}
