// Loads the verifier and the page side by side, and says so if either fails.

Promise.all([import("./run/wasm.ts"), import("./app/start.tsx")]).catch((error) => {
  const advice = "Heaplight could not be loaded. Check the connection, and reload the page.";
  document.getElementById("splash-message")?.replaceChildren(advice);
  throw error;
});
