/** The program inside a replay file. */
import { createRoot } from "react-dom/client";
import type { Recording } from "../api/timeline";
import { Themed, setWords } from "../shared";
import { Replay } from "./Replay";

const recording = JSON.parse(document.getElementById("recording")!.textContent) as Recording;
const root = createRoot(document.getElementById("replay")!);

function show(language: string): void {
  setWords(language, recording.catalogs[language] ?? {});
  document.documentElement.lang = language;
  root.render(
    <Themed>
      <Replay recording={recording} onLanguage={show} />
    </Themed>,
  );
}

// The reader's language, which need not be the sender's.
const wanted = navigator.language.split("-")[0]!;
show(wanted in recording.languages ? wanted : "en");
