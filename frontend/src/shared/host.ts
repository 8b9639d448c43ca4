/** What Streamlit hands to a component, with the envelope that `ui.components.mount` puts around its data. */
export interface Host<Data> {
  data: { props: Data; language: string; user: string };
  parentElement: ShadowRoot;
  setStateValue: (name: string, value: unknown) => void;
  setTriggerValue: (name: string, value: unknown) => void;
}
