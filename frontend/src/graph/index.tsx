import { component, type Props } from "../shared";
import { FlowGraph, type FlowGraphProps } from "./FlowGraph";

function Framed({ data: { height, ...graph } }: Props<FlowGraphProps & { height: number | string }>) {
  return (
    <div className="graph-frame" style={{ height }}>
      <FlowGraph {...graph} />
    </div>
  );
}

export const graph = component(Framed);
