/** The timeline, the state panel and the comparison, as components of the app. */
import { useCallback, useEffect, useMemo, useState } from "react";
import { component, messageOf, type Props } from "../shared";
import { Compare } from "./Compare";
import { Problem } from "./controls";
import { currentBranch } from "./layout";
import { liveSource } from "./live";
import { useLoaded } from "./loading";
import { PointPanel } from "./PointPanel";
import { useSelection, useSharedSelection, type Pick } from "./selection";
import { Timeline } from "./Timeline";

const POLL_MS = 600;

interface ThreadData {
  thread: string;
  /** Changes whenever the thread does. */
  revision: string;
}

interface TimelineData extends ThreadData {
  at: string | null;
  acknowledged: number;
  running: boolean;
  presenter: boolean;
  height: string;
}

type After = Parameters<typeof liveSource>[1];

/** A new source for each revision, which makes everything that was read from the old one load again. */
function useSource(thread: string, revision: string, after?: After) {
  return useMemo(() => ({ ...liveSource(thread, after), revision }), [thread, revision, after]);
}

function useThread(thread: string, revision: string, after?: After) {
  const source = useSource(thread, revision, after);
  return useLoaded(useCallback(async () => ({ source, overview: await source.overview() }), [source]));
}

function LiveTimeline({ data, setState, trigger }: Props<TimelineData>) {
  const [reloads, setReloads] = useState(0);
  const [refusal, setRefusal] = useState<string>();
  const after = useCallback(
    (request: Promise<unknown>, switched: boolean) => {
      setRefusal(undefined);
      request
        .then(
          () => trigger(switched ? "switched" : "edited", Date.now()),
          (error: unknown) => setRefusal(messageOf(error)),
        )
        .finally(() => setReloads((count) => count + 1));
    },
    [trigger],
  );
  const loaded = useThread(data.thread, `${data.revision} ${reloads}`, after);
  useEffect(() => {
    const timer = data.running ? setTimeout(() => setReloads((count) => count + 1), POLL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [data.running, loaded]);

  const overview = loaded.value?.overview;
  const now = overview?.ids[overview.branches[currentBranch(overview)]?.head ?? -1] ?? "";
  const [selected, select] = useSelection(
    data,
    now,
    useCallback((pick: Pick) => setState("pick", pick), [setState]),
  );
  const point = useMemo(() => overview?.ids.indexOf(selected) ?? -1, [overview, selected]);
  const onSelect = (chosen: number) => {
    const id = overview!.ids[chosen]!;
    setRefusal(undefined);
    if (id !== selected) select(id === now ? null : id);
  };

  return (
    <div className="tl tl-frame" style={{ height: data.height }}>
      {loaded.value && <Timeline {...loaded.value} selected={point} onSelect={onSelect} presenter={data.presenter} />}
      {(loaded.error ?? refusal) && <Problem>{loaded.error ?? refusal!}</Problem>}
    </div>
  );
}

function LivePanel({ data }: Props<ThreadData & { at: string; height: string }>) {
  const source = useSource(data.thread, data.revision);
  const id = useSharedSelection(data.thread) ?? data.at;
  return (
    <div style={{ height: data.height }}>
      <PointPanel source={source} id={id} />
    </div>
  );
}

function LiveCompare({ data }: Props<ThreadData & { at: string; presenter: boolean }>) {
  const { value, error } = useThread(data.thread, data.revision);
  if (!value) return error && <Problem>{error}</Problem>;
  const { ids } = value.overview;
  const focus = ids.includes(data.at) ? ids.indexOf(data.at) : ids.length - 1;
  return <Compare key={`${data.at} ${ids.length}`} {...value} focus={focus} presenter={data.presenter} />;
}

/** Nothing that was loaded or typed for one thread may show for the next. */
function perThread<Data extends ThreadData>(View: (props: Props<Data>) => React.ReactNode) {
  return component<Data>((props) => <View key={props.data.thread} {...props} />);
}

export const timeline = perThread(LiveTimeline);
export const panel = perThread(LivePanel);
export const compare = perThread(LiveCompare);
