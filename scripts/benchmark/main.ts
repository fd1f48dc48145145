// Times every engine through the command line and the page: `npm run benchmark`, after a build.
// Arguments choose among its parts: cli, visit, lessons, edit, runs, trace.

import { isWanted } from "./figures.ts";

if (isWanted("cli")) await import("./cli.ts");
await import("./page.ts");
