import type { ComponentProps } from "react";
import { PageLink } from "../chat/controls";
import { searchOf, visit } from "../shared/address";

/** From another page, `follow` is left out. */
export function ThreadLink({ thread, follow, ...rest }: ComponentProps<"a"> & { thread: string; follow?: () => void }) {
  const href = `/run${searchOf({ thread })}`;
  return <PageLink href={href} follow={follow ?? (() => visit(href))} {...rest} />;
}
