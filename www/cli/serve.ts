import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export const DEFAULT_PORT = 8470;

export function addressOf(port: number): string {
  return `http://127.0.0.1:${port}/`;
}

/** Serves a folder on loopback, and returns its address. */
export async function serve(folder: string, port: number): Promise<string> {
  const server = createServer(sirv(folder, { dev: true, etag: true }));
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    throw new Error(`Port ${port} is in use. Choose another with --port.`);
  }
  return addressOf((server.address() as AddressInfo).port);
}
