// Asked to install a git URL globally, npm prepares its temporary clone by a second, also global,
// install. That leaves a link to the clone where the package should go, and the clone is then deleted.
// Turning the link back into a folder lets the real install succeed.

import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { output } from "./shell.ts";

const isTemporaryClone = process.cwd().includes(`${sep}_cacache${sep}`);
if (isTemporaryClone) {
  const installed = join(
    output("npm", "root", "--global") ?? "",
    process.env.npm_package_name ?? "",
  );
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && realpathSync(installed) === process.cwd()) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
