// An instance of the whole module in the page itself, for lessons, marks and the editor's help. Import
// this only from code that is loaded on demand.

import initialise from "../../pkg/heaplight.js";
import { loadBuild } from "./wasm.ts";

await initialise({ module_or_path: loadBuild("whole") });

export { handIn, readLesson, symbolsOf } from "../../pkg/heaplight.js";
