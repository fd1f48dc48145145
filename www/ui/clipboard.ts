import { notify } from "../state/notices.ts";

/** `what` starts a sentence, as in "The link". Tells whether it worked. */
export async function copy(text: string, what: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    notify(`${what} is on the clipboard.`);
    return true;
  } catch {
    notify("The browser did not allow copying. Select the text, and copy it by hand.", "problem");
    return false;
  }
}
