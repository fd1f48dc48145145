import assert from "node:assert/strict";
import test from "node:test";
import { fragmentOf, openPage, reachStep, verdictOf } from "./harness.ts";

const PROGRAM = `method bump(x: Int) returns (y: Int)
  requires x > 0
  ensures y > 2
{
  y := x + 1
}
`;

test("the weakest precondition grows backwards, between the lines", async (t) => {
  const page = await openPage(t, fragmentOf({ "a.vpr": PROGRAM }, { engine: "vcg" }));
  assert.equal(await verdictOf(page), "failed");
  await page.getByRole("slider").last().press("Home");
  await reachStep(page, 1);
  await page.locator(".formula-rows .fails", { hasText: "y₁ > 2" }).waitFor();

  await page.keyboard.press("ArrowRight");
  await page.locator(".formula-rows .added", { hasText: "y₁ = x₀ + 1" }).waitFor();
  await page.locator(".formula-line.current", { hasText: "y₁ = x₀ + 1 ⇒ W₁" }).waitFor();
  assert.equal(await page.locator(".formula-line").count(), 2);

  await page.getByRole("button", { name: "Final formula" }).click();
  await page.locator(".formula-name", { hasText: "VC" }).waitFor();
  await page.getByRole("button", { name: "SMT-LIB" }).click();
  await page.getByRole("dialog").getByText("(check-sat)").waitFor();
});

test("the comparison sets both engines side by side", async (t) => {
  const program = `field f: Int
    function get(x: Ref): Int requires acc(x.f) { x.f }
    method set(x: Ref) requires acc(x.f) ensures acc(x.f) && get(x) == 1 { x.f := 1 }`;
  const page = await openPage(t, fragmentOf({ "a.vpr": program }, {}, { tab: "compare" }));
  await page.getByText("Both engines verify the program.").waitFor();
  const figures = async (engine: string) => {
    const row = page.locator(`.compare-table tbody:has-text("set") tr.${engine} td`);
    const [, verdict, , queries, , , instantiations] = await row.allInnerTexts();
    return [verdict, Number(queries), Number(instantiations)];
  };
  // Only the generator needs Z3, and the function's axiom, for this.
  assert.deepEqual(await figures("symex"), ["verified", 0, 0]);
  assert.deepEqual(await figures("vcg"), ["verified", 1, 1]);
});
