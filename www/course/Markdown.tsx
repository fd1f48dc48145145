// Draws Markdown from its tokens, so that no text is ever read as HTML.

import { lexer, type MarkedToken, type Token } from "marked";
import { type ComponentChildren, h } from "preact";

interface Props {
  text: string;
  link(address: string, content: ComponentChildren): ComponentChildren;
}

const WRAPPERS = { paragraph: "p", strong: "strong", em: "em", blockquote: "blockquote" };

export function Markdown({ text, link }: Props) {
  const all = (tokens: Token[]) => (tokens as MarkedToken[]).map(draw);
  const draw = (token: MarkedToken): ComponentChildren => {
    switch (token.type) {
      case "paragraph":
      case "strong":
      case "em":
      case "blockquote":
        return h(WRAPPERS[token.type], null, all(token.tokens));
      case "heading":
        return h(`h${Math.min(6, token.depth + 1)}`, null, all(token.tokens));
      case "list":
        return h(token.ordered ? "ol" : "ul", null, all(token.items));
      case "list_item":
        return <li>{all(token.tokens)}</li>;
      case "codespan":
        return <code>{token.text}</code>;
      case "code":
        return <pre>{token.text}</pre>;
      case "link":
        return link(token.href, all(token.tokens));
      case "table": {
        const row = (tag: string, cells: typeof token.header) =>
          h("tr", null, ...cells.map((cell) => h(tag, null, all(cell.tokens))));
        const rows = token.rows.map((cells) => row("td", cells));
        return h("table", null, h("tbody", null, row("th", token.header), ...rows));
      }
      case "text":
        return token.tokens ? all(token.tokens) : token.text;
      case "escape":
        return token.text;
      default:
        return token.raw;
    }
  };
  return <>{all(lexer(text))}</>;
}
