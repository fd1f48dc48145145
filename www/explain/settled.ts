import { useEffect, useState } from "preact/hooks";
import type { AnswerTo, QueryOf, Run } from "../run/run.ts";

const PAUSE_MILLISECONDS = 200;

/**
 * The answer to a query that keeps Z3 busy. It is asked only once the run has finished and the
 * query has stood for a moment, and an answer is never shown for another query or run.
 */
export function useSettledAnswer<const Query extends QueryOf<"symex">>(
  run: Run,
  query: Query | null,
): AnswerTo<"symex", Query> | undefined {
  const progress = run.isFinished.value ? run.progress.value : null;
  const key = JSON.stringify(query);
  const [latest, setLatest] = useState<{
    key: string;
    progress: object;
    answer: AnswerTo<"symex", Query> | undefined;
  }>();
  useEffect(() => {
    if (!progress || query === null) return;
    const ask = async () => setLatest({ key, progress, answer: await run.inspect("symex", query) });
    const timer = setTimeout(ask, PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [run, key, progress]);
  return latest?.key === key && latest.progress === progress ? latest.answer : undefined;
}
