/** The part of the frame that only a browser can do: store preferences, and keep the inbox's count current. */
import { actAs, apiUrl } from "../shared/api";
import type { Host } from "../shared/host";

interface Frame {
  cookies: { name: string; value: string; lasting: boolean }[];
  waiting: number;
}

const POLL_MS = 2000;
const YEAR_SECONDS = 365 * 24 * 60 * 60;
const page = document.documentElement;
let timer: number | undefined;

function showWaiting(count: number): void {
  page.style.setProperty("--bl-waiting", `"${count > 999 ? "999+" : count}"`);
  if (count > 0) page.dataset.waiting = String(count);
  else delete page.dataset.waiting;
}

async function poll(): Promise<void> {
  if (document.hidden) return;
  // When the app is down Streamlit says so, and the last count may stand.
  const response = await fetch(apiUrl("/inbox-count")).catch(() => undefined);
  if (response?.ok) showWaiting((await response.json()) as number);
  // Signed out in another tab, or no longer a member: the server has a page that says which.
  else if (response && [401, 403].includes(response.status)) location.reload();
}

export function frame({ data }: Host<Frame>): () => void {
  for (const { name, value, lasting } of data.props.cookies) {
    const age = lasting ? `; max-age=${YEAR_SECONDS}` : "";
    document.cookie = `${name}=${encodeURIComponent(value)}; path=/; samesite=lax${age}`;
  }
  page.lang = data.language;
  actAs(data.user);
  showWaiting(data.props.waiting);
  clearInterval(timer);
  timer = window.setInterval(poll, POLL_MS);
  return () => clearInterval(timer);
}
