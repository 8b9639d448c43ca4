import { createContext, useContext, useSyncExternalStore, type ReactNode } from "react";
import "./theme.css";
import { language } from "./words";

export type ColorMode = "light" | "dark";

const Mode = createContext<ColorMode>("light");
const systemIsDark = () => matchMedia("(prefers-color-scheme: dark)");
const streamlitApp = () => document.querySelector(".stApp");

// Python cannot tell: on a first run Streamlit reports "light" whatever the browser shows.
function currentMode(): ColorMode {
  const app = streamlitApp();
  const dark = app ? getComputedStyle(app).colorScheme === "dark" : systemIsDark().matches;
  return dark ? "dark" : "light";
}

function watchMode(changed: () => void): () => void {
  const [app, system, observer] = [streamlitApp(), systemIsDark(), new MutationObserver(changed)];
  if (app) observer.observe(app, { attributeFilter: ["class"] });
  system.addEventListener("change", changed);
  return () => {
    observer.disconnect();
    system.removeEventListener("change", changed);
  };
}

export function useColorMode(): ColorMode {
  return useContext(Mode);
}

/** Gives its children the --bl-* colours: the app's mode inside the app, else the system's. */
export function Themed({ children }: { children: ReactNode }) {
  const mode = useSyncExternalStore(watchMode, currentMode);
  return (
    <div className="bl-root" data-mode={mode} lang={language()}>
      <Mode value={mode}>{children}</Mode>
    </div>
  );
}
