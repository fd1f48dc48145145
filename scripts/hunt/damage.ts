// Random changes to a text. Most keep its shape, so that many get past the parser.

import type { Dice } from "./programs.ts";

const TOKEN = /\s+|\w+|==>|--\*|[:=!<>]=|::|&&|\|\||./gsu;
const KINDS = [/^\d/, /^\w/, /^\s/, /^[(){}[\],;]/];
const ODDITIES = ["0", "-1", "9".repeat(30), "0x", "1e999", ..."é😀\0\"'\\#", "/*"];

/** The donor is another text to borrow from. */
type Change = (text: string, donor: string, dice: Dice) => string;

function replace(
  pattern: RegExp,
  make: (found: string, ...rest: Parameters<Change>) => string,
): Change {
  return (text, donor, dice) => {
    const { 0: found, index } = dice.pick([...text.matchAll(pattern)]) ?? { 0: "", index: 0 };
    return text.slice(0, index) + make(found, text, donor, dice) + text.slice(index + found.length);
  };
}

const drop = (pattern: RegExp) => replace(pattern, () => "");

const swap = (pattern: RegExp) =>
  replace(pattern, (_, text, donor, dice) =>
    dice.pick(dice.pick([text, text, donor]).match(pattern) ?? [""]),
  );

const kindOf = (token: string) => KINDS.findIndex((kind) => kind.test(token));

const likeToken = replace(
  /[^\s(){}[\],;]+?\b|==>|&&|\|\||[-+*/%<>]/g,
  (found, text, _, dice) =>
    dice.pick((text.match(TOKEN) ?? [""]).filter((token) => kindOf(token) === kindOf(found))) ?? "",
);

const [LINE, ARGUMENTS, BLOCK] = [/^[^{}\n]+$/gm, /(?<=\()[^()]*(?=\))/g, /(?<=\{)[^{}]*(?=\})/g];

const CHANGES: Change[] = [
  drop(TOKEN),
  drop(LINE),
  drop(BLOCK),
  drop(/[^;:{}]+;/g),
  swap(TOKEN),
  swap(LINE),
  swap(ARGUMENTS),
  swap(BLOCK),
  replace(LINE, (line) => `${line}\n${line}`),
  replace(TOKEN, (_token, _text, _donor, dice) => dice.pick(ODDITIES)),
  (text, _, dice) => text.slice(0, dice.below(text.length)),
  likeToken,
  likeToken,
  likeToken,
];

export function damage(text: string, donor: string, dice: Dice): string {
  const [own = "", other = ""] = [text, donor].map((it) => it.replace(/\/\/.*/g, ""));
  const once = dice.pick(CHANGES)(own, other, dice);
  return dice.below(2) === 0 ? once : dice.pick(CHANGES)(once, other, dice);
}
