import { useMemo, useState } from "react";
import { forkOnToday } from "../chat/actions";
import { TodaysVersion, Waiting } from "../chat/controls";
import { useStillOn } from "../chat/hooks";
import { messageOf, offerOf } from "../shared";
import { Problem } from "../timeline/controls";
import { currentBranch } from "../timeline/layout";
import { liveSource } from "../timeline/live";
import { Timeline } from "../timeline/Timeline";
import type { Go } from "./place";
import { useRead } from "./useRead";

interface Props {
  thread: string;
  at: string | null;
  revision: string;
  presenter: boolean;
  refresh: () => void;
  go: Go;
}

/** Give it a new key for each thread: nothing that was loaded or typed for one may show for the next. */
export function TimelinePane({ thread, at, revision, presenter, refresh, go }: Props) {
  const [refusal, setRefusal] = useState<unknown>(null);
  const watchSelection = useStillOn(String(at));
  const after = (request: Promise<unknown>, switched: boolean) => {
    const stillThere = watchSelection();
    setRefusal(null);
    request.then(() => switched && stillThere() && go({ at: null }), setRefusal).finally(refresh);
  };
  // A new source for each revision makes everything that was read from the old one load again.
  const { value, error } = useRead(thread, revision, async () => {
    const source = liveSource(thread, after);
    return { source, overview: await source.overview() };
  });

  const overview = value?.overview;
  const now = overview?.branches[currentBranch(overview)]?.head ?? -1;
  const selected = useMemo(() => (at === null ? now : (overview?.ids.indexOf(at) ?? -1)), [overview, at, now]);
  const select = (point: number) => {
    setRefusal(null);
    if (point !== selected) go({ at: point === now ? null : overview!.ids[point]! }, "scrub");
  };
  return (
    <div className="tl tl-frame">
      {value ? (
        <Timeline {...value} selected={selected} onSelect={select} presenter={presenter} />
      ) : (
        !error && <Waiting />
      )}
      {(error || refusal !== null) && <Problem>{error || messageOf(refusal)}</Problem>}
      <TodaysVersion offer={offerOf(refusal)} take={(offer) => after(forkOnToday(offer), true)} />
    </div>
  );
}
