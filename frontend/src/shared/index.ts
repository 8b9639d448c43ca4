export { messageOf, offerOf, Unreachable, type Offer } from "./api";
export { component, type Props } from "./component";
export type { News, Topic } from "./feed";
export { useFeed, useFeedIsDown } from "./useFeed";
export { keepLettersFromStreamlit } from "./keys";
export { Mark, type MarkKind } from "./marks";
export { Themed, useColorMode, type ColorMode } from "./Themed";
export { language, phrase, setWords, t } from "./words";
