import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

// Parsing some texts takes quadratic time, so a very long one is shown as it is.
const LONGEST_PARSED = 20_000;
const PLUGINS = [remarkGfm];

const COMPONENTS: Components = {
  // Fetching an image would tell its host whatever the model put into the address.
  img: ({ alt, src }) => <span>{`![${alt ?? ""}](${String(src ?? "")})`}</span>,
  a: ({ href, children }) =>
    href && /^(https?:|mailto:)/i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
};

/** A model's text. HTML in it stays text, and nothing is fetched. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  if (text.length > LONGEST_PARSED) return <div className="verbatim">{text}</div>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
