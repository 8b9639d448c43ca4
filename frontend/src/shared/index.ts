export { apiUrl, getJson, messageOf, postJson, Unreachable } from "./api";
export { component, type Props } from "./component";
export { subscribe, type News, type Topic } from "./feed";
export { useFeed, useFeedIsDown } from "./useFeed";
export { Mark, type MarkKind } from "./marks";
export { Themed, useColorMode, type ColorMode } from "./Themed";
export { language, phrase, setWords, t } from "./words";
