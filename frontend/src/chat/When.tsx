import { useEffect, useState } from "react";
import { exactTime, relativeTime } from "./format";

/** A time in words that keeps itself current, with the exact time as its tooltip. */
export function When({ time }: { time: number }) {
  const [now, setNow] = useState(() => Date.now() / 1000);
  const near = Math.abs(time - now) < 90;
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now() / 1000), near ? 1000 : 20_000);
    return () => clearInterval(timer);
  }, [near]);
  return (
    <time aria-live="off" dateTime={new Date(time * 1000).toISOString()} title={exactTime(time)}>
      {relativeTime(time, Math.max(now, Date.now() / 1000))}
    </time>
  );
}
