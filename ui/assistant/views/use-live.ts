import { liveQuery } from "dexie";
import { useEffect, useState } from "react";

/** A query's result, kept current across tabs. The query must be the same function each time. */
export function useLive<Result>(query: () => Promise<Result>): Result | undefined {
  const [result, setResult] = useState<Result>();
  useEffect(() => {
    const subscription = liveQuery(query).subscribe(setResult);
    return () => subscription.unsubscribe();
  }, [query]);
  return result;
}
