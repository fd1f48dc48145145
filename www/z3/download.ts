// Fetches Z3 once, and keeps it for later visits.

import { signal } from "@preact/signals";
import address from "../generated/z3.bin?url";
import { bytes } from "../generated/z3.json";
import { compile } from "../run/wasm.ts";

/** The share that has arrived, while a download is under way. */
export const z3Progress = signal<number | null>(null);

let module: Promise<WebAssembly.Module> | undefined;

/** After a failure, the next call tries again. */
export function loadZ3(): Promise<WebAssembly.Module> {
  module ??= load().catch((cause) => {
    module = undefined;
    throw new Error("its download failed. Check the connection, and try again.", { cause });
  });
  return module;
}

async function load(): Promise<WebAssembly.Module> {
  const cache = await openCache();
  try {
    const kept = await cache?.match(address);
    if (kept) return await unpack(kept.body);
  } catch {
    // The kept copy is damaged, and the download below replaces it.
  }
  z3Progress.value = 0;
  try {
    const response = await fetch(address, { priority: "low" });
    if (!response.ok) throw new Error(`status ${response.status}`);
    const copy = response.clone();
    const compiled = await unpack(response.body?.pipeThrough(measure()));
    // Without room for it, Z3 is simply fetched again next time.
    if (cache) await keep(cache, copy).catch(() => {});
    return compiled;
  } finally {
    z3Progress.value = null;
  }
}

function unpack(packed?: ReadableStream | null): Promise<WebAssembly.Module> {
  return compile(packed?.pipeThrough(new DecompressionStream("gzip")) ?? null);
}

function measure(): TransformStream<Uint8Array, Uint8Array> {
  let received = 0;
  return new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      z3Progress.value = Math.round((100 * received) / bytes) / 100;
      output.enqueue(chunk);
    },
  });
}

async function openCache(): Promise<Cache | undefined> {
  try {
    return await caches.open(`heaplight-z3 ${new URL(".", location.href)}`);
  } catch {
    // Storage is forbidden, or the page is not served securely.
    return undefined;
  }
}

async function keep(cache: Cache, response: Response): Promise<void> {
  for (const older of await cache.keys()) await cache.delete(older);
  await cache.put(address, response);
}
