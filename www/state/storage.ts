// Browser storage may be full or forbidden, and may hold anything.

type Area = "localStorage" | "sessionStorage";

const PREFIX = "heaplight.";

export function readItem(key: string, area: Area = "localStorage"): string | null {
  try {
    return window[area].getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/** Null removes the item. Tells whether it worked. */
export function writeItem(key: string, value: string | null, area: Area = "localStorage"): boolean {
  try {
    if (value === null) window[area].removeItem(PREFIX + key);
    else window[area].setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

export function keysStartingWith(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}
