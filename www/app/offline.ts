import { notify } from "../state/notices.ts";

/** Installs the service worker that keeps the site's files. */
export async function workOffline(): Promise<void> {
  try {
    const registration = await navigator.serviceWorker.register("./sw.js");
    if (registration.waiting && registration.active) {
      notify("A new version of Heaplight starts once you have closed all of its tabs.");
    }
  } catch {
    // The page is not served securely, or storage is forbidden. It still works while online.
  }
}
