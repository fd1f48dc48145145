// Times every engine through the command line and the page: `npm run benchmark`, after a build.
// `cli` or `page` as an argument runs only that half.

const halves = process.argv.length > 2 ? process.argv.slice(2) : ["cli", "page"];
if (halves.includes("cli")) await import("./cli.ts");
if (halves.includes("page")) await import("./page.ts");

export {};
