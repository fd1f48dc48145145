import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  /** A problem stays until it is dismissed. */
  kind: "news" | "problem";
}

const NEWS_MILLISECONDS = 3500;

export const notices = signal<Notice[]>([]);

export function notify(text: string, kind: Notice["kind"] = "news"): void {
  const notice = { text, kind };
  notices.value = [...notices.value.filter((other) => other.text !== text), notice];
  if (kind === "news") setTimeout(() => dismiss(notice), NEWS_MILLISECONDS);
}

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}
