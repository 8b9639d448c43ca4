/** Turns a React component into one that `ui.components.mount` can show. */
import { Component, type ComponentType, type ReactNode } from "react";
import { createRoot, type Root } from "react-dom/client";
import { get } from "../api/shell";
import { actAs } from "./api";
import type { Host } from "./host";
import { Themed } from "./Themed";
import { setWords, t } from "./words";

export interface Props<Data> {
  data: Data;
  /** Kept in Python under this name, and reruns the page. The same function on every render. */
  setState: (name: string, value: unknown) => void;
  /** Seen by one rerun only. Triggers sent within about 30 ms of each other can be lost. */
  trigger: (name: string, value: unknown) => void;
}

interface Mounted<Data> extends Omit<Props<Data>, "data"> {
  root: Root;
  element: HTMLElement;
  host: Host<Data>;
}

const catalogs = new Map<string, Promise<Record<string, string>>>();
let styles: Promise<CSSStyleSheet> | undefined;

function catalogOf(language: string): Promise<Record<string, string>> {
  if (!catalogs.has(language)) {
    catalogs.set(language, language === "en" ? Promise.resolve({}) : get("/shell/words", { language }));
  }
  return catalogs.get(language)!;
}

async function loadStyles(bundleUrl: string): Promise<CSSStyleSheet> {
  const response = await fetch(new URL("index.css", bundleUrl));
  return new CSSStyleSheet().replace(await response.text());
}

class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  render() {
    if (!this.state.failed) return this.props.children;
    return <p role="alert">{t("This part could not be shown. Reload the page.")}</p>;
  }
}

function attach<Data>(host: Host<Data>): Mounted<Data> {
  const element = host.parentElement.appendChild(document.createElement("div"));
  element.style.height = "100%";
  const mounted: Mounted<Data> = {
    root: createRoot(element),
    element,
    host,
    setState: (name, value) => mounted.host.setStateValue(name, value),
    trigger: (name, value) => mounted.host.setTriggerValue(name, value),
  };
  return mounted;
}

export function component<Data>(View: ComponentType<Props<Data>>) {
  // Called again whenever the data changes. The loader in ui/components.py cleans up only once it leaves the page.
  const instances = new WeakMap<ShadowRoot, Mounted<Data>>();

  return async (host: Host<Data>, bundleUrl: string) => {
    const { parentElement: shadow, data } = host;
    const mounted = instances.get(shadow) ?? attach(host);
    instances.set(shadow, mounted);
    mounted.host = host;
    actAs(data.user);

    // The styles come first, because a canvas measures its nodes as it mounts.
    const [sheet, catalog] = await Promise.all([(styles ??= loadStyles(bundleUrl)), catalogOf(data.language)]);
    if (mounted.host === host && instances.get(shadow) === mounted) {
      if (!shadow.adoptedStyleSheets.includes(sheet)) shadow.adoptedStyleSheets.push(sheet);
      setWords(data.language, catalog);
      mounted.root.render(
        <Themed key={`${data.language} ${data.user}`}>
          <Boundary>
            <View data={data.props} setState={mounted.setState} trigger={mounted.trigger} />
          </Boundary>
        </Themed>,
      );
    }
    return () => {
      instances.delete(shadow);
      mounted.root.unmount();
      mounted.element.remove();
    };
  };
}
