import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Request } from "../generated/types.ts";
import { type AnswerTo, type EngineName, type QueryOf, Run } from "./run.ts";

/**
 * A further run, on a worker of its own, for as long as the component lives. It starts again
 * whenever `request` is a new object; with null, the caller starts it.
 */
export function useRun(request: Request | null): Run {
  const run = useMemo(() => new Run(), []);
  useEffect(() => () => run.dispose(), [run]);
  useEffect(() => {
    if (request) run.start(request);
  }, [run, request]);
  return run;
}

/**
 * The engine's answer to a query, renewed as the run goes on. The previous answer stays until the
 * next arrives, so that views do not flicker; `query` in the result says what it answers.
 */
export function useAnswer<Engine extends EngineName, const Query extends QueryOf<Engine>>(
  run: Run,
  engine: Engine,
  query: Query | null,
): { query: Query; answer: AnswerTo<Engine, Query> } | undefined {
  const [latest, setLatest] = useState<{ query: Query; answer: AnswerTo<Engine, Query> }>();
  const progress = run.isCurrent.value ? run.progress.value : null;
  const key = JSON.stringify(query);
  useLayoutEffect(() => {
    if (query === null) setLatest(undefined);
    else if (progress) {
      // Answers arrive in the order of their queries.
      run.inspect(engine, query).then((answer) => {
        if (answer !== undefined) setLatest({ query, answer });
      });
    }
  }, [run, engine, key, progress]);
  return query === null ? undefined : latest;
}

export function useInspection<Engine extends EngineName, const Query extends QueryOf<Engine>>(
  run: Run,
  engine: Engine,
  query: Query | null,
): AnswerTo<Engine, Query> | undefined {
  return useAnswer(run, engine, query)?.answer;
}
