// @vitest-environment happy-dom
import { cleanup, fireEvent, render, screen } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import type { Pause } from "../api/run";
import { PastCard } from "./PauseCard";
import { Value } from "./Value";

afterEach(cleanup);

const numbers = Array.from({ length: 100 }, (_, index) => index);
const LONG = {
  list: [...numbers, "the end"],
  mapping: { ...numbers, last: "the end" },
  text: `${"word ".repeat(2000)}the end`,
};

test.each(Object.entries(LONG))("a long %s shows its beginning, and the rest on request", (_, value) => {
  const { container } = render(<Value value={{ nested: [value] }} />);
  expect(container.textContent).not.toContain("the end");
  fireEvent.click(screen.getByText(/^Show more/));
  expect(container.textContent).toContain("the end");
  expect(screen.queryByText(/^Show more/)).toBeNull();
});

test("a card holds back nothing of what is to be approved", () => {
  const pause = { kind: "tool", node: "pay", current_args: LONG, impact: LONG.text } as unknown as Pause;
  const { container } = render(<PastCard pause={pause}>{null}</PastCard>);
  expect(container.textContent.match(/the end/g)).toHaveLength(4);
});
