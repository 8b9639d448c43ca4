export { apiUrl, getJson, messageOf, postJson, Unreachable } from "./api";
export { component, type Props } from "./component";
export { Mark, type MarkKind } from "./marks";
export { Themed, useColorMode, type ColorMode } from "./Themed";
export { language, phrase, setWords, t } from "./words";
