import { useState } from "react";
import type { ShownThread } from "../api/run";
import { get } from "../api/timeline";
import { Dialog, Refusal, Waiting } from "../chat/controls";
import { t } from "../shared";
import { BranchMap } from "../timeline/BranchMap";
import { Compare } from "../timeline/Compare";
import { liveSource } from "../timeline/live";
import { useRead } from "./useRead";

interface Props {
  thread: ShownThread;
  revision: string;
  presenter: boolean;
  close: () => void;
}

/** The map of a thread's branches, over two of its points side by side. */
export function CompareDialog({ thread, revision, presenter, close }: Props) {
  const [focus, setFocus] = useState(thread.checkpoint);
  const { value, error } = useRead(thread.id, revision, async (signal) => {
    const source = liveSource(thread.id);
    // In this order, so that every branch on the map is in the overview.
    const boxes = await get("/timeline/branch-map", { thread: thread.id }, signal);
    return { source, boxes, overview: await source.overview() };
  });
  const ids = value?.overview.ids ?? [];
  return (
    <Dialog title={t("Compare")} wide close={close}>
      <Refusal reason={error} />
      {value ? (
        <>
          <BranchMap boxes={value.boxes} overview={value.overview} onSelect={(head) => setFocus(ids[head]!)} />
          <Compare
            key={`${focus} ${ids.length}`}
            source={value.source}
            overview={value.overview}
            focus={ids.includes(focus) ? ids.indexOf(focus) : ids.length - 1}
            presenter={presenter}
          />
        </>
      ) : (
        !error && <Waiting />
      )}
    </Dialog>
  );
}
